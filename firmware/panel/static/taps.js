// One tap does one thing, and says so if that fails.

import { pause } from "./api.js";
import { make } from "./dom.js";
import { clearMessage, showError, showNews } from "./messages.js";

const DOUBLE_TAP_MS = 400;
const DOUBLE_TAP_PX = 32;

// Runs `work` on a tap. The button then rests until that is over, and for as long as a double tap takes.
export function onTap(button, work) {
  button.onclick = async (event) => {
    event.preventDefault();
    if (button.hasAttribute("aria-disabled")) return;
    button.setAttribute("aria-disabled", true);
    clearMessage();
    await Promise.all([(async () => work())().catch(showError), pause(DOUBLE_TAP_MS)]);
    if (!button.dataset.why) button.removeAttribute("aria-disabled");
  };
  return button;
}

// Disables a button for a reason, or with none enables it. It can still be reached, and a tap shows the reason.
export function disableBecause(button, why) {
  if ((why || "") === (button.dataset.why ?? "")) return;
  for (const [name, value] of Object.entries({ "aria-disabled": true, "data-why": why, title: why })) {
    if (why) button.setAttribute(name, value);
    else button.removeAttribute(name);
  }
}

function sayWhyDisabled(event) {
  const why = event.target.closest("[data-why]")?.dataset.why;
  if (!why) return;
  event.preventDefault();
  event.stopPropagation();
  showNews(why);
}

export const makeButton = (attributes, work, ...children) => onTap(make("button", attributes, ...children), work);

// If the first half of a double tap opened or closed something, the second must not hit what is there now.
let last = { timeStamp: -Infinity };
let byFinger = false;

// A mouse's clicks are counted for us. An iPhone gives every tap a count of 1, so a finger goes by time and place.
function isSecondHalf({ detail, timeStamp, x, y }) {
  if (!byFinger) return detail === 2;
  return timeStamp - last.timeStamp < DOUBLE_TAP_MS && Math.hypot(x - last.x, y - last.y) < DOUBLE_TAP_PX;
}

function dropStrayTap(event) {
  if (!event.detail) return; // It is from a key or a script.
  const control = event.target.closest("button, a, label, dialog");
  if (isSecondHalf(event) && control !== last.control) {
    event.preventDefault();
    event.stopPropagation();
  }
  last = { control, timeStamp: event.timeStamp, x: event.x, y: event.y };
}

document.addEventListener("pointerdown", ({ pointerType }) => (byFinger = pointerType !== "mouse"), { capture: true });
document.addEventListener("click", dropStrayTap, { capture: true });
document.addEventListener("click", sayWhyDisabled, { capture: true });
