// A roll that is typed: one that was made away from the tray, or the right dice for a plan.

import { send, state } from "./device.js";
import { askingIfNeeded, openDialog } from "./dialogs.js";
import { FACES, drawDie } from "./dice.js";
import { byId, capitalised, fill, make, setText } from "./dom.js";
import { showNews } from "./messages.js";
import { disableBecause, onTap } from "./taps.js";

const ROLES = ["blue", "white"];
const dialog = byId("roll");
const form = byId("roll-dice");
const weekButtons = dialog.querySelectorAll("button[value]");
// The plan that is being corrected, or null for a new roll.
let corrected = null;

// Sends a command that gives a week a plan, asking first if it has one. Gives whether it was done.
export const sendPlan = (path, body, week = body.week) =>
  askingIfNeeded((replace) => send(path, { ...body, replace }), `Replace ${week} week's plan?`, "Replace");

export async function planRoll([blue, white], week, origin, from) {
  if (!(await sendPlan("plan", { blue, white, week, origin }))) return;
  from.close();
  showNews(`${capitalised(week)} week: ${state.weeks[week].plan.days.join(", ")}.`);
}

const typed = () => ROLES.map((role) => Number(form.elements[role].value));

function drawPicker(role, place, dice) {
  const { colour, value: chosen } = dice[place];
  const name = dice[0].colour === dice[1].colour ? ["left", "right"][place] : colour;
  const input = (value) => make("input", { type: "radio", name: role, value, checked: value === chosen ? "" : null });
  const face = (value) => make("label", {}, input(value), drawDie({ value, colour }));
  return make("fieldset", {}, make("legend", {}, `The ${name} die`), make("div", { class: "faces" }, FACES.map(face)));
}

function open(plan) {
  corrected = plan;
  const dice = plan?.dice ?? state.colours.map((colour) => ({ colour }));
  setText(byId("roll-title"), plan ? "What did the dice show?" : "Type a roll");
  fill(form, ROLES.map((role, place) => drawPicker(role, place, dice)));
  for (const button of weekButtons) button.hidden = Boolean(plan);
  byId("correct-plan").hidden = !plan;
  form.onchange();
  openDialog(dialog);
}

export const correctPlan = open;

form.onchange = () => {
  for (const button of weekButtons) disableBecause(button, !typed().every(Boolean) && "Choose a face for each die first.");
};
byId("open-roll").onclick = () => open(null);
for (const button of weekButtons) onTap(button, () => planRoll(typed(), button.value, "typed", dialog));
onTap(byId("correct-plan"), async () => {
  const [blue, white] = typed();
  await send("correct-plan", { id: corrected.id, blue, white });
  dialog.close();
});
