// The answer, with whatever can be done about it: a question's choices, telling a die, or using two colours.

import { onState, send } from "./device.js";
import { openDialog, sendAsking } from "./dialogs.js";
import { drawDie, named } from "./dice.js";
import { byId, fill, make, onChange, setText } from "./dom.js";
import { drawKeeper, handToKeep, markKept } from "./keeping.js";
import { BLANK, drawScreen, inWords } from "./screen.js";
import { drawSittingQuestion, stopButton } from "./sitting.js";
import { makeButton } from "./taps.js";
import { correctDieLike, openTelling } from "./tell.js";

const INTRODUCTION = "Bluesday reads real dice with a camera, and picks three days of your week.";
const result = byId("result");

function drawQuestion({ id, prompt, choices, selected }) {
  const choice = (label, place) =>
    makeButton({ class: place === selected ? "primary" : null }, () => send("answer", { id, choice: place }), label);
  drawScreen(result, { ...BLANK, look: "question", headline: prompt });
  result.append(make("div", { class: "choices" }, choices.map(choice)));
  setText(byId("announcer"), `${prompt} ${choices.join(", ")}.`);
}

const drawCorrectable = (die) =>
  makeButton({ class: "bare", "aria-label": `Correct ${named(die)}` }, () => correctDieLike(die), drawDie(die));

const wasTold = (read) => read.doubts.some(({ value }) => value !== null);

function remedies(read) {
  return [
    read.can_tell && !wasTold(read) && makeButton({ class: "primary" }, openTelling, "Tell it what the die shows"),
    read.can_use_colours && makeButton({ class: "primary" }, () => send("use-colours", { attempt: read.attempt }), "Use these two dice"),
  ].filter(Boolean);
}

// What can be done about a correction or a lesson, on the spot.
function secondThoughts({ undo, canRemember, canCallBack, canTellAgain }) {
  const remember = () => sendAsking("remember", {}, "Remember this face?", "Remember");
  const buttons = [
    canTellAgain && makeButton({ class: "primary" }, openTelling, "Change what you told it"),
    canCallBack && makeButton({}, openTelling, "It is a die"),
    undo && makeButton({}, () => send("undo-told"), undo),
    canRemember && makeButton({}, remember, "Remember that"),
  ];
  return buttons.some(Boolean) ? [make("div", { class: "buttons" }, buttons)] : [];
}

function drawSteps({ steps, week }) {
  const markers = (week ?? []).filter(({ marker }) => marker && marker !== "chosen");
  const roles = markers.map(({ day, marker }) => `${day} is the ${marker}.`).join(" ");
  byId("open-steps").hidden = !steps.length;
  if (steps.length) fill(byId("steps").querySelector("ol"), [...steps, roles].map((step) => step && make("li", {}, step)));
}

const draw = onChange(({ screen, question, teaching, read, keeping, notes, welcome, simulated, offers }) => {
  const hadFocus = result.contains(document.activeElement);
  drawSteps(screen);
  if (question) drawQuestion(question);
  else if (teaching && teaching.stage !== "showing") drawSittingQuestion(result, teaching);
  else {
    if (keeping) drawScreen(result, { ...screen, dice: keeping }, drawKeeper);
    else drawScreen(result, screen, read?.can_correct ? drawCorrectable : drawDie);
    if (welcome) result.append(make("p", { class: "introduction" }, INTRODUCTION));
    if (screen.look === "refusal" && read) result.append(...remedies(read));
    // The demo's main button would throw them again.
    if (screen.look === "moved" && simulated && !screen.dice.length) result.append(makeButton({}, () => send("press"), "Read them"));
    result.append(...notes.map(([kind, text]) => make("p", { class: kind }, text)));
    result.append(...(teaching ? [stopButton(teaching)] : secondThoughts(offers)));
    setText(byId("announcer"), [inWords(screen), ...offers.news].join(" "));
  }
  result.scrollTo(0, 0);
  result.querySelector(".choices .primary")?.scrollIntoView({ block: "nearest" });
  if (hadFocus) result.focus({ preventScroll: true });
});

onState((state) => {
  const screen = state.answer;
  const hand = handToKeep(state);
  const keeping = hand?.map(({ value, colour }) => ({ value, colour }));
  const { question, teaching, last_read: read, simulated, attempt } = state;
  const leftOut = (read?.can_tell ? read.doubts : (read?.dice ?? [])).filter(({ value }) => value === 0).length;
  const notes = [
    leftOut && ["note", `You said that ${leftOut > 1 ? `${leftOut} things are not dice` : "one thing is not a die"}.`],
    keeping && ["note", "Tap the dice to keep, then throw."],
    ...state.news.map((line) => ["note", line]),
    state.mistakes.length && ["warning", "The settings have a mistake. See Set up."],
    ...state.troubles.map((trouble) => ["warning", trouble]),
  ].filter(Boolean);
  const welcome = state.attempt === 0 && ["ready", "new_game"].includes(screen.look);
  const canTellAgain = screen.look === "refusal" && read?.can_tell && wasTold(read);
  const offers = { canTellAgain, undo: state.undo, canRemember: state.can_remember, canCallBack: leftOut && read.can_correct, news: state.news };
  draw({ offers, screen, question, teaching, read, keeping, notes, welcome, simulated, attempt });
  if (hand) markKept(result, hand);
});

byId("open-steps").onclick = () => openDialog(byId("steps"));
