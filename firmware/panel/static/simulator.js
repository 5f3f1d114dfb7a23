// The demo's own controls, with the simulated device's display and LEDs.

import { ask, poll, showPicture } from "./api.js";
import { onState, send, state } from "./device.js";
import { byId, capitalised, fill, make, markChosen, onChange } from "./dom.js";
import "./push.js";
import { disableBecause, makeButton, onTap } from "./taps.js";

const switches = [...byId("trouble").children];

const drawLeds = onChange((leds) => {
  const led = ([day, lit]) => make("li", { class: lit ? "lit" : null, "aria-label": `${day}, ${lit ? "lit" : "dark"}` }, day);
  fill(byId("leds"), leds.map(led));
});

const drawMakes = onChange((makes) =>
  fill(byId("makes"), makes.map((value) => makeButton({ value }, () => send("make", { make: value }), capitalised(value)))),
);

onState(({ bench, week, needs_colour: needsColour }) => {
  for (const part of document.querySelectorAll(".simulated")) part.hidden = !bench;
  if (!bench) return;
  drawLeds(week.map(({ day }) => [day, bench.leds.includes(day)]));
  drawMakes(bench.makes);
  markChosen(byId("makes"), bench.make);
  for (const button of switches) {
    button.setAttribute("aria-checked", bench.troubles.includes(button.value));
    disableBecause(button, button.value === "same_colour" && !needsColour && "Colours matter only in the game of days.");
  }
});

for (const button of switches) {
  onTap(button, () => send("trouble", { trouble: button.value, on: !state.bench.troubles.includes(button.value) }));
}
onTap(byId("throw"), () => send("throw"));
onTap(byId("empty"), () => send("empty"));
poll(async () => byId("simulator").offsetWidth && showPicture(byId("oled"), (await ask("/api/oled.png")).body), 250);
