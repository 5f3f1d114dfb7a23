// The fairness charts.

import { byId, fill, make } from "./dom.js";

const share = (count, total) => `${((100 * count) / total).toFixed(1)}%`;

// Bars, with a dashed line where fair dice would put them.
function chart(title, counts, fair, flagged = false) {
  const bars = Object.entries(counts);
  const most = Math.max(1, fair, ...Object.values(counts));
  const label = `${title}: ${bars.map(([name, count]) => `${name}, ${count} times`).join("; ")}`;
  const column = ([name, count]) => {
    const bar = make("div", { class: "bar" });
    bar.style.setProperty("--height", share(count, most));
    bar.style.setProperty("--fair", share(fair, most));
    return make("div", {}, make("span", {}, String(count)), bar, make("strong", {}, name));
  };
  return make(
    "div",
    { class: flagged ? "chart flagged" : "chart" },
    make("h3", {}, flagged ? `${title} looks uneven` : title),
    make("div", { class: "bars", role: "img", "aria-label": label }, bars.map(column)),
  );
}

export function drawFairness({ rolls, dice, days, start_overs: startOvers, refusals, verdict }) {
  const faces = (counts) => Object.fromEntries(counts.map((count, i) => [i + 1, count]));
  const rates = `Dashed lines show fair dice. Start-overs: ${share(startOvers, rolls)} (fair: 2.8%). Refused: ${share(refusals, rolls + refusals)} of attempts.`;
  fill(
    byId("fairness"),
    make("p", {}, verdict),
    rolls && dice.map((die) => chart(`The ${die.colour} die`, faces(die.counts), rolls / 6, die.flagged)),
    rolls && chart("Days chosen", days, ((rolls - startOvers) * 3) / 7),
    rolls && make("p", { class: "hint" }, rates),
  );
}
