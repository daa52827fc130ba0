// Where the visitor left the calendar on each of the tab's last pages, so that Back finds it there.

import { attempt, ifTracked } from "../tracker/storage.js";

const KEY = "footpath-day";
const MAX_PAGES = 10;

/** @type {[page: string, cursor: number, chosen: number | null][]} for a visitor whose tab may keep nothing */
let entries = [];

/** @returns {typeof entries} */
const load = () => attempt(() => JSON.parse(sessionStorage[KEY])) ?? entries;

/**
 * @param {string} page
 * @param {Date} cursor
 * @param {Date | null} chosen
 */
export const remember = (page, cursor, chosen) => {
  entries = load().filter(([other]) => other !== page);
  entries.unshift([page, +cursor, chosen && +chosen]);
  ifTracked(() => (sessionStorage[KEY] = JSON.stringify(entries.slice(0, MAX_PAGES))));
};

/** @param {string} page */
export const recall = (page) => {
  const [, cursor, chosen] = load().find(([other]) => other === page) ?? [];
  return cursor ? { cursor: new Date(cursor), chosen: chosen ? new Date(chosen) : null } : undefined;
};
