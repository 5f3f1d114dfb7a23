// Lets a player say what a die shows: one that was in doubt, or one that was misread.

import { onState, send, state } from "./device.js";
import { openDialog } from "./dialogs.js";
import { FACES, drawDie } from "./dice.js";
import { byId, fill, make, markChosen } from "./dom.js";
import { showError } from "./messages.js";
import { makeButton, onTap } from "./taps.js";
import { portraitOf, spotAt } from "./tray.js";

const NO_DIE = 0;
const dialog = byId("tell");
// The reading as it was when the dialog opened, so that nothing in it moves or changes while it is in use.
let read = null;
let chosen = null;
let values = [];

const spotsOf = (reading) => (reading?.can_tell ? reading.doubts : reading?.can_correct ? reading.dice : []);

async function say(value) {
  const { attempt } = read;
  if (read.can_tell) {
    values[chosen] = value;
    if (values.includes(null)) return choose(values.indexOf(null));
    await send("tell", { values, attempt });
  } else if (value !== read.dice[chosen].value) {
    await send("correct", { die: chosen, value, attempt });
  }
  dialog.close();
}

function choose(place) {
  const spot = spotsOf(read)[(chosen = place)];
  const likeliest = String(values[place] ?? spot.value ?? spot.guess);
  markChosen(byId("tell-dice"), String(place));
  for (const button of byId("tell-faces").children) fill(button, drawDie({ value: Number(button.value), colour: spot.colour }));
  markChosen(byId("tell-faces"), likeliest);
}

function drawChoice(spot, place) {
  const picture = state.answer_is_current ? portraitOf(spot) : drawDie({ value: spot.value ?? 0, colour: spot.colour });
  const label = spot.value ? `${spot.colour} die, read as ${spot.value}` : `${spot.colour} die in doubt`;
  const button = make("button", { value: place, "aria-label": label }, picture, String(spot.value ?? "?"));
  button.onclick = () => choose(place);
  return { button, x: spot.x };
}

export function openTelling(place = null) {
  read = state.last_read;
  values = spotsOf(read).map(() => null);
  const choices = spotsOf(read).map(drawChoice).sort((a, b) => a.x - b.x);
  fill(byId("tell-dice"), choices.map(({ button }) => button));
  byId("no-die").hidden = !read.can_tell && state.mode !== "dice"; // The other games need all their dice.
  choose(place ?? Number(choices[0].button.value));
  openDialog(dialog);
}

export function correctDieLike({ value, colour }) {
  const place = state.last_read.dice.findIndex((die) => die.value === value && die.colour === colour);
  openTelling(place < 0 ? null : place);
}

fill(byId("tell-faces"), FACES.map((value) => makeButton({ class: "bare", value, "aria-label": value }, () => say(value))));
onTap(byId("no-die"), () => say(NO_DIE));
byId("correct").onclick = () => openTelling();

byId("tray").onclick = (event) => {
  if (!state?.answer_is_current || byId("area").open) return;
  const place = spotAt(event, spotsOf(state.last_read));
  if (place >= 0) openTelling(place);
};

onState(({ last_read: latest, answer_is_current: isCurrent }) => {
  byId("correct").disabled = !spotsOf(latest).length;
  byId("tray").classList.toggle("tappable", isCurrent && spotsOf(latest).length > 0);
  if (dialog.open && latest?.attempt !== read.attempt && !dialog.querySelector("[aria-disabled]")) {
    dialog.close();
    showError(new Error("The dice have been read again, so nothing was changed. Look again."));
  }
});
