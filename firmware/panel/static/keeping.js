// In the demo, the answer's own dice are the ones to tap and keep. The simulated tray knows which are kept.

import { send } from "./device.js";
import { drawDie } from "./dice.js";
import { make } from "./dom.js";
import { showError } from "./messages.js";

// The hand to choose from, if the answer on show is about it.
export const handToKeep = ({ bench, answer }) => (bench?.hand.length && bench.hand.length === answer.dice.length ? bench.hand : null);

// Taps come in quick runs here, and each one counts.
export function drawKeeper({ value, colour }, place) {
  const button = make("button", { class: "bare", "aria-label": `Keep ${colour} ${value}`, "aria-pressed": false }, drawDie({ value, colour }));
  button.onclick = () => send("keep", { die: place, on: button.getAttribute("aria-pressed") !== "true" }).catch(showError);
  return button;
}

// A change of mind draws nothing again, so the focus and a finger stay where they are.
export function markKept(answer, hand) {
  answer.querySelectorAll(".dice [aria-pressed]").forEach((button, place) => button.setAttribute("aria-pressed", hand[place].kept));
}
