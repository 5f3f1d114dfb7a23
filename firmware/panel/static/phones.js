// Shutting every phone out.

import { onState, send } from "./device.js";
import { confirmed } from "./dialogs.js";
import { byId } from "./dom.js";
import { onTap } from "./taps.js";

const WHAT_FOLLOWS = "This one too. Each gets in again by the device's button. Old links stop working, and calendars must subscribe again.";

onState((state) => (byId("phones").hidden = !state.needs_token));
onTap(byId("shut-out"), async () => {
  if (await confirmed("Shut every phone out?", WHAT_FOLLOWS, "Shut out")) {
    await send("shut-out");
    location.reload();
  }
});
