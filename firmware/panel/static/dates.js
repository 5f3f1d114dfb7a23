// Dates in words, and a week as a calendar strip.

import { make } from "./dom.js";

// The device's dates have no time zone. Taken as UTC throughout, they are the same on any phone.
const inWords = (options) => new Intl.DateTimeFormat(undefined, { ...options, timeZone: "UTC" });
const DAY_AND_MONTH = inWords({ day: "numeric", month: "short" });
const WHOLE_DATE = inWords({ weekday: "long", day: "numeric", month: "long" });

export const dateRange = (dates) => DAY_AND_MONTH.formatRange(new Date(dates[0]), new Date(dates.at(-1)));

export const moment = (time) =>
  new Date(time).toLocaleString([], { weekday: "short", day: "numeric", month: "short", hour: "numeric", minute: "2-digit" });

function drawDay({ day, date, number, chosen, today }) {
  const name = date ? WHOLE_DATE.format(new Date(date)) : day;
  return make(
    "li",
    { class: chosen ? "chosen" : null, "aria-current": today ? "date" : null },
    make("span", { class: "day", "aria-hidden": true }, day),
    date && make("span", { class: "date", "aria-hidden": true }, String(number)),
    make("span", { class: "unseen" }, chosen ? `${name}, chosen` : name),
  );
}

export const drawStrip = (days) => make("ol", { class: "strip" }, days.map(drawDay));
