// The calendar: a month, and under it the events of that month or of one chosen day.

import { element, icon } from "../panel/elements.js";
import icons from "../panel/icons.css";
import { ask } from "../panel/server.js";
import { sharedReason } from "../panel/text.js";
import { drawEvent, drawSubscription } from "./agenda.js";
import styles from "./calendar.css";
import { addDays, format, isOn, lastDay, moment, monthOf } from "./days.js";
import { recall, remember } from "./memory.js";
import { addMonths, drawMonth, moved } from "./month.js";

export const css = icons + styles;

/**
 * The browser's address may have more in its query than the page's own, such as a campaign.
 * @param {string} path
 */
const isThisPage = (path) => {
  const [page, here] = [new URL(location.origin + path), new URL(location.href)];
  const folder = (/** @type {URL} */ url) => url.pathname.replace(/\/(index\.html?)?$/, "").toLowerCase();
  return (
    folder(page) === folder(here) &&
    [...page.searchParams].every(([name, value]) => here.searchParams.get(name) === value) &&
    (!page.hash.startsWith("#/") || page.hash === here.hash)
  );
};

/**
 * @param {HTMLElement} body
 * @param {import("../types.js").SectionContext} context
 */
export const draw = async (body, { section, labels, trail }) => {
  const response = await ask(`calendar?lang=${encodeURIComponent(document.documentElement.lang)}`);
  /** @type {{ events: import("./days.js").Listing[], subscription: string | null }} */
  const { events, subscription } = await response.json();
  if (!events.length) return;
  // A time with an offset has its place in the visitor's zone, which the server does not know.
  events.sort((one, other) => +moment(one.start) - +moment(other.start));

  const today = addDays(new Date());
  const starts = events.map((event) => +addDays(moment(event.start)));
  const earliest = new Date(Math.min(+today, ...events.map((event) => +lastDay(event))));
  const [from, until] = [monthOf(earliest), monthOf(new Date(Math.max(+today, ...events.map(lastDay).map(Number))), 1)];
  // On an event's own page, it opens at that event.
  const own = starts.filter((_, at) => isThisPage(events[at].url));
  let cursor = new Date(Math.max(+earliest, Math.min(...(own.length ? own : starts))));
  /** @type {Date | null} */
  let chosen = null;
  const page = `${trail.at(-1)}`;
  const left = recall(page);
  if (left && left.cursor >= from && left.cursor < until) ({ cursor, chosen } = left);

  const title = element("p", { "aria-live": "polite" });
  const grid = element("table", { role: "grid" });
  const status = element("p", { role: "status" });
  const reason = element("p");
  const list = element("ul");
  const [back, forward] = [
    [labels.calendar_previous, "m15 6-6 6 6 6"],
    [labels.calendar_next, "m9 6 6 6-6 6"],
  ].map(([label, outline]) =>
    element("button", { type: "button", class: "round turn", "aria-label": label }, icon("", outline)),
  );

  const render = () => {
    const month = format({ month: "long", year: "numeric" }).format(cursor);
    if (title.textContent !== month) title.textContent = month;
    grid.setAttribute("aria-label", month);
    grid.replaceChildren(...drawMonth(cursor, chosen, events, labels));
    // Not `disabled`, which would drop the focus on reaching the last month.
    back.setAttribute("aria-disabled", `${monthOf(cursor) <= from}`);
    forward.setAttribute("aria-disabled", `${monthOf(cursor, 1) >= until}`);
    const listed = events.filter((event) =>
      chosen ? isOn(event, chosen) : isOn(event, monthOf(cursor), monthOf(cursor, 1)),
    );
    const shared = sharedReason(listed);
    reason.textContent = shared;
    list.replaceChildren(
      ...listed.map((event) => drawEvent(shared ? { ...event, reason: "" } : event, section.id, labels)),
    );
    const day = chosen ? format({ weekday: "long", day: "numeric", month: "long" }).format(chosen) : "";
    status.textContent = listed.length ? day : labels.calendar_none.replace("{date}", day || month);
  };

  /** @param {Date} day */
  const moveTo = (day) => {
    if (day < from || day >= until) return;
    if (+monthOf(day) !== +monthOf(cursor)) chosen = null;
    cursor = day;
    remember(page, cursor, chosen);
    render();
  };

  const focus = () => /** @type {HTMLElement} */ (grid.querySelector('[tabindex="0"]')).focus();

  /** Choosing the chosen day again returns to the whole month. @param {Date} day */
  const choose = (day) => {
    chosen = +day === +(chosen ?? 0) ? null : day;
    moveTo(day);
    // In a short panel the list is below the fold.
    if (chosen) (list.firstElementChild ?? status).scrollIntoView({ block: "nearest" });
    focus();
  };

  back.onclick = () => moveTo(addMonths(cursor, -1));
  forward.onclick = () => moveTo(addMonths(cursor, 1));
  grid.onclick = ({ target }) => {
    const day = /** @type {Element} */ (target).closest("td")?.dataset.day;
    if (day) choose(addDays(monthOf(cursor), +day - 1));
  };
  grid.onkeydown = (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const day = moved(event.key, cursor, getComputedStyle(grid).direction === "rtl");
    if (day) {
      moveTo(day);
      focus();
    } else if (event.key === "Enter" || event.key === " ") choose(cursor);
    else return;
    event.preventDefault();
    event.stopPropagation();
  };

  render();
  const month = element("div", { class: "month" }, element("div", { class: "turning" }, title, back, forward), grid);
  const agenda = element("div", { class: "agenda" }, status, reason, list);
  if (subscription) agenda.append(drawSubscription(subscription, labels));
  body.replaceChildren(element("div", { class: "calendar" }, month, agenda));
};
