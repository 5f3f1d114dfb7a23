// The choice of game, and the main button.

import { onState, send, state } from "./device.js";
import { byId, capitalised, fill, markChosen, onChange, setText } from "./dom.js";
import { goTo, openPage } from "./pages.js";
import { makeButton, onTap } from "./taps.js";

async function switchTo(mode) {
  await send("mode", { mode });
  if (mode === "scorecard") goTo("/scorecard");
}

const drawGames = onChange((modes) =>
  fill(byId("games"), modes.map((value) => makeButton({ value }, () => switchTo(value), capitalised(value)))),
);

// In the demo, a fourth throw would only be refused.
const mustScore = ({ simulated, teaching, game }) => simulated && !teaching && game?.throws_left === 0;

function pressLabel({ simulated, teaching, game }) {
  if (mustScore({ simulated, teaching, game })) return "Choose a box";
  if (teaching) return simulated ? "Show this face" : "Take this face";
  return simulated ? "Throw the dice" : "Read the dice";
}

onState((state) => {
  drawGames(state.modes);
  markChosen(byId("games"), state.mode);
  setText(byId("press"), pressLabel(state));
  const left = openPage().id === "scorecard" ? "undo-move" : "play-photo";
  const tools = state.teaching ? ["teaching-back", "teaching-skip"] : [left, "correct"];
  for (const tool of byId("dock").querySelectorAll(".tool")) tool.hidden = !tools.includes(tool.id);
});

// The demo has no hands to throw with, so there the one button does both.
onTap(byId("press"), async () => {
  if (state && mustScore(state)) {
    goTo("/scorecard");
    return (byId("card").querySelector(".primary") ?? byId("card").querySelector("button")).focus();
  }
  if (state?.simulated && state.look !== "reading") await send("throw");
  await send("press");
});
