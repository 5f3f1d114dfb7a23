// Leads a first visit through the Set up page, one card at a time.
// Each step is an entry in the browser's history, so the browser's Back and the page's are the same.

import { ask } from "./api.js";
import { onState, redraw, state } from "./device.js";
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
// This phone remembers how far it got, so that a later visit goes on from there.
const KEY = "bluesday-guide";
const DONE = "done";
const SET_UP = "/setup";
const setup = byId("setup");

function show(place) {
  const [step, title] = STEPS[place] ?? [];
  setup.classList.toggle("guided", Boolean(step));
  for (const card of setup.querySelectorAll("[data-steps]")) card.classList.toggle("current", card.dataset.steps.split(" ").includes(step));
  byId("guide").hidden = byId("guide-buttons").hidden = !step;
  if (!step) return;
  clearMessage();
  setText(byId("guide-title"), `${place + 1} of ${STEPS.length}: ${title}`);
  byId("guide-progress").value = place + 1;
  disableBecause(byId("guide-back"), place === 0 && "This is the first step.");
  setText(byId("guide-next"), place === STEPS.length - 1 ? "Go and throw" : "Next");
  document.querySelector("main").scrollTo(0, 0);
  byId("guide-title").focus({ preventScroll: true });
}

function lead(place) {
  history.pushState({ place }, "");
  redraw();
}

// Set up was opened afresh with steps still to do. The earlier ones go into the history too.
function resume(reached) {
  history.replaceState({ place: 0 }, "");
  for (let place = 1; place <= reached; place++) history.pushState({ place }, "");
}

// A restored device needs no first steps.
export function endGuide() {
  localStorage.setItem(KEY, DONE);
  history.replaceState({ place: DONE }, "");
  redraw();
}

function leave() {
  localStorage.setItem(KEY, DONE);
  goTo("/");
}

async function begin() {
  if (!["/", SET_UP].includes(location.pathname)) return;
  const isUnknown = localStorage.getItem(KEY) === null && !state.simulated;
  if (isUnknown && (await ask("/api/first-visit")).body.is_new) localStorage.setItem(KEY, 0);
  if (STEPS[localStorage.getItem(KEY)]) goTo(SET_UP);
}

const beginOnce = onChange(() => setTimeout(() => begin().catch(() => {})));
const follow = onChange(([place]) => {
  if (place !== undefined) localStorage.setItem(KEY, place);
  show(place);
});

onState(() => {
  beginOnce(true);
  const isOpen = location.pathname === SET_UP;
  if (isOpen && !history.state && STEPS[localStorage.getItem(KEY)]) resume(localStorage.getItem(KEY));
  follow([isOpen ? history.state?.place : undefined]);
});

byId("guide-next").onclick = () => (history.state.place === STEPS.length - 1 ? leave() : lead(history.state.place + 1));
byId("guide-back").onclick = () => history.back();
byId("guide-skip").onclick = leave;
byId("start-guide").onclick = () => {
  endGuide(); // So that Back from the first step gives the whole page again.
  lead(0);
};
