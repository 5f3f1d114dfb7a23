// The device's time zone, and the phone's where that differs.

import { acrossRestart, onState, send } from "./device.js";
import { byId, setText } from "./dom.js";
import { showNews } from "./messages.js";
import { onTap } from "./taps.js";

const OURS = Intl.DateTimeFormat().resolvedOptions().timeZone;

// A zone can have several names, so they are compared as this browser calls them.
function isOurs(timeZone) {
  try {
    return Intl.DateTimeFormat(undefined, { timeZone }).resolvedOptions().timeZone === OURS;
  } catch {
    return false;
  }
}

let shown = null;
onState(({ time_zone: zone }) => {
  if (zone === shown) return;
  setText(byId("zone"), (shown = zone));
  byId("use-zone").parentElement.hidden = isOurs(zone);
});

setText(byId("use-zone"), `Use ${OURS}`);
onTap(byId("use-zone"), async () => {
  await acrossRestart(() => send("settings", { time_zone: OURS }));
  showNews(`The time zone is now ${OURS}.`);
});
