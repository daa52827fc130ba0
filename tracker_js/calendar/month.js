// The grid of one month, with the keys of the date picker in the WAI-ARIA Authoring Practices.

import { element } from "../panel/elements.js";
import { addDays, firstWeekday, format, isOn, monthOf } from "./days.js";

/**
 * @param {Date} cursor the day that Tab reaches
 * @param {Date | null} chosen
 * @param {import("./days.js").Listing[]} events
 * @param {import("../types.js").Labels} labels
 */
export const drawMonth = (cursor, chosen, events, labels) => {
  const [long, number] = [format({ dateStyle: "full" }), format({ day: "numeric" })];
  const [first, after, today] = [monthOf(cursor), monthOf(cursor, 1), addDays(new Date())];
  const inMonth = events.filter((event) => isOn(event, first, after));
  const start = addDays(first, -column(first));
  const week = (/** @type {Date} */ from) => Array.from({ length: 7 }, (_, days) => addDays(from, days));

  /** @param {Date} day */
  const cell = (day) => {
    if (day < first || day >= after) return element("td");
    const on = day < today ? [] : inMonth.filter((event) => isOn(event, day));
    const count = on.length;
    const digits = number.formatToParts(day).find((part) => part.type === "day")?.value ?? "";
    const made = element(
      "td",
      {
        "data-day": `${day.getDate()}`,
        class: count ? "busy" : day < today ? "past" : "",
        tabindex: +day === +cursor ? "0" : "-1",
        "aria-selected": `${+day === +(chosen ?? 0)}`,
        "aria-label": long.format(day) + (count ? `, ${labels.calendar_count.replace("{count}", `${count}`)}` : ""),
      },
      element("span", {}, digits),
    );
    if (on.some((event) => event.highlighted)) made.classList.add("highlighted");
    if (+day === +today) made.setAttribute("aria-current", "date");
    return made;
  };

  const [narrow, wide] = [format({ weekday: "narrow" }), format({ weekday: "long" })];
  const names = week(start).map((day) => element("th", { scope: "col", abbr: wide.format(day) }, narrow.format(day)));
  const rows = [];
  for (let day = start; day < after; day = addDays(day, 7)) rows.push(element("tr", {}, ...week(day).map(cell)));
  return [element("thead", {}, element("tr", {}, ...names)), element("tbody", {}, ...rows)];
};

/** @param {Date} day */
const column = (day) => (day.getDay() - firstWeekday() + 7) % 7;

/**
 * The same day of another month, or that month's last.
 * @param {Date} day
 * @param {number} months
 */
export const addMonths = (day, months) =>
  new Date(Math.min(+addDays(monthOf(day, months), day.getDate() - 1), +addDays(monthOf(day, months + 1), -1)));

/**
 * Where a key moves to, if it moves.
 * @param {string} key
 * @param {Date} day
 * @param {boolean} rightToLeft
 */
export const moved = (key, day, rightToLeft) => {
  if (key === "PageUp" || key === "PageDown") return addMonths(day, key === "PageUp" ? -1 : 1);
  const right = rightToLeft ? -1 : 1;
  /** @type {Record<string, number | undefined>} */
  const steps = {
    ArrowLeft: -right,
    ArrowRight: right,
    ArrowUp: -7,
    ArrowDown: 7,
    Home: -column(day),
    End: 6 - column(day),
  };
  return steps[key] === undefined ? undefined : addDays(day, steps[key]);
};
