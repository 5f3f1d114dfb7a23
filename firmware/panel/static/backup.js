// Making a backup, restoring one, and undoing that.

import { ask, saveAs } from "./api.js";
import { acrossRestart, onState, state } from "./device.js";
import { askingIfNeeded, confirmed } from "./dialogs.js";
import { byId, setText } from "./dom.js";
import { endGuide } from "./guide.js";
import { clearMessage, showError, showNews } from "./messages.js";
import { goTo } from "./pages.js";
import { onTap } from "./taps.js";

const TAKES_MS = 180000;
const MOST_MB = 30;
// The verb of each change, what takes it back, and what is said once it is done.
const CHANGES = {
  restore: { verb: "Restore", back: "Undo", done: "Restored." },
  undo: { verb: "Undo", back: "Redo", done: "The restore is undone." },
  redo: { verb: "Redo", back: "Undo", done: "The restore is done again." },
};
const input = byId("backup-file");

const post = (route, body) => ask(`/api/backup/${route}`, { method: "POST", body }, TAKES_MS);

// Says what a change would do, and makes it if the answer is yes. `request` sends it with some options.
async function change({ verb, back, done }, title, request) {
  showNews("Checking…");
  const { message } = (await request({ preview: true })).body;
  clearMessage();
  if (!(await confirmed(title, `${message}\n“${back} the restore” brings back all that is here now.`, verb))) return;
  showNews("Restoring…");
  const swap = (sure) => acrossRestart(() => request({ confirmed: sure }));
  if (!(await askingIfNeeded(swap, "Something is not saved", "Go on"))) return showNews("Nothing was changed.");
  endGuide();
  if (state.lacks_password) goTo("/setup");
  showNews(state.lacks_password ? `${done} MQTT needs its password.` : done);
}

async function restore(file) {
  if (file.size > MOST_MB * 1e6) throw new Error(`That file is over ${MOST_MB} MB. A backup that large must be restored on the Pi itself.`);
  await change(CHANGES.restore, `Restore ${file.name}?`, (options) => post(`restore?${new URLSearchParams(options)}`, file));
}

onState(({ way_back: way, lacks_password: lacksPassword }) => {
  byId("undo-restore").hidden = !way;
  if (way) setText(byId("undo-restore"), `${CHANGES[way].verb} the restore`);
  byId("lacks-password").hidden = !lacksPassword;
});

onTap(byId("make-backup"), async () => {
  const headers = await saveAs(`bluesday-${new Date().toLocaleDateString("sv")}.zip`, "/api/backup.zip", TAKES_MS);
  const faults = JSON.parse(headers.get("X-Faults"));
  if (faults.length) throw new Error(`The backup is made, and can be restored. ${faults.join(" ")}`);
  showNews("The backup is your whole device, so keep it to yourself.");
});
byId("restore-backup").onclick = byId("restore-first").onclick = () => input.click();
input.onchange = () => {
  const [file] = input.files;
  input.value = ""; // The same file can then be chosen again.
  if (file) restore(file).catch(showError);
};
onTap(byId("undo-restore"), () => {
  const way = state.way_back;
  return change(CHANGES[way], `${CHANGES[way].verb} the restore?`, (options) => post(way, JSON.stringify(options)));
});
