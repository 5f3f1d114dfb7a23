// The fairness charts.

import { byId, fill, make } from "./dom.js";

const percent = (share, decimals = 1) => `${(100 * share).toFixed(decimals)}%`;

// Whole percents, until the interval is too narrow for them.
function inWords([low, high]) {
  const decimals = high - low < 0.05 ? 1 : 0;
  return `${(100 * low).toFixed(decimals)}–${percent(high, decimals)}`;
}

// Each row has a name, a count, and for a die's face the interval of its share. A dashed line marks the fair share.
function chart(title, rows, total, fair, flagged = false) {
  const shareOf = (count) => (total ? count / total : 0);
  const widest = Math.max(fair, ...rows.map(({ count, interval }) => interval?.[1] ?? shareOf(count)));
  const spoken = ({ name, count, interval }) => `${name}, ${count} times${interval ? `, ${inWords(interval)}` : ""}`;
  const cells = ({ name, count, interval }) => {
    const bar = make("div", { class: "bar" }, interval && make("div", { class: "interval" }));
    const shares = { share: shareOf(count), fair, low: interval?.[0] ?? 0, high: interval?.[1] ?? 0 };
    for (const [key, share] of Object.entries(shares)) bar.style.setProperty(`--${key}`, percent(share / widest));
    const figures = [String(count), interval ? inWords(interval) : percent(shareOf(count), 0)];
    return [make("strong", {}, name), bar, ...figures.map((text) => make("span", {}, text))];
  };
  const label = `${title}: ${rows.map(spoken).join("; ")}`;
  return make(
    "div",
    { class: flagged ? "chart flagged" : "chart" },
    make("h3", {}, flagged ? `${title} looks uneven` : title),
    make("div", { class: "bars", role: "img", "aria-label": label }, rows.flatMap(cells)),
  );
}

export function drawFairness({ rolls, dice, days, start_overs: startOvers, refusals, verdict }) {
  const faces = (die) => die.counts.map((count, i) => ({ name: String(i + 1), count, interval: die.intervals[i] }));
  const chosen = Object.entries(days).map(([name, count]) => ({ name, count }));
  const key = "The dashed lines show fair dice. The line across each face's bar is its 95% interval: its true share is very likely in that range.";
  const rates = `Start-overs: ${percent(startOvers / rolls)} (fair: 2.8%). Refused: ${percent(refusals / (rolls + refusals))} of attempts.`;
  fill(
    byId("fairness"),
    make("p", {}, verdict),
    rolls && dice.map((die) => chart(`The ${die.colour} die`, faces(die), rolls, 1 / 6, die.flagged)),
    rolls && chart("Days chosen", chosen, rolls - startOvers, 3 / 7),
    rolls && make("p", { class: "hint" }, `${key} ${rates}`),
  );
}
