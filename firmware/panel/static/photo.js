// Reads a photo from the phone. Its days can be made a week's plan.

import { ask } from "./api.js";
import { download } from "./calendar.js";
import { openDialog } from "./dialogs.js";
import { byId, make, setText } from "./dom.js";
import { clearMessage, showError } from "./messages.js";
import { openPage } from "./pages.js";
import { planRoll } from "./roll.js";
import { BLANK, drawScreen } from "./screen.js";
import { disableBecause, onTap } from "./taps.js";

const LONGER_SIDE_PX = 1600;
const dialog = byId("photo-dialog");
const weekButtons = byId("photo-weeks").children;
let shown = BLANK;
let latest = null;
let reading = Promise.resolve();

// The photo upright and small. What the browser cannot decode goes as it is, and the device says why.
async function shrunk(file) {
  try {
    const bitmap = await createImageBitmap(file);
    const scale = Math.min(1, LONGER_SIDE_PX / Math.max(bitmap.width, bitmap.height));
    const canvas = document.createElement("canvas");
    canvas.width = Math.round(bitmap.width * scale);
    canvas.height = Math.round(bitmap.height * scale);
    const pen = canvas.getContext("2d");
    pen.fillStyle = "white";
    pen.fillRect(0, 0, canvas.width, canvas.height);
    pen.imageSmoothingQuality = "high";
    pen.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
    return (await new Promise((done) => canvas.toBlob(done, "image/jpeg", 0.92))) ?? file;
  } catch {
    return file;
  }
}

function show(screen) {
  shown = { ...BLANK, ...screen };
  drawScreen(byId("photo-result"), shown);
  const steps = make("ol", { class: "steps" }, shown.steps.map((step) => make("li", {}, step)));
  if (shown.steps.length) byId("photo-result").append(make("details", {}, make("summary", {}, "How the dice led here"), steps));
  for (const button of [...weekButtons, byId("photo-calendar")]) disableBecause(button, !shown.days.length && "This photo has given no days.");
}

// The device reads one photo at a time. Only the latest one's answer is ever shown.
async function read(choice) {
  if (choice !== latest) return;
  try {
    const path = `/api/photo?${new URLSearchParams({ name: choice.file.name, ...choice.game })}`;
    const { body } = await ask(path, { method: "POST", body: await shrunk(choice.file) }, 60000);
    if (choice === latest) show(body);
  } catch (error) {
    if (choice !== latest) return;
    dialog.close();
    showError(error);
  }
}

byId("photo").onchange = ({ target }) => {
  const [file] = target.files;
  if (!file) return;
  const choice = (latest = { file, game: openPage().id === "weeks" ? { mode: "days" } : {} });
  setText(byId("photo-name"), file.name);
  clearMessage();
  show({ look: "reading", headline: "Reading..." });
  openDialog(dialog);
  reading = reading.then(() => read(choice));
  target.value = "";
};

for (const id of ["play-photo", "weeks-photo", "another-photo"]) byId(id).onclick = () => byId("photo").click();
for (const button of weekButtons) {
  onTap(button, () => planRoll(shown.dice.map((die) => die.value), button.value, "photo", dialog));
}
onTap(byId("photo-calendar"), () => download(`/api/calendar.ics?days=${shown.days}`));
