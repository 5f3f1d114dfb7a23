// The events' title, the subscription, and calendar files.

import { ask } from "./api.js";
import { allSent, onState, send, state } from "./device.js";
import { byId, make, onChange, setText } from "./dom.js";
import { showError, showNews } from "./messages.js";
import { onTap } from "./taps.js";

const title = byId("title");
const file = make("a", { download: "bluesday.ics" });

// The file is fetched first. A plain link would leave the panel for an error page when the device is away.
export async function download(path) {
  await allSent(); // A title that was just typed belongs in it.
  const { body } = await ask(path, {}, 10000);
  URL.revokeObjectURL(file.href);
  file.href = URL.createObjectURL(body);
  file.click();
}

// What someone is typing stays, until the device's own title changes.
const drawTitle = onChange((text) => (title.value = text));

function saveTitle(event) {
  event.preventDefault();
  send("title", { title: title.value }).then(() => showNews(`The events are now called “${state.title}”.`), showError);
}

onState(({ title: text, feed }) => {
  drawTitle(text);
  setText(byId("feed"), location.origin + feed);
  byId("subscribe").href = `webcal://${location.host}${feed}`;
});

title.onchange = byId("title-form").onsubmit = saveTitle;
onTap(byId("download-feed"), () => download(state.feed));
