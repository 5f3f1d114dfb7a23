// The scorecard: whose turn it is, every player's boxes, and the games before.

import { ask } from "./api.js";
import { onState, send, state } from "./device.js";
import { openDialog } from "./dialogs.js";
import { drawDie } from "./dice.js";
import { byId, fill, icon, make, onChange, setText } from "./dom.js";
import { disableBecause, makeButton, onTap } from "./taps.js";

const UPPER_BOXES = 6;
const HANDS_OFF_MS = 2000;
const scroller = byId("card-scroller");
let touchedMs = -Infinity;

// A move names the game as it was drawn, so the device refuses one that was meant for an earlier hand.
export const move = (game, what) => send("move", { ...what, seen: game.seen });

function boxCell(game, seat, box, name) {
  const { filled } = game.players[seat];
  if (box in filled) return String(filled[box]);
  if (seat !== game.seat || !(box in game.options)) return null;
  const [points, advised] = [game.options[box], box === game.advised];
  const attributes = { class: advised ? "primary" : points ? null : "nothing", "aria-label": `${name}: ${points}${advised ? ", advised" : ""}` };
  return makeButton(attributes, () => move(game, { box }), `${points}${advised ? " ★" : ""}`);
}

function drawTable(table, game) {
  const leads = (player, seat) => (game.over ? game.winners.includes(player.name) : seat === game.seat);
  const cell = (content) => (player, seat) => make("td", { class: leads(player, seat) ? "leading" : null }, content(player, seat));
  const row = (name, content, kind = null) => make("tr", { class: kind }, make("th", { scope: "row" }, name), game.players.map(cell(content)));
  const sum = (name, field) => row(name, (player) => String(player[field]), `sum ${field}`);
  const boxes = Object.entries(game.boxes).map(([box, name]) => row(name, (_, seat) => boxCell(game, seat, box, name)));
  const heading = (player, seat) => {
    const element = make(
      "th",
      { scope: "col", class: leads(player, seat) ? "leading" : null, "aria-current": seat === game.seat || null },
      make("bdi", { class: "name" }, player.name),
      make("span", { class: "points" }, game.over && leads(player, seat) && icon("crown"), String(player.total)),
    );
    element.style.setProperty("--letters", player.name.length);
    return element;
  };
  fill(
    table,
    make("thead", {}, make("tr", {}, make("th", { scope: "col" }, "Box"), game.players.map(heading))),
    make(
      "tbody",
      {},
      boxes.slice(0, UPPER_BOXES),
      sum("Upper total", "upper_total"),
      sum("Bonus at 63", "upper_bonus"),
      boxes.slice(UPPER_BOXES),
      sum("Yahtzee bonus", "yahtzee_bonus"),
      sum("Total", "total"),
    ),
  );
}

async function openPastGame(number) {
  const game = (await ask(`/api/past-game?number=${number}`)).body;
  setText(byId("past-game-title"), `Game ${number + 1}`);
  drawTable(byId("past-card"), game);
  openDialog(byId("past-game"));
  byId("past-card").parentElement.scrollTo(0, 0);
}

// The latest comes first.
function drawPastGame({ players, totals, winners }, place, games) {
  const number = games.length - 1 - place;
  const ranked = players.map((name, seat) => [name, totals[seat]]).sort((a, b) => b[1] - a[1]);
  const score = ([name, total]) => make(winners.includes(name) ? "strong" : "span", {}, winners.includes(name) && icon("crown"), make("bdi", {}, name), `: ${total}`);
  return make("li", {}, makeButton({}, () => openPastGame(number), make("span", { class: "hint" }, `Game ${number + 1}`), ranked.map(score)));
}

// Brings the player's column into view, and the advised box too, unless a finger is busy on the card.
function bringIntoView() {
  const [labels, column] = [scroller.querySelector("thead th"), scroller.querySelector("thead .leading")];
  scroller.scrollLeft = column.offsetLeft - labels.offsetWidth - (scroller.clientWidth - labels.offsetWidth - column.offsetWidth) / 2;
  if (performance.now() - touchedMs > HANDS_OFF_MS) scroller.querySelector(".primary")?.scrollIntoView({ block: "nearest" });
}

const drawGame = onChange((game) => {
  const hadFocus = byId("card").contains(document.activeElement);
  const winners = `${game.winners.join(" and ")} ${game.winners.length > 1 ? "tie" : "wins"}`;
  setText(byId("turn"), game.over ? (game.players.length > 1 ? winners : "Game over") : `${game.players[game.seat].name}'s turn`);
  byId("game").classList.toggle("over", game.over);
  disableBecause(byId("undo-move"), !game.can_undo && (game.over ? "A finished game stays as it was." : "There is nothing to undo yet."));
  drawTable(byId("card"), game);
  byId("past-games").hidden = !game.past.length;
  fill(byId("past-games").querySelector("ol"), game.past.map(drawPastGame));
  if (hadFocus) byId("press").focus({ preventScroll: true });
});

const follow = onChange(([isOpen]) => isOpen && bringIntoView());

onState(({ game }) => {
  byId("no-game").hidden = Boolean(game);
  byId("game").hidden = !game;
  if (game) drawGame(game);
  follow([Boolean(game) && !byId("scorecard").hidden, game?.seen, scroller.clientWidth]);
});

fill(byId("sample-hand"), [3, 3, 3, 5, 5].map((value) => drawDie({ value, colour: value === 3 ? "blue" : "white" })));
scroller.onpointerdown = scroller.ontouchmove = scroller.onwheel = () => (touchedMs = performance.now());
onTap(byId("undo-move"), () => move(state.game, { undo: true }));
onTap(byId("open-game"), () => send("mode", { mode: "scorecard" }));
