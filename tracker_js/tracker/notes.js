// A note hands a click over to the page that it opens. Notes are in localStorage, which alone reaches a new tab,
// and each has its own key, so that tabs that open together do not overwrite each other's.

import { attempt } from "./page.js";

const PREFIX = "footpath:";
const LIFE_MS = 30_000;

/** @typedef {[time: number, cause: import("../types.js").Cause, trail: string[]]} Note */

/**
 * @param {string} to
 * @param {Note} note
 */
export const leaveNote = (to, note) => {
  localStorage[PREFIX + to] = JSON.stringify(note);
};

/**
 * Removes and returns the note for an address, and removes those that have expired.
 * @param {string} [to]
 * @param {unknown} [redirectedFrom] after a redirect no note names `to`, so the newest from this page will do
 */
export const takeNote = (to, redirectedFrom) =>
  attempt(() => {
    /** @type {Note | undefined} */
    let found;
    let foundKey = PREFIX;
    let best = 0;
    for (const key in localStorage) {
      if (!key.startsWith(PREFIX)) continue;
      /** @type {Note} */
      const note = JSON.parse(localStorage[key]);
      const rank = key === PREFIX + to ? Infinity : note[1].from === redirectedFrom ? note[0] : 0;
      if (Date.now() - note[0] > LIFE_MS) delete localStorage[key];
      else if (rank > best) {
        best = rank;
        found = note;
        foundKey = key;
      }
    }
    delete localStorage[foundKey];
    return found;
  });
