// The settings: the forms that the device describes, and the mistakes in their file.

import { ask } from "./api.js";
import { acrossRestart, onState, send, state } from "./device.js";
import { confirmed, openDialog } from "./dialogs.js";
import { byId, capitalised, fill, make, onChange, setText } from "./dom.js";
import { CONTROLS } from "./fields.js";
import { showNews } from "./messages.js";
import { onTap } from "./taps.js";

const OFF = [false, "", "none"];
const form = byId("settings-form");
let changes = () => ({});
let inTheFile = {}; // Its mistakes when a form was last opened. It may have been edited since the device started.

async function openGroup(name) {
  const { body: settings } = await ask("/api/settings");
  inTheFile = { run: state.run, mistakes: settings.mistakes };
  const { title, hint, rows } = settings.forms[name];
  const controls = rows.map((row) => {
    const { key, needs, flagged } = row;
    const { element, read } = CONTROLS[row.type](row, settings.values[key]);
    const applies = (now) => !needs.length || needs.some((other) => !OFF.includes(now[other]));
    const note = flagged && make("p", { class: "hint" }, "The command that runs the device sets this.");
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
  changes = () => Object.fromEntries(controls.filter(isChanged).map(({ key, read }) => [key, read()]));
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
  if (!form.reportValidity()) return;
  const saidBefore = state.news;
  const changed = Object.keys(changes()).length;
  if (changed) await acrossRestart(() => send("settings", changes()));
  byId("settings").close();
  showNews(changed ? ["Saved, and in use.", ...state.news.filter((line) => !saidBefore.includes(line))].join(" ") : "Nothing was changed.");
});
onTap(byId("hello"), async () => {
  await send("hello");
  showNews("The lights should fill from the first day to the last, and each screen should say Hello.");
});
onTap(byId("leave-out"), async () => {
  if (await confirmed("Leave those lines out?", "They stay in the file as comments, and the defaults take their place. Whatever was switched off because of them stays off until you choose it again.", "Leave out")) {
    await acrossRestart(() => send("settings/leave-out"));
  }
});
