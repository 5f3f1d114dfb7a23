// Reads a photo from the phone.

import { ask } from "./api.js";
import { byId, setText } from "./dom.js";
import { drawScreen, inWords } from "./result.js";

const LONGER_SIDE_PX = 1600;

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
  const whole = { lines: [], dice: [], days: [], steps: [], ...screen };
  byId("photo-result").hidden = false;
  drawScreen(byId("photo-result"), byId("photo-more"), whole);
  setText(byId("announcer"), `Photo. ${inWords(whole)}`);
}

export function startPhoto() {
  byId("photo").onchange = async ({ target }) => {
    const [file] = target.files;
    if (!file) return;
    setText(byId("photo-name"), file.name);
    show({ look: "reading", headline: "Reading..." });
    try {
      const path = `photo?${new URLSearchParams({ name: file.name })}`;
      show(await (await ask(path, { method: "POST", body: await shrunk(file) }, 60000)).json());
    } catch (error) {
      show({ look: "refusal", headline: "No reading", lines: [error.message] });
    }
    target.value = "";
  };
}
