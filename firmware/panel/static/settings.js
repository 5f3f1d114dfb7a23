// The settings: the forms that the device describes, and the mistakes in their file.

import { ask } from "./api.js";
import { acrossRestart, onState, send, state } from "./device.js";
import { confirmed, openDialog } from "./dialogs.js";
import { byId, capitalised, fill, make, onChange, setText } from "./dom.js";
import { CONTROLS } from "./fields.js";
import { showNews } from "./messages.js";
import { onTap } from "./taps.js";

const OFF = [false, "", "none"];
const TRYING_TAKES_MS = 20000;
const form = byId("settings-form");
let opened = null; // The form's name, its controls, and a function that gives its changes.
let inTheFile = {}; // Its mistakes when a form was last opened. It may have been edited since the device started.

async function openGroup(name) {
  const { body: settings } = await ask("/api/settings");
  inTheFile = { run: state.run, mistakes: settings.mistakes };
  const { title, hint, rows } = settings.forms[name];
  const controls = rows.map((row) => {
    const { key, needs, flagged } = row;
    const { element, read } = CONTROLS[row.type](row, settings.values[key]);
    const applies = (now) => !needs.length || needs.some((other) => !OFF.includes(now[other]));
    const note = flagged && make("p", { class: "hint" }, "This was fixed when Bluesday was started.");
    return { key, read, applies, flagged, row: make("fieldset", {}, element, note) };
  });
  const now = () => Object.fromEntries(controls.map(({ key, read }) => [key, read()]));
  form.oninput = form.onchange = () => {
    for (const { row, applies, flagged } of controls) {
      row.hidden = !applies(now());
      row.disabled = row.hidden || flagged;
    }
  };
  // Only what was changed is sent, so that two phones do not undo each other.
  const isChanged = ({ key, read, row }) => !row.disabled && JSON.stringify(read()) !== JSON.stringify(settings.values[key]);
  opened = { name, controls, changes: () => Object.fromEntries(controls.filter(isChanged).map(({ key, read }) => [key, read()])) };
  setText(byId("settings-title"), title);
  fill(byId("settings-rows"), controls.map(({ row }) => row), hint && make("p", { class: "hint" }, hint));
  form.onchange();
  openDialog(byId("settings"));
}

const drawWarnings = (id) => onChange((texts) => fill(byId(id), texts.map((words) => make("li", { class: "warning" }, words))));
const drawMistakes = drawWarnings("mistake-list");
const drawTroubles = drawWarnings("troubles");

onState(({ run, mistakes: atStart, troubles, displays }) => {
  const mistakes = inTheFile.run === run ? inTheFile.mistakes : atStart;
  byId("mistakes").hidden = !mistakes.length;
  drawMistakes(mistakes);
  drawTroubles(troubles);
  setText(byId("displays-state"), capitalised(displays.join(", ") || "none"));
});

for (const button of document.querySelectorAll("[data-settings]")) onTap(button, () => openGroup(button.dataset.settings));

onTap(byId("save-settings"), async () => {
  const [{ name, controls }, changes, saidBefore] = [opened, opened.changes(), state.news];
  const changed = Object.keys(changes).length;
  try {
    if (changed) await acrossRestart(() => send("settings", changes));
  } catch (error) {
    throw Object.assign(error, { field: controls.find(({ key, row }) => key === error.setting && !row.disabled)?.row });
  }
  byId("settings").close();
  if (!changed) return showNews("Nothing was changed.");
  showNews("Saved. Trying it…");
  const { trouble } = (await ask("/api/settings/try", { method: "POST", body: JSON.stringify({ form: name }) }, TRYING_TAKES_MS)).body;
  if (trouble) throw new Error(`Saved, but not working yet. ${trouble}`);
  showNews(["Saved, and in use.", ...state.news.filter((line) => !saidBefore.includes(line))].join(" "));
});
onTap(byId("hello"), async () => {
  const { trouble } = await send("hello");
  if (trouble) throw new Error(trouble);
  showNews("The lights should fill from the first day to the last, and each screen should say Hello.");
});
onTap(byId("leave-out"), async () => {
  if (await confirmed("Leave those lines out?", "They stay in the file as comments, and the defaults take their place. Whatever was switched off because of them stays off until you choose it again.", "Leave out")) {
    await acrossRestart(() => send("settings/leave-out"));
  }
});
