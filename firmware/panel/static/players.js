// The players' names, a new game, and hiding the advice.

import { onState, state } from "./device.js";
import { openDialog } from "./dialogs.js";
import { byId } from "./dom.js";
import { blaming, clearMessage, showNews } from "./messages.js";
import { move } from "./scorecard.js";
import { onTap } from "./taps.js";

const dialog = byId("players");

async function sendNames(fresh) {
  const { begun } = state.game;
  await move(state.game, { players: byId("names").value, new: fresh }).catch(blaming(byId("names").closest("div")));
  dialog.close();
  if (fresh && begun) showNews("A new game has begun. Undo brings the last one back.");
}

onState(({ game }) => (game ? byId("hide-advice").setAttribute("aria-checked", game.hidden) : dialog.close()));

byId("open-players").onclick = () => {
  byId("names").value = state.game.players.map(({ name }) => name).join(", ");
  openDialog(dialog);
};
byId("names").oninput = clearMessage;
onTap(byId("save-names"), () => sendNames(false));
onTap(byId("new-game"), () => sendNames(true));
onTap(byId("hide-advice"), () => move(state.game, { hidden: !state.game.hidden }));
