// The simulator's one button. It works the device's pin, so the device tells a tap from a hold as it really does.

import { send } from "./device.js";
import { byId } from "./dom.js";
import { showError } from "./messages.js";

// A push that is over by then is sent whole, so that a slow network cannot stretch it into a hold.
const TAP_MS = 250;
const CLICK_FOLLOWS_MS = 500;
const KEYS = [" ", "Enter"];
const button = byId("push");
let timer = null;
let isHeld = false;
let letGoMs = -Infinity;

const push = (how) => send("button", { push: how }).catch(showError);

function goDown() {
  if (timer) return;
  button.classList.add("down");
  timer = setTimeout(() => {
    isHeld = true;
    push("down");
  }, TAP_MS);
}

function comeUp({ type, timeStamp }) {
  if (!timer) return;
  clearTimeout(timer);
  button.classList.remove("down");
  if (isHeld) push("up");
  else if (type.endsWith("up")) push("tap");
  [timer, isHeld, letGoMs] = [null, false, timeStamp];
}

button.onpointerdown = (event) => {
  if (event.button !== 0) return;
  button.setPointerCapture(event.pointerId);
  goDown();
};
button.onkeydown = button.onkeyup = (event) => {
  if (!KEYS.includes(event.key)) return;
  event.preventDefault();
  if (event.type === "keyup") comeUp(event);
  else if (!event.repeat) goDown();
};
button.onpointerup = button.onpointercancel = button.onblur = comeUp;
button.oncontextmenu = (event) => event.preventDefault();
// A screen reader or a voice gives a click alone.
button.onclick = ({ timeStamp }) => {
  if (timeStamp - letGoMs > CLICK_FOLLOWS_MS) push("tap");
};
