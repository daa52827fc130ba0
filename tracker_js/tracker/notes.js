// A note hands a click over to the page that it opens. Notes are in localStorage, which alone reaches a new tab,
// and each has its own key, so that tabs that open together do not overwrite each other's.

import { attempt } from "./page.js";

const PREFIX = "footpath:";
const LIFE_MS = 30_000;

/** @typedef {[time: number, from: string, link: string | undefined, section: string | undefined, trail: string[]]} Note */

/**
 * @param {string} to
 * @param {Note} note
 */
export const leaveNote = (to, note) => localStorage.setItem(PREFIX + to, JSON.stringify(note));

/**
 * Removes and returns the note for an address, and removes those that have expired.
 * @param {string} [to]
 * @param {string} [redirectedFrom] after a redirect no note names `to`, so the newest from this page will do
 */
export const takeNote = (to, redirectedFrom) =>
  attempt(() => {
    /** @type {Note | undefined} */
    let found;
    let foundKey = "";
    for (const key of Object.keys(localStorage)) {
      if (!key.startsWith(PREFIX)) continue;
      /** @type {Note} */
      const note = JSON.parse(localStorage[key]);
      if (Date.now() - note[0] > LIFE_MS) localStorage.removeItem(key);
      else if (
        key === PREFIX + to ||
        (foundKey !== PREFIX + to && note[1] === redirectedFrom && !(found && found[0] > note[0]))
      ) {
        found = note;
        foundKey = key;
      }
    }
    if (found) localStorage.removeItem(foundKey);
    return found;
  });
