// Lets a player say what a die shows: one that was in doubt, or one that was misread.

import { onState, send, state } from "./device.js";
import { openDialog } from "./dialogs.js";
import { FACES, drawDie } from "./dice.js";
import { byId, fill, make, markChosen, setText } from "./dom.js";
import { showError } from "./messages.js";
import { disableBecause, makeButton, onTap } from "./taps.js";
import { portraitOf, spotAt } from "./tray.js";

const NO_DIE = 0;
const dialog = byId("tell");
// The reading as it was when the dialog opened, so that nothing in it moves or changes while it is in use.
let read = null;
let chosen = null;
let values = [];

const spotsOf = (reading) => (reading?.can_tell ? reading.doubts : reading?.can_correct ? reading.dice : []);

// If the device refuses a change, it stays in the dialog, so that two things which were mixed up can be swapped.
async function say(value) {
  const { attempt } = read;
  values[chosen] = value;
  choose(values.includes(null) ? values.indexOf(null) : chosen);
  if (values.includes(null)) return;
  const changes = [...values.entries()].filter(([place, now]) => now !== spotsOf(read)[place].value);
  if (changes.length) await (read.can_tell ? send("tell", { values, attempt }) : send("correct", { die: chosen, value, attempt, also: changes }));
  dialog.close();
}

function choose(place) {
  const spot = spotsOf(read)[(chosen = place)];
  for (const button of byId("tell-dice").children) {
    const [value, { colour }] = [values[button.value], spotsOf(read)[button.value]];
    setText(button.lastChild, value === NO_DIE ? "No die" : String(value ?? "?"));
    button.setAttribute("aria-label", value === NO_DIE ? `${colour} thing, called not a die` : `${colour} die${value ? `, read as ${value}` : " in doubt"}`);
  }
  markChosen(byId("tell-dice"), String(place));
  for (const button of byId("tell-faces").children) fill(button, drawDie({ value: Number(button.value), colour: spot.colour }));
  markChosen(byId("tell-faces"), String(values[place] ?? spot.guess));
}

function drawChoice(spot, place) {
  const picture = read.is_in_view ? portraitOf(spot) : drawDie({ value: spot.value ?? 0, colour: spot.colour });
  const button = make("button", { value: place }, picture, make("span"));
  button.onclick = () => choose(place);
  return { button, x: spot.x };
}

export function openTelling(place = null) {
  read = state.last_read;
  values = spotsOf(read).map(({ value }) => value);
  const choices = spotsOf(read).map(drawChoice).sort((a, b) => a.x - b.x);
  fill(byId("tell-dice"), choices.map(({ button }) => button));
  // The other games need all their dice.
  byId("no-die").hidden = !read.can_tell && state.mode !== "dice" && !values.includes(NO_DIE);
  choose(place ?? (values.includes(NO_DIE) ? values.indexOf(NO_DIE) : Number(choices[0].button.value)));
  openDialog(dialog);
}

export function correctDieLike({ value, colour }) {
  const place = state.last_read.dice.findIndex((die) => die.value === value && die.colour === colour);
  openTelling(place < 0 ? null : place);
}

fill(byId("tell-faces"), FACES.map((value) => makeButton({ class: "bare", value, "aria-label": value }, () => say(value))));
onTap(byId("no-die"), () => say(NO_DIE));
onTap(byId("correct"), openTelling);

byId("tray").onclick = (event) => {
  if (!state?.last_read?.is_in_view || byId("area").open) return;
  const place = spotAt(event, spotsOf(state.last_read));
  if (place >= 0) openTelling(place);
};

onState(({ last_read: latest, why_no_correction: whyNot }) => {
  disableBecause(byId("correct"), !spotsOf(latest).length && whyNot);
  byId("tray").classList.toggle("tappable", spotsOf(latest).length > 0 && latest.is_in_view);
  if (dialog.open && latest?.attempt !== read.attempt && !dialog.querySelector("[aria-disabled]")) {
    dialog.close();
    showError(new Error("The dice have been read again, so nothing was changed. Look again."));
  }
});
