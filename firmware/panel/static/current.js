// Works out what the answer should say now. That is the device's screen, unless that is out of date or too brief.

import { BLANK } from "./screen.js";

const BRIEF = ["refusal", "start_over"];
const IDLE = ["ready", "earlier", "result"];
const ABOUT_THE_TRAY = ["result", "celebration", "start_over"];
// These lines tell how to do with the device's one button what has a button of its own here.
const FOR_THE_BUTTON = /^(Hold to stop|Press again to choose a box|To .*, (hold the button|empty the tray))/;
let held = null;

// The device's display goes back to rest after some seconds. Here a refusal stays until something else happens.
function latestScreen(state) {
  const { look, headline, dice, days, dates, week, steps, warning } = state;
  const lines = state.lines.filter((line) => !FOR_THE_BUTTON.test(line));
  const screen = { ...BLANK, look, headline, lines, dice, days, dates, week, steps, warning };
  const occasion = JSON.stringify([state.run, state.mode, state.attempt, state.game?.seen, state.last_read, state.teaching]);
  if (BRIEF.includes(look)) held = { occasion, screen };
  else if (held?.occasion !== occasion) held = null;
  return held && IDLE.includes(look) ? held.screen : screen;
}

function afterMoving(screen, { game }) {
  const last = screen.look === "refusal" ? `Last try: ${screen.lines[0]}` : `Last answer: ${screen.headline}`;
  const moved = { ...BLANK, look: "moved", headline: "The dice have moved", lines: ["Read them for a new answer.", last] };
  if (!game?.hand.length || !screen.dice.length) return moved;
  // The scorecard's boxes are still for the hand that was read, so that stays in sight.
  return { ...moved, dice: screen.dice, lines: [game.throws_left ? "Read the next throw, or fill a box." : "Fill a box with these.", last] };
}

export function currentScreen(state) {
  const screen = latestScreen(state);
  const aboutTheTray = screen.look === "refusal" || (ABOUT_THE_TRAY.includes(screen.look) && screen.dice.length);
  if (aboutTheTray && !state.answer_is_current) return afterMoving(screen, state);
  if (screen.look === "earlier" && screen.days.length) return { ...screen, label: state.undated ? "Your plan" : `Your plan for ${state.note}`, dice: [] };
  if (screen.look === "earlier") return { ...screen, label: state.keeps_dice ? "Your turn so far" : "The last throw" };
  return screen;
}
