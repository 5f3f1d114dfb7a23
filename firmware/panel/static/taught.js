// Teaching, and the pictures that were taught.

import { ask, poll } from "./api.js";
import { send } from "./device.js";
import { confirmed } from "./dialogs.js";
import { byId, fill, icon, make, onChange, setText } from "./dom.js";
import { goTo } from "./pages.js";
import { disableBecause, makeButton, onTap } from "./taps.js";

async function forget(which, title, text) {
  if (!(await confirmed(title, text, "Forget"))) return;
  await send("taught/forget", which);
  await load();
}

function drawPicture({ id, value, colour, unconfirmed }) {
  const name = value ? `${colour} ${value}` : "no die";
  const remove = () => forget({ id }, "Forget this picture?", `It was taught as ${name}.${unconfirmed ? " Its pips say otherwise, so Bluesday will ask before it uses this." : ""}`);
  const picture = make("img", { src: `/api/taught/${id}.png`, alt: "", loading: "lazy" });
  return make("li", {}, makeButton({ "aria-label": `Forget the picture of ${name}` }, remove, picture, make("span", {}, value ? String(value) : "No die", unconfirmed && "?", icon("close"))));
}

const draw = onChange(({ pictures, limit }) => {
  const sorted = [...pictures].sort((a, b) => a.colour.localeCompare(b.colour) || a.value - b.value);
  setText(byId("taught-count"), pictures.length ? `${pictures.length} of ${limit}` : "None yet");
  disableBecause(byId("forget-taught"), !pictures.length && "Nothing has been taught yet.");
  fill(byId("taught"), sorted.map(drawPicture));
});

const load = async () => draw((await ask("/api/taught")).body);

// The Play page leads the sitting, since it has the tray and the button.
onTap(byId("teach"), async () => {
  await send("teach", { on: true });
  goTo("/");
});
onTap(byId("forget-taught"), () => forget({ all: true }, "Forget every picture?", "Dice that were taught will have to be taught again."));
poll(async () => byId("setup").hidden || load(), 700);
