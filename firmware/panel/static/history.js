// Past rolls, with their dice and days drawn.

import { Unreachable, ask, pause, poll, saveAs } from "./api.js";
import { drawStrip, moment } from "./dates.js";
import { state } from "./device.js";
import { drawDie } from "./dice.js";
import { byId, capitalised, fill, make, setText } from "./dom.js";
import { drawFairness } from "./fairness.js";
import { disableBecause, onTap } from "./taps.js";

const CSV_WITHIN_MS = 300000;
// For each page that was turned, the number of its last roll. New rolls then move nothing on an older page.
const turned = [];
let lastOnPage = null;
let drawn = null;

function drawRoll(roll) {
  const gone = roll.withdrawn ? "Taken back" : roll.replaced ? "Replaced" : null;
  const tags = [gone, roll.told && "Told", { typed: "Typed", photo: "Photo" }[roll.origin], roll.mode !== "days" && capitalised(roll.mode)];
  const dice = roll.dice.length && make("span", { class: "dice small" }, roll.dice.map(drawDie));
  const time = make("time", { class: "hint", datetime: roll.time }, moment(roll.time));
  const chips = tags.map((tag) => tag && make("span", { class: "chip" }, tag));
  const row = (...parts) => make("div", { class: "about" }, ...parts);
  const rows = roll.days.length
    ? [row(dice, time, chips), drawStrip(roll.strip)]
    : [row(time, chips), row(dice, capitalised(roll.result))];
  return make("li", { class: gone ? "gone" : null }, rows);
}

// It keeps asking until it has the history as it stands, and meanwhile leaves the old one on the page.
async function loadHistory() {
  const wanted = `${state.run} ${state.changes} ${turned}`;
  if (byId("weeks").hidden || drawn === wanted) return;
  try {
    const [page, query] = [turned.length + 1, turned.length ? `?before=${turned.at(-1)}` : ""];
    const { rolls, fairness, has_older: hasOlder, set_aside: aside } = (await ask(`/api/history${query}`, {}, 15000)).body;
    if (page > 1 && !rolls.length) return turned.pop(); // The history has been replaced.
    lastOnPage = rolls.at(-1)?.id;
    byId("roll-pages").hidden = page === 1 && !hasOlder;
    setText(byId("rolls-page"), byId("roll-pages").hidden ? "" : `Page ${page}`);
    disableBecause(byId("newer-rolls"), page === 1 && "These are the latest rolls.");
    disableBecause(byId("older-rolls"), !hasOlder && "There are no older rolls.");
    fill(byId("rolls"), rolls.length ? rolls.map(drawRoll) : make("li", { class: "hint" }, aside.length ? "No rolls since then." : "No rolls yet."));
    setText(byId("set-aside"), aside.length ? `An earlier history was damaged. It is kept on the device as ${aside.join(" and ")}.` : "");
    drawFairness(fairness);
    setText(byId("history-error"), "");
    drawn = wanted;
  } catch (error) {
    setText(byId("history-error"), error instanceof Unreachable ? "These may be out of date. Trying again…" : error.message);
    await pause(1000);
  }
}

onTap(byId("newer-rolls"), () => turned.pop());
onTap(byId("older-rolls"), () => lastOnPage && lastOnPage !== turned.at(-1) && turned.push(lastOnPage));
onTap(byId("download-rolls"), () => saveAs("bluesday.csv", "/api/history.csv", CSV_WITHIN_MS));
poll(async () => state && loadHistory(), 100);
