// The pages of this tab's visit. An anonymous pseudonym may be shared by colleagues; a tab is not.

import { attempt, ifTracked } from "./storage.js";

const PAUSE_MS = 30 * 60_000;
const LONGEST = 100;

/** @type {string[]} oldest first, and ending with the current page */
export let trail = [];
let extended = 0;
/** @type {boolean | undefined} whether the trail here is ahead of the stored one */
let unsaved;

/**
 * @param {string} url
 * @param {string[]} [inherited] the trail of the page that opened this one
 */
export const extendTrail = (url, inherited) => {
  // Once it has been removed, the copy in memory goes too.
  if (!unsaved) attempt(() => ([extended, trail] = JSON.parse(sessionStorage.footpath || "[0,[]]")));
  if (Date.now() - extended > PAUSE_MS) trail = [];
  trail = inherited || trail;
  if (trail.at(-1) !== url) trail = [...trail, url].slice(-LONGEST);
  extended = Date.now();
  unsaved = true;
};

export const saveTrail = () => {
  unsaved = false;
  ifTracked(() => (sessionStorage.footpath = JSON.stringify([extended, trail])));
};
