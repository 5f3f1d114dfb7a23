// Leads a first visit through the Set up page, one card at a time.

import { ask } from "./api.js";
import { onState, state } from "./device.js";
import { byId, onChange, setText } from "./dom.js";
import { clearMessage } from "./messages.js";
import { goTo } from "./pages.js";
import { disableBecause } from "./taps.js";

// A card belongs to the steps that its data-steps names.
const STEPS = [
  ["displays", "Choose the displays"],
  ["aim", "Aim the camera"],
  ["tray", "Set the tray"],
  ["calibrate", "Calibrate"],
  ["throw", "Throw"],
];
// This phone remembers how far it got, so that a reload goes on from there.
const KEY = "bluesday-guide";
const DONE = "done";
const setup = byId("setup");
let place = null;

function show(to) {
  place = to;
  localStorage.setItem(KEY, place ?? DONE);
  const [step, title] = STEPS[place] ?? [];
  setup.classList.toggle("guided", Boolean(step));
  for (const card of setup.querySelectorAll("[data-steps]")) card.classList.toggle("current", card.dataset.steps.split(" ").includes(step));
  byId("guide").hidden = byId("guide-buttons").hidden = !step;
  if (!step) return;
  setText(byId("guide-title"), `${place + 1} of ${STEPS.length}: ${title}`);
  byId("guide-progress").value = place + 1;
  disableBecause(byId("guide-back"), place === 0 && "This is the first step.");
  setText(byId("guide-next"), place === STEPS.length - 1 ? "Go and throw" : "Next");
}

function lead(to) {
  clearMessage();
  show(to);
  goTo("/setup");
  byId("guide-title").focus({ preventScroll: true });
}

// A restored device needs no first steps.
export const endGuide = () => show(null);

function leave() {
  show(null);
  goTo("/");
}

async function begin() {
  const saved = localStorage.getItem(KEY);
  if (saved === DONE || !["/", "/setup"].includes(location.pathname)) return;
  if (STEPS[saved]) lead(Number(saved));
  else if (!state.simulated && (await ask("/api/first-visit")).body.is_new) lead(0);
}

const beginOnce = onChange(() => begin().catch(() => {}));
onState(() => beginOnce(true));

byId("guide-next").onclick = () => (place === STEPS.length - 1 ? leave() : lead(place + 1));
byId("guide-back").onclick = () => lead(place - 1);
byId("guide-skip").onclick = leave;
byId("start-guide").onclick = () => lead(0);
