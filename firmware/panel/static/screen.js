// Draws a screen: the dice, the headline, the lines and the week.

import { drawStrip } from "./dates.js";
import { drawDie, named } from "./dice.js";
import { fill, make } from "./dom.js";

export const BLANK = { label: null, lines: [], dice: [], days: [], steps: [], warning: null };

export function drawScreen(element, screen, drawOneDie = drawDie) {
  element.dataset.look = screen.look;
  fill(
    element,
    screen.label && make("p", { class: "label" }, screen.label),
    screen.look === "reading" && make("div", { class: "rolling", "aria-hidden": true }, drawDie({ value: 5, colour: "blue" })),
    screen.dice.length && make("div", { class: screen.dice.length > 5 ? "dice many" : "dice" }, screen.dice.map(drawOneDie)),
    make("p", { class: "headline" }, screen.headline),
    screen.days.length && drawStrip(screen.strip),
    screen.lines.length && make("div", { class: "lines" }, screen.lines.map((line) => make("p", {}, line))),
    screen.told && screen.dice.length && make("p", { class: "note" }, "As you told it."),
    screen.warning && make("p", { class: "warning" }, screen.warning),
  );
}

export const inWords = (screen) =>
  [screen.label, screen.dice.map(named).join("; "), screen.headline, ...screen.lines, screen.warning].filter(Boolean).join(". ");
