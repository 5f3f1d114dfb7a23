// Letting another phone in, telling of each one that was, and shutting every phone out.

import { onState, send } from "./device.js";
import { confirmed } from "./dialogs.js";
import { byId } from "./dom.js";
import { showNews } from "./messages.js";
import { onTap } from "./taps.js";

const WHAT_FOLLOWS = "This one too. Each gets in again by the device's button. Old links stop working, and calendars must subscribe again.";
const form = byId("let-in");
let letIn = Infinity;

onState((state) => {
  byId("phones").hidden = !state.needs_token;
  if (state.phones_let_in > letIn) showNews("A phone was let in. If it is not one of yours, shut every phone out, under Set up.");
  letIn = state.phones_let_in;
});

onTap(form.querySelector("button"), async () => {
  if (!form.reportValidity()) return;
  await send("let-in", { number: Number(byId("phone-number").value) });
  form.reset();
});
onTap(byId("shut-out"), async () => {
  if (await confirmed("Shut every phone out?", WHAT_FOLLOWS, "Shut out")) await send("shut-out");
});
