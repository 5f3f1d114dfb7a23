// A roll that was made away from the tray.

import { state } from "./device.js";
import { openDialog } from "./dialogs.js";
import { FACES, drawDie } from "./dice.js";
import { byId, capitalised, fill, make } from "./dom.js";
import { showNews } from "./messages.js";
import { onTap } from "./taps.js";
import { sendPlan } from "./weeks.js";

const ROLES = ["blue", "white"];
const dialog = byId("roll");
const form = byId("roll-dice");
const weekButtons = dialog.querySelectorAll("button[value]");

export async function planRoll([blue, white], week, origin, from) {
  if (!(await sendPlan("plan", { blue, white, week, origin }))) return;
  from.close();
  showNews(`${capitalised(week)} week: ${state.weeks[week].plan.days.join(", ")}.`);
}

const typed = () => ROLES.map((role) => Number(form.elements[role].value));

function drawPicker(role, place, colours) {
  const colour = colours[place];
  const name = colours[0] === colours[1] ? ["left", "right"][place] : colour;
  const face = (value) => make("label", {}, make("input", { type: "radio", name: role, value }), drawDie({ value, colour }));
  return make("fieldset", {}, make("legend", {}, `The ${name} die`), make("div", { class: "faces" }, FACES.map(face)));
}

form.onchange = () => {
  for (const button of weekButtons) button.disabled = !typed().every(Boolean);
};
byId("open-roll").onclick = () => {
  fill(form, ROLES.map((role, place) => drawPicker(role, place, state.colours)));
  form.onchange();
  openDialog(dialog);
};
for (const button of weekButtons) onTap(button, () => planRoll(typed(), button.value, "typed", dialog));
