// Follows the device. Everything on the page is drawn from its state.

import { Unreachable, ask, connectionIsBack, poll, send } from "./api.js";
import { drawBench, startBench } from "./bench.js";
import { askOnClick, byId, check, fill, make, onChange, setText } from "./dom.js";
import { followHistory, startHistory } from "./history.js";
import { startPhoto } from "./photo.js";
import { drawPlan, startPlan } from "./plan.js";
import { drawScreen, inWords } from "./result.js";
import { drawSheet, startSheet } from "./scorecard.js";
import { drawCamera, startTray } from "./tray.js";

let simulated = false;

const showScreen = onChange((screen) => {
  drawScreen(byId("result"), byId("steps"), screen);
  setText(byId("announcer"), inWords(screen));
});
const showModes = onChange((modes) => {
  const choice = (value) => make("label", {}, make("input", { type: "radio", name: "mode", value }), make("span", {}, value[0].toUpperCase() + value.slice(1)));
  fill(byId("mode"), byId("mode").querySelector("legend"), modes.map(choice));
});

function showConnection(problem) {
  byId("lost").hidden = !problem;
  setText(byId("lost"), problem);
  document.body.classList.toggle("offline", Boolean(problem));
  if (!problem) connectionIsBack();
}

async function follow() {
  let state;
  try {
    state = await (await ask("state")).json();
  } catch (error) {
    const lost = error instanceof Unreachable || error instanceof TypeError;
    return showConnection(lost ? "Connection lost, so this page may be out of date. Trying again…" : error.message);
  }
  const { look, headline, lines, dice, days, week, steps, warning, attempt } = state;
  simulated = state.simulated;
  showConnection("");
  showScreen({ look, headline, lines, dice, days, week, steps, warning, attempt });
  showModes(state.modes);
  check(byId("mode"), [state.mode]);
  setText(byId("troubles"), state.troubles.join(" "));
  for (const draw of [drawBench, drawPlan, drawSheet, drawCamera, followHistory]) draw(state);
}

byId("press").onclick = () => {
  byId("result").scrollIntoView({ block: "nearest" });
  send("play-error", "press");
};
askOnClick(byId("mode"), (mode) => send("mode-error", "mode", { mode }));

// The token is in a cookie by now, and need not show in the address bar.
history.replaceState(null, "", "/");
for (const start of [startBench, startPlan, startSheet, startTray, startPhoto, startHistory]) start();
poll(follow, () => (simulated ? 80 : 250));
