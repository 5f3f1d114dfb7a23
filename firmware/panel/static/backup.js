// Making a backup, restoring one, and undoing that.

import { ask, saveAs } from "./api.js";
import { acrossRestart, onState } from "./device.js";
import { askingIfNeeded, confirmed } from "./dialogs.js";
import { byId } from "./dom.js";
import { showError, showNews } from "./messages.js";
import { onTap } from "./taps.js";

const TAKES_MS = 180000;
const MOST_MB = 30;
const input = byId("backup-file");

const post = (route, body) => acrossRestart(() => ask(`/api/backup/${route}`, { method: "POST", body }, TAKES_MS));
const swap = (command) => askingIfNeeded(command, "Something is not saved", "Go on");

async function restore(file) {
  if (file.size > MOST_MB * 1e6) throw new Error(`That file is over ${MOST_MB} MB. A backup that large needs \`bluesday restore\`.`);
  const text = `${file.name} takes the place of the settings, the history and all that was taught. Those are kept, so you can undo it. Other phones may have to be let in again.`;
  if (!(await confirmed("Restore this backup?", text, "Restore"))) return;
  showNews("Restoring…");
  showNews((await swap((sure) => post(`restore?confirmed=${sure}`, file))) ? "Restored." : "Nothing was changed.");
}

onState(({ restored }) => (byId("undo-restore").hidden = !restored));

onTap(byId("make-backup"), async () => {
  await saveAs(`bluesday-${new Date().toLocaleDateString("sv")}.zip`, "/api/backup.zip", TAKES_MS);
  showNews("The backup holds secrets, so keep it to yourself.");
});
byId("restore-backup").onclick = () => input.click();
input.onchange = () => {
  const [file] = input.files;
  input.value = ""; // The same file can then be chosen again.
  if (file) restore(file).catch(showError);
};
onTap(byId("undo-restore"), async () => {
  if (await confirmed("Undo the last restore?", "What it replaced comes back. What the device has now is kept, and undoing again brings that back.", "Undo")) {
    if (await swap((sure) => post("undo", JSON.stringify({ confirmed: sure })))) showNews("The restore is undone.");
  }
});
