// The device's version, its checks, restarting it and switching it off.

import { ask, saveAs } from "./api.js";
import { acrossRestart, onState, send } from "./device.js";
import { confirmed, sendAsking } from "./dialogs.js";
import { byId, capitalised, fill, make, setText } from "./dom.js";
import { showNews } from "./messages.js";
import { onTap } from "./taps.js";

const CHECKS_TAKE_MS = 90000;
const VERDICTS = { ok: ["OK", "good"], skipped: ["Skipped", ""], failed: ["Failed", "poor"] };

function drawFinding({ check, status, message }) {
  const [word, kind] = VERDICTS[status];
  const name = check === "mqtt" ? "MQTT" : capitalised(check);
  const heading = make("div", { class: "heading" }, make("strong", {}, name), make("span", { class: `chip ${kind}` }, word));
  return make("li", {}, heading, make("p", { class: "hint" }, message));
}

onState(({ version, can_switch_off }) => {
  setText(byId("version"), `Version ${version}`);
  byId("switch-off").hidden = !can_switch_off;
});

onTap(byId("run-checks"), async () => {
  showNews("Checking…");
  const { findings } = (await ask("/api/doctor", { method: "POST" }, CHECKS_TAKE_MS)).body;
  const failed = findings.filter(({ status }) => status === "failed").length;
  fill(byId("findings"), findings.map(drawFinding));
  showNews(failed ? `${failed} of the checks failed.` : "No check failed.");
});
const withPictures = () => byId("report-pictures").getAttribute("aria-checked") === "true";
byId("report-pictures").onclick = () => byId("report-pictures").setAttribute("aria-checked", !withPictures());
onTap(byId("get-report"), async () => {
  showNews("Checking…");
  await saveAs("bluesday-report.zip", `/api/report.zip?pictures=${withPictures()}`, CHECKS_TAKE_MS);
  showNews("The report is saved. It lists what it holds.");
});
onTap(byId("restart"), async () => {
  if (await confirmed("Restart Bluesday?", "It reads its settings again, and opens the camera and the displays afresh. The plans and the games are kept.", "Restart")) {
    await acrossRestart(() => send("restart"));
    showNews("Bluesday has restarted.");
  }
});
onTap(byId("switch-off"), async () => {
  if (await confirmed("Switch the Pi off?", "The plans and the scorecard are kept. To start it again, unplug it and plug it in.", "Switch off")) {
    if (!(await sendAsking("switch-off", {}, "Something is not saved", "Switch off"))) return;
    showNews("It is switching off. Unplug it once its green light has stopped flickering.");
  }
});
