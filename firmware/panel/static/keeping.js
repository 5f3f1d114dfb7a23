// In the demo, the answer's own dice are the ones to tap and keep. They begin as advised.

import { send, state } from "./device.js";
import { drawDie } from "./dice.js";
import { make } from "./dom.js";

// For each game, the hand on show and which of its dice to keep.
const hands = new Map();

export function canKeep({ simulated, game }, { look, dice }) {
  // Without a scorecard, some dice are advised whenever a throw is left.
  const mayThrowAgain = game ? game.hand.length > 0 && game.throws_left > 0 : dice.some((die) => die.kept);
  return simulated && mayThrowAgain && ["result", "earlier"].includes(look);
}

export function followHand({ run, mode, game }, { dice, lines }) {
  const occasion = JSON.stringify([run, game?.seen, dice, lines]);
  if (hands.get(mode)?.occasion !== occasion) hands.set(mode, { occasion, dice: structuredClone(dice) });
}

export function drawKeeper({ value, colour }, place) {
  const die = hands.get(state.mode).dice[place];
  const button = make("button", { class: "bare", "aria-label": `Keep ${colour} ${value}`, "aria-pressed": die.kept }, drawDie({ value, colour }));
  button.onclick = () => button.setAttribute("aria-pressed", (die.kept = !die.kept));
  return button;
}

// Has the simulator hold the dice that are marked, and throw the others.
export async function throwTheRest() {
  const wanted = (hands.get(state.mode)?.dice ?? []).filter((die) => die.kept);
  for (const [number, die] of state.bench.dice.entries()) {
    const place = wanted.findIndex(({ value, colour }) => value === die.value && colour === die.colour);
    if (place >= 0) wanted.splice(place, 1);
    if (die.kept !== place >= 0) await send("keep", { die: number, on: place >= 0 });
  }
  await send("throw");
  hands.delete(state.mode);
}
