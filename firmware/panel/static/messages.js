// What came of this phone's own commands, and whether the device is there. They float, and so move nothing.
// An error in what was typed goes under its field.

import { Unreachable } from "./api.js";
import { byId, make, setText } from "./dom.js";

const NEWS_SHOWN_MS = 10000;
const SHOWN_AFTER_RETURN_MS = 4000;
const BAD_REQUEST = 400;
const fieldError = make("p", { id: "field-error", role: "alert" });
let timer = null;
let unanswered = false;

// Whatever is outside an open dialog cannot be heard or tapped, so the messages go inside the top one.
export function keepMessagesOnTop() {
  const top = [...document.querySelectorAll("dialog[open]")].at(-1) ?? document.body;
  if (byId("messages").parentElement !== top) top.append(byId("messages"));
}

function unmarkField() {
  fieldError.remove();
  for (const control of document.querySelectorAll("[aria-invalid]")) {
    control.removeAttribute("aria-invalid");
    control.removeAttribute("aria-describedby");
  }
}

// `field` is the element that holds a label and its controls.
function markField(field, text) {
  const controls = [...field.querySelectorAll("input, select, [role=switch]")];
  clearMessage();
  setText(fieldError, text);
  field.append(fieldError);
  for (const control of controls) {
    control.setAttribute("aria-invalid", true);
    control.setAttribute("aria-describedby", fieldError.id);
  }
  controls[0].focus({ preventScroll: true });
  for (const part of [controls[0], fieldError]) part.scrollIntoView({ block: "nearest" });
}

// For the `catch` of a command: if the device refuses what was typed, `showError` then marks this field.
export const blaming = (field) => (error) => {
  throw error.status === BAD_REQUEST ? Object.assign(error, { field }) : error;
};

function show(text, kind) {
  clearTimeout(timer);
  unanswered = false;
  unmarkField();
  byId("message").className = kind;
  setText(byId("message-text"), text);
}

export const clearMessage = () => show("", "");

export function clearError() {
  if (byId("message").className !== "news") clearMessage();
}

export function showNews(text) {
  show(text, "news");
  timer = setTimeout(clearMessage, NEWS_SHOWN_MS);
}

// An error stays until it is dismissed, a command is given, a question is asked, or the connection is back.
export function showError(error) {
  if (error.field) return markField(error.field, error.message);
  show(error.message, "error");
  unanswered = error instanceof Unreachable;
}

export function showConnection(error) {
  if (!error && byId("lost").textContent && unanswered) timer = setTimeout(clearMessage, SHOWN_AFTER_RETURN_MS);
  setText(byId("lost"), error instanceof Unreachable ? "Connection lost, so this page may be out of date. Trying again…" : (error?.message ?? ""));
  document.body.classList.toggle("offline", Boolean(error));
}

byId("dismiss").onclick = clearMessage;
for (const edit of ["input", "change"]) document.addEventListener(edit, unmarkField);
