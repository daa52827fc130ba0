// Days and times. A day is a Date at local midnight.

import { localeOf } from "../panel/text.js";

/**
 * @typedef {{ url: string, title: string, reason: string, id: string, start: string, end: string | null,
 *   place: string | null, highlighted: boolean }} Listing
 */

const pageLocale = () => localeOf(document.documentElement.lang);

/**
 * Dates in the Gregorian calendar, which is the one that the grid draws.
 * @param {Intl.DateTimeFormatOptions} options
 */
export const format = (options) => new Intl.DateTimeFormat(pageLocale(), { calendar: "gregory", ...options });

/** Sunday is 0. */
export const firstWeekday = () => {
  /** @type {Intl.Locale & { getWeekInfo?(): { firstDay: number }, weekInfo?: { firstDay: number } }} */
  const locale = new Intl.Locale(pageLocale());
  return ((locale.getWeekInfo?.() ?? locale.weekInfo)?.firstDay ?? 1) % 7;
};

/**
 * A floating time stays as the page wrote it; one with an offset moves to the visitor's zone.
 * @param {string} iso
 */
export const moment = (iso) => new Date(iso.includes("T") ? iso : `${iso}T00:00`);

/** @param {Date} day */
export const addDays = (day, days = 0) => new Date(day.getFullYear(), day.getMonth(), day.getDate() + days);

/** @param {Date} day */
export const monthOf = (day, months = 0) => new Date(day.getFullYear(), day.getMonth() + months, 1);

/**
 * Whether the event is on at any time from the day `first` until the day `after` begins.
 * @param {Listing} event
 * @param {Date} first
 */
export const isOn = (event, first, after = addDays(first, 1)) => moment(event.start) < after && lastDay(event) >= first;

/**
 * An evening that ends in the small hours belongs to the day before.
 * @param {Listing} event
 */
export const lastDay = ({ start, end }) => {
  const last = moment(end ?? start);
  const day = addDays(last, end?.includes("T") && last.getHours() < 6 ? -1 : 0);
  return new Date(Math.max(+day, +addDays(moment(start))));
};

/** @param {Listing} event */
export const whenText = (event) => {
  const start = moment(event.start);
  const timed = event.start.includes("T");
  const days = format({ weekday: "short", day: "numeric", month: "short" });
  if (lastDay(event) > start) return days.formatRange(start, lastDay(event));
  if (!timed) return days.format(start);
  const clock = format({ hour: "numeric", minute: "2-digit" });
  const zone = format({ timeZoneName: "short" })
    .formatToParts(start)
    .find((part) => part.type === "timeZoneName")?.value;
  const end = event.end?.includes("T") ? `–${clock.format(moment(event.end))}` : "";
  return `${format({ weekday: "short" }).format(start)} ${clock.format(start)}${end}${event.start.length > 19 ? ` ${zone}` : ""}`;
};
