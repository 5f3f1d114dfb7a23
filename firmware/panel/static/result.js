// Draws a screen: the dice, the week with its markers, the steps and the calendar link.

import { fill, make } from "./dom.js";

const PIP_PAIRS = [[-1, 1], [1, -1], [-1, -1], [1, 1], [-1, 0], [1, 0]];

const named = (die) => `${die.colour} ${die.value}${die.kept ? ", keep" : ""}`;

function drawDie(die) {
  const pips = [...(die.value % 2 ? [[0, 0]] : []), ...PIP_PAIRS.slice(0, die.value - (die.value % 2))];
  const classes = `die ${die.colour}${die.kept ? " kept" : ""}`;
  return make(
    "svg",
    { class: classes, viewBox: "-2 -2 4 4", role: "img", "aria-label": named(die) },
    pips.map(([cx, cy]) => make("circle", { cx, cy, r: 0.37 })),
  );
}

function drawDay({ day, number, marker }) {
  return make(
    "li",
    { "data-marker": marker },
    day,
    make("span", { class: "disc", "aria-hidden": true }, number ? String(number) : ""),
    make("small", {}, marker && make("span", { class: marker === "chosen" ? "unseen" : null }, marker)),
  );
}

function calendarForm(days, title) {
  return make(
    "form",
    { class: "row", action: "/api/calendar.ics" },
    make("input", { type: "hidden", name: "days", value: days.join(",") }),
    make("input", { name: "title", value: title, placeholder: "Event title", "aria-label": "Title of the events", maxlength: 200 }),
    make("button", {}, "Add to calendar"),
  );
}

export function drawScreen(result, more, screen) {
  result.dataset.look = screen.look;
  fill(
    result,
    screen.look === "earlier" && make("span", { class: "badge" }, "Earlier result"),
    screen.dice.length && make("div", { class: "dice" }, screen.dice.map(drawDie)),
    make("p", { class: "headline" }, screen.headline),
    screen.lines.map((line) => make("p", {}, line)),
    screen.days.length && make("ol", { class: "week" }, screen.week.map(drawDay)),
    screen.warning && make("p", { class: "warning" }, screen.warning),
  );
  if (screen.look === "reading") return; // Keeps the page from jumping.
  const open = more.querySelector("details")?.open ? "" : null;
  const title = more.querySelector("[name=title]")?.value ?? "";
  fill(
    more,
    screen.days.length && calendarForm(screen.days, title),
    screen.steps.length &&
      make("details", { open }, make("summary", {}, "How the dice led here"), make("ol", {}, screen.steps.map((step) => make("li", {}, step)))),
  );
}

export function inWords(screen) {
  const lead = screen.look === "earlier" ? "Earlier result" : "";
  return [lead, screen.dice.map(named).join("; "), screen.headline, ...screen.lines, screen.warning].filter(Boolean).join(". ");
}
