// The events' title, the subscription, and calendar files.

import { saveAs } from "./api.js";
import { allSent, onState, send, state } from "./device.js";
import { byId, onChange, setText } from "./dom.js";
import { blaming, showError, showNews } from "./messages.js";
import { onTap } from "./taps.js";

const title = byId("title");

export async function download(path) {
  await allSent(); // A title that was just typed belongs in it.
  await saveAs("bluesday.ics", path, 10000);
}

// What someone is typing stays, until the device's own title changes.
const drawTitle = onChange((text) => (title.value = text));

function saveTitle(event) {
  event.preventDefault();
  send("title", { title: title.value })
    .catch(blaming(title.form))
    .then(() => showNews(`The events are now called “${state.title}”.`), showError);
}

onState(({ title: text, feed }) => {
  drawTitle(text);
  setText(byId("feed"), location.origin + feed);
  byId("subscribe").href = `webcal://${location.host}${feed}`;
});

title.onchange = byId("title-form").onsubmit = saveTitle;
onTap(byId("download-feed"), () => download(state.feed));
