// Draws a die.

import { make } from "./dom.js";

export const FACES = [1, 2, 3, 4, 5, 6];
const PIP_PAIRS = [[-1, 1], [1, -1], [-1, -1], [1, 1], [-1, 0], [1, 0]];

export const named = (die) => `${die.colour} ${die.value}${die.kept ? ", keep" : ""}`;

export function drawDie(die) {
  const pips = [...(die.value % 2 ? [[0, 0]] : []), ...PIP_PAIRS.slice(0, die.value - (die.value % 2))];
  return make(
    "svg",
    { class: `die ${die.colour}${die.kept ? " kept" : ""}`, viewBox: "-2 -2 4 4", role: "img", "aria-label": named(die) },
    pips.map(([cx, cy]) => make("circle", { cx, cy, r: 0.37 })),
  );
}
