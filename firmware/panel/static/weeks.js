// This week and next, each with its own controls.

import { download } from "./calendar.js";
import { dateRange, drawStrip, moment } from "./dates.js";
import { onState, send } from "./device.js";
import { confirmed } from "./dialogs.js";
import { drawDie } from "./dice.js";
import { byId, capitalised, fill, icon, make, onChange, setText } from "./dom.js";
import { makeButton } from "./taps.js";

const ORIGINS = { typed: "Typed", photo: "From a photo," };

// Sends a command that gives a week a plan, asking first if it has one. Gives whether it was done.
export async function sendPlan(path, body) {
  try {
    await send(path, { ...body, replace: false });
  } catch (error) {
    if (!error.needsConfirming) throw error;
    if (!(await confirmed(`Replace ${body.week} week's plan?`, error.message, "Replace"))) return false;
    await send(path, { ...body, replace: true });
  }
  return true;
}

function describe({ plan, taken_back: takenBack }) {
  if (!plan) return [make("span", {}, takenBack ? `${takenBack.days.join(", ")} were taken back.` : "No days yet. Throw the dice.")];
  return [
    make("span", { class: "dice small" }, plan.dice.map(drawDie)),
    make("span", {}, `${ORIGINS[plan.origin] ?? "Thrown"} ${moment(plan.time)}`),
  ];
}

// Builds a week's card, and gives the function that draws it. The buttons are made once, so they stay put.
function weekCard(name, other) {
  let shown = null;
  const tool = (symbol, words, label, work) => makeButton({ class: "tool", "aria-label": label, disabled: "" }, work, icon(symbol), words);
  const [range, days, about] = [make("span", { class: "hint" }), make("div"), make("p", { class: "about hint", role: "status" })];
  const forPlan = [
    tool("move", "Move", `Move to ${other} week`, () => sendPlan("week", { id: shown.plan.id, week: other })),
    tool("calendar", "Add to calendar", `Add to calendar: ${name} week`, () => download(`/api/calendar.ics?week=${name}`)),
    tool("undo", "Take back", `Take back ${name} week's days`, () => send("undo", { id: shown.plan.id })),
  ];
  const restore = tool("redo", "Bring back", `Bring back ${name} week's days`, () => send("restore", { id: shown.taken_back.id }));
  const heading = make("div", { class: "heading" }, make("h2", {}, `${capitalised(name)} week`), range);
  fill(byId(`${name}-week`), heading, days, about, make("div", { class: "tools" }, forPlan, restore));

  return onChange((week) => {
    shown = week;
    setText(range, dateRange(week.dates.map(({ date }) => date)));
    fill(days, drawStrip(week.dates));
    fill(about, describe(week));
    for (const button of forPlan) button.disabled = !week.plan;
    restore.disabled = !week.taken_back;
  });
}

const drawThisWeek = weekCard("this", "next");
const drawNextWeek = weekCard("next", "this");

onState(({ weeks, undated }) => {
  if (!weeks) return; // The history has not been read yet.
  drawThisWeek(weeks.this);
  drawNextWeek(weeks.next);
  byId("undated").hidden = !undated;
  if (undated) setText(byId("undated"), `${undated.days.join(", ")} were thrown before the device knew the time. They get their week as soon as it does.`);
});
