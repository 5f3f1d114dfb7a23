// What came of this phone's own commands, and whether the device is there. They float, and so move nothing.

import { Unreachable } from "./api.js";
import { byId, setText } from "./dom.js";

const NEWS_SHOWN_MS = 10000;
const SHOWN_AFTER_RETURN_MS = 4000;
let timer = null;
let unanswered = false;

// Whatever is outside an open dialog cannot be heard or tapped, so the messages go inside the top one.
export function keepMessagesOnTop() {
  const top = [...document.querySelectorAll("dialog[open]")].at(-1) ?? document.body;
  if (byId("messages").parentElement !== top) top.append(byId("messages"));
}

function show(text, kind) {
  clearTimeout(timer);
  unanswered = false;
  byId("message").className = kind;
  setText(byId("message-text"), text);
}

export const clearMessage = () => show("", "");

export function showNews(text) {
  show(text, "news");
  timer = setTimeout(clearMessage, NEWS_SHOWN_MS);
}

// An error stays until it is dismissed, the next command is given, or the connection that it lacked is back.
export function showError(error) {
  show(error.message, "error");
  unanswered = error instanceof Unreachable;
}

export function showConnection(error) {
  if (!error && byId("lost").textContent && unanswered) timer = setTimeout(clearMessage, SHOWN_AFTER_RETURN_MS);
  setText(byId("lost"), error instanceof Unreachable ? "Connection lost, so this page may be out of date. Trying again…" : (error?.message ?? ""));
  document.body.classList.toggle("offline", Boolean(error));
}

byId("dismiss").onclick = clearMessage;
