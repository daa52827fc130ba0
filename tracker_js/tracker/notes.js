// A note hands a click over to the page that it opens. It holds addresses as they are, so it is in localStorage, which
// outlives the tab, only if it must reach a new tab. Each has its own key, so that tabs that open together keep theirs.

import { attempt } from "./storage.js";

/** A note's key is this and the address that it is for. */
export const PREFIX = "footpath:";
const LIFE_MS = 30_000;

/** @typedef {[time: number, cause: import("../types.js").Cause, trail: string[]]} Note */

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
    for (const store of [localStorage, sessionStorage]) {
      for (const key in store) {
        if (/^footpath:/.test(key)) {
          /** @type {Note} */
          const note = JSON.parse(store[key]);
          const rank = key === PREFIX + to ? Infinity : note[1].from === redirectedFrom ? note[0] : 0;
          if (Date.now() - note[0] > LIFE_MS) delete store[key];
          else if (rank > best) {
            found = note;
            foundKey = key;
            best = rank;
          }
        }
      }
    }
    for (const store of [localStorage, sessionStorage]) delete store[foundKey];
    return found;
  });
