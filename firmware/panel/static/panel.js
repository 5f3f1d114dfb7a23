// Starts the panel. Each of these modules draws its own part from the device's state.

import "./area.js";
import "./answer.js";
import "./backup.js";
import "./calendar.js";
import "./guide.js";
import "./history.js";
import "./phones.js";
import "./photo.js";
import "./play.js";
import "./players.js";
import "./roll.js";
import "./scorecard.js";
import "./settings.js";
import "./setup.js";
import "./simulator.js";
import "./taught.js";
import "./upkeep.js";
import "./weeks.js";
import "./zone.js";

import { poll } from "./api.js";
import { refresh } from "./device.js";
import { showPage } from "./pages.js";

// The token is in a cookie by now, and need not show in the address bar.
history.replaceState(history.state, "", location.pathname);
showPage();
poll(refresh, 200);
