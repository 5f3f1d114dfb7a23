// Teach my dice: Back, Skip and Stop while faces are shown, and then its questions, with their pictures.

import { onState, send, state } from "./device.js";
import { drawDie } from "./dice.js";
import { byId, fill, make, setText } from "./dom.js";
import { disableBecause, makeButton, onTap } from "./taps.js";

const HINTS = {
  clash: "You gave them different values, but they cannot be told apart.",
  checking: "Tap a wrong one to show it again.",
};

const choose = ({ id, choices }, label) => send("answer", { id, choice: choices.findIndex((choice) => choice.label === label) });

export const stopButton = (sitting) => makeButton({}, () => choose(sitting, "Stop"), "Stop");

function drawFace(sitting, { label, value, pictures }) {
  const images = pictures.map(({ id, colour }) => make("img", { src: `/api/taught/${id}.png`, alt: `${colour} die` }));
  const caption = sitting.stage === "clash" ? label : drawDie({ value, colour: "white" });
  const shown = images.length ? images : make("span", { class: "hint" }, "Skipped");
  return makeButton({ "aria-label": images.length ? label : `${label}: it was skipped` }, () => choose(sitting, label), make("span", {}, shown), caption);
}

export function drawSittingQuestion(element, sitting) {
  const isFace = ({ value }) => sitting.stage === "clash" || value;
  const verdict = ({ label }, place) => makeButton({ class: place ? null : "primary" }, () => choose(sitting, label), label);
  const verdicts = sitting.choices.filter((choice) => !isFace(choice)).map(verdict);
  element.dataset.look = "question";
  fill(
    element,
    make("p", { class: "headline" }, sitting.prompt),
    make("p", { class: "lines" }, HINTS[sitting.stage]),
    make("div", { class: `choices sitting ${sitting.stage}` }, sitting.choices.filter(isFace).map((choice) => drawFace(sitting, choice))),
    verdicts.length && make("div", { class: "buttons" }, verdicts),
  );
  setText(byId("announcer"), `${sitting.prompt} ${HINTS[sitting.stage]}`);
}

onState(({ teaching }) => {
  const canGoBack = teaching?.choices.some(({ label }) => label === "Back");
  disableBecause(byId("teaching-back"), !canGoBack && "This is the first face.");
});
onTap(byId("teaching-back"), () => choose(state.teaching, "Back"));
onTap(byId("teaching-skip"), () => choose(state.teaching, "Skip"));
