// This week and next, each with its own controls.

import { download } from "./calendar.js";
import { dateRange, drawStrip, moment } from "./dates.js";
import { onState, send } from "./device.js";
import { drawDie } from "./dice.js";
import { byId, capitalised, fill, icon, make, onChange, setText } from "./dom.js";
import { goTo } from "./pages.js";
import { correctPlan, sendPlan } from "./roll.js";
import { disableBecause, makeButton } from "./taps.js";

const ORIGINS = { typed: "Typed", photo: "From a photo," };

async function throwForThisWeek() {
  await send("throw-for-this-week");
  goTo("/");
}

const drawNotes = (element, kind, lines) => fill(element, lines.map((line) => line && make("p", { class: kind }, line)));

function describe({ plan, taken_back: takenBack }) {
  if (!plan) return [make("span", {}, takenBack ? `${takenBack.days.join(", ")} were taken back.` : "No days yet.")];
  return [
    make("span", { class: "dice small" }, plan.dice.map(drawDie)),
    make("span", {}, `${ORIGINS[plan.origin] ?? "Thrown"} ${moment(plan.time)}`),
  ];
}

// Builds a week's card, and gives the function that draws it. The buttons are made once, so they stay put.
function weekCard(name, other) {
  let shown = null;
  const tool = (symbol, words, label, work) => makeButton({ class: "tool", "aria-label": label }, work, icon(symbol), words);
  const [range, days, about] = [make("span", { class: "hint" }), make("div"), make("p", { class: "about hint", role: "status" })];
  const forPlan = [
    tool("pencil", "Correct", `Correct ${name} week's dice`, () => correctPlan(shown.plan)),
    tool("move", "Move", `Move to ${other} week`, () => sendPlan("week", { id: shown.plan.id, week: other })),
    tool("calendar", "Add to calendar", `Add to calendar: ${name} week`, () => download(`/api/calendar.ics?week=${name}`)),
    tool("undo", "Take back", `Take back ${name} week's days`, () => send("undo", { id: shown.plan.id })),
  ];
  const restore = tool("redo", "Bring back", `Bring back ${name} week's days`, () => sendPlan("restore", { id: shown.taken_back.id }, name));
  const heading = make("div", { class: "heading" }, make("h2", {}, `${capitalised(name)} week`), range);
  const notes = make("div");
  const throwNow = name === "this" && make("div", { class: "buttons" }, makeButton({}, throwForThisWeek, "Throw for this week"));
  fill(byId(`${name}-week`), heading, days, about, notes, make("div", { class: "tools" }, forPlan, restore), throwNow);

  return onChange((week) => {
    shown = week;
    setText(range, dateRange(week.dates.map(({ date }) => date)));
    fill(days, drawStrip(week.dates));
    fill(about, describe(week));
    drawNotes(notes, "hint", week.notes);
    notes.hidden = !week.notes.length;
    for (const button of forPlan) disableBecause(button, !week.plan && `${capitalised(name)} week has no days yet.`);
    disableBecause(restore, !week.taken_back && `No days of ${name} week have been taken back.`);
  });
}

const drawThisWeek = weekCard("this", "next");
const drawNextWeek = weekCard("next", "this");

const drawNews = onChange(({ news, warnings }) => {
  fill(byId("weeks-news"), news.map((line) => make("p", {}, line)), warnings.map((line) => make("p", { class: "warning" }, line)));
  byId("weeks-news").hidden = !news.length && !warnings.length;
});

onState(({ weeks, undated, news, not_saved: notSaved, clock_is_set: clockIsSet }) => {
  drawNews({ news, warnings: [notSaved, !clockIsSet && "The clock is not set yet, so these may not be the right weeks."].filter(Boolean) });
  drawThisWeek(weeks.this);
  drawNextWeek(weeks.next);
  byId("undated").hidden = !undated;
  if (undated) setText(byId("undated"), `${undated.days.join(", ")} were thrown before the device knew the time. They get their week as soon as it does.`);
});
