// The sheets that rise over a page.

import { onState, send } from "./device.js";
import { byId, icon, make, onChange, setText } from "./dom.js";
import { clearError, keepMessagesOnTop } from "./messages.js";

export function openDialog(dialog) {
  clearError();
  if (!dialog.open) dialog.showModal();
  keepMessagesOnTop();
}

// Asks before something is replaced or removed, and gives whether the answer was yes.
export function confirmed(title, text, yes) {
  const dialog = byId("confirm");
  setText(byId("confirm-title"), title);
  setText(byId("confirm-text"), text);
  setText(byId("confirm-yes"), yes);
  dialog.returnValue = "";
  openDialog(dialog);
  return new Promise((done) => (dialog.onclose = () => done(dialog.returnValue === "yes")));
}

// Runs a command, and if the device wants that confirmed, asks and runs it again. Gives whether it was done.
export async function askingIfNeeded(command, title, yes) {
  try {
    await command(false);
  } catch (error) {
    if (!error.needsConfirming) throw error;
    if (!(await confirmed(title, error.message, yes))) return false;
    await command(true);
  }
  return true;
}

export const sendAsking = (path, body, title, yes) => askingIfNeeded((sure) => send(path, { ...body, confirmed: sure }), title, yes);

// The device's own questions end an old error too.
const onQuestion = onChange((id) => id !== undefined && clearError());
onState(({ question }) => onQuestion(question?.id));

// A tap on the backdrop comes as one on the dialog itself. It must not throw away what was put into a form.
function closeIfOutside({ target, currentTarget: dialog, clientX: x, clientY: y }) {
  const { left, right, top, bottom } = dialog.getBoundingClientRect();
  const isOutside = target === dialog && (x < left || x > right || y < top || y > bottom);
  if (isOutside && !dialog.querySelector("form:not([method=dialog])")) dialog.close();
}

for (const dialog of document.querySelectorAll("dialog")) {
  const close = make("button", { class: "round close", "aria-label": "Close" }, icon("close"));
  close.onclick = () => dialog.close();
  dialog.querySelector("h2").after(close);
  dialog.onclick = closeIfOutside;
  dialog.addEventListener("close", keepMessagesOnTop);
}
