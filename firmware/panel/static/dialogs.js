// The sheets that rise over a page.

import { send } from "./device.js";
import { byId, icon, make, setText } from "./dom.js";
import { keepMessagesOnTop } from "./messages.js";

export function openDialog(dialog) {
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

for (const dialog of document.querySelectorAll("dialog")) {
  const close = make("button", { class: "round close", "aria-label": "Close" }, icon("close"));
  close.onclick = () => dialog.close();
  dialog.querySelector("h2").after(close);
  dialog.setAttribute("closedby", "any");
  dialog.addEventListener("close", keepMessagesOnTop);
}
