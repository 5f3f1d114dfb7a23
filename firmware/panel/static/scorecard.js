// The scorecard: every player's boxes, and the moves that only the panel can make.

import { send, showError } from "./api.js";
import { askOnClick, byId, fill, make, onChange } from "./dom.js";

const UPPER_BOXES = 6;
let sheet = null;

const move = (what, errorId = "sheet-error") => send(errorId, "move", { ...what, seen: sheet.seen });

function boxCell(player, seat, box, name) {
  if (box in player.filled) return make("td", {}, String(player.filled[box]));
  if (seat !== sheet.seat || !(box in sheet.options)) return make("td");
  const advised = box === sheet.advised;
  const label = `${name}: ${sheet.options[box]}${advised ? ", advised" : ""}`;
  const button = make("button", { class: advised ? "primary" : null, "aria-label": label }, `${sheet.options[box]}${advised ? " ★" : ""}`);
  button.onclick = () => move({ box });
  return make("td", {}, button);
}

const drawCard = onChange(() => {
  const row = (name, cell, kind = null) => make("tr", { class: kind }, make("th", { scope: "row" }, name), sheet.players.map(cell));
  const sum = (name, field) => row(name, (player) => make("td", {}, String(player[field])), field);
  const boxes = Object.entries(sheet.boxes).map(([box, name]) => row(name, (player, seat) => boxCell(player, seat, box, name)));
  const names = sheet.players.map(({ name }, seat) => make("th", { scope: "col", "aria-current": seat === sheet.seat || null }, name));
  fill(
    byId("card"),
    make("tr", {}, make("td"), names),
    boxes.slice(0, UPPER_BOXES),
    sum("Upper total", "upper_total"),
    sum("Bonus at 63", "upper_bonus"),
    boxes.slice(UPPER_BOXES),
    sum("Yahtzee bonus", "yahtzee_bonus"),
    sum("Total", "total"),
  );
  fill(byId("hand"), sheet.hand.map(dieChoice));
  byId("correct").hidden = !sheet.hand.length;
  byId("undo-move").disabled = !sheet.begun;
  showError("sheet-error", null);
});

function dieChoice(shown, die) {
  const faces = [1, 2, 3, 4, 5, 6].map((face) => make("option", { selected: face === shown ? "" : null }, String(face)));
  const choice = make("select", { "aria-label": `Die ${die + 1}` }, faces);
  choice.onchange = () => {
    move({ die, value: Number(choice.value) });
    choice.value = shown;
  };
  return choice;
}

// What someone is typing stays, until the device's own names change.
const drawNames = onChange((names) => (byId("names").value = names.join(", ")));

export function drawSheet(state) {
  sheet = state.game;
  byId("sheet").hidden = !sheet;
  if (!sheet) return;
  drawCard(sheet);
  drawNames(sheet.players.map(({ name }) => name));
  byId("hide-advice").checked = sheet.hidden;
}

export function startSheet() {
  const name = (fresh) => move({ players: byId("names").value, new: fresh }, "players-error");
  byId("undo-move").onclick = () => move({ undo: true });
  askOnClick(byId("hide-advice"), (_, hidden) => move({ hidden }));
  byId("players").onsubmit = (event) => {
    event.preventDefault();
    name(false);
  };
  byId("names").oninput = () => showError("players-error", null);
  byId("new-game").onclick = () => (!sheet.begun || sheet.seat === null || confirm("End this game, and begin a new one?")) && name(true);
}
