// Letting another phone in, telling of each one that was, and shutting every phone out.

import { ask } from "./api.js";
import { onState, send } from "./device.js";
import { confirmed } from "./dialogs.js";
import { byId, fill, make, onChange } from "./dom.js";
import { blaming, showNews } from "./messages.js";
import { onTap } from "./taps.js";

const WHAT_FOLLOWS = "This one too. Each gets in again by the device's button. Old links stop working, and calendars must subscribe again.";
const form = byId("let-in");
let letIn = Infinity;

// The device may have got another address since it was last asked, so each visit to the page asks again.
const drawAddresses = onChange(async (isInSight) => {
  if (!isInSight) return;
  const { addresses } = await ask("/api/addresses").then(({ body }) => body, () => ({ addresses: [location.origin] }));
  fill(byId("addresses"), addresses.map((address) => make("li", { class: "address" }, address)));
});

onState((state) => {
  byId("phones").hidden = !state.needs_token;
  drawAddresses(!form.closest("[hidden]"));
  if (state.phones_let_in > letIn) showNews("A phone was let in. If it is not one of yours, shut every phone out, under Set up.");
  letIn = state.phones_let_in;
});

onTap(form.querySelector("button"), async () => {
  const number = byId("phone-number");
  if (!number.validity.valid) throw Object.assign(new Error("“The other phone's number” needs two digits, each from 1 to 6."), { field: form });
  await send("let-in", { number: Number(number.value) }).catch(blaming(form));
  form.reset();
});
onTap(byId("shut-out"), async () => {
  if (await confirmed("Shut every phone out?", WHAT_FOLLOWS, "Shut out")) await send("shut-out");
});
