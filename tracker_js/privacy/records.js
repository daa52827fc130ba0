// What is held about the visitor, on the server and in this tab.

import { endpoint } from "../tracker/post.js";

/** @typedef {{ visitor: import("../types.js").Visitor, has_data: boolean, locked: boolean }} Standing */
/** @typedef {{ count: number, latest: { url: string, time: number }[] }} Summary each view also has its details */

/**
 * Rejects with the status of a refusal.
 * @param {string} path
 * @param {RequestInit} options
 */
const ask = async (path, options) => {
  const answer = await fetch(endpoint + path, options);
  return answer.ok ? answer.json() : Promise.reject(answer.status);
};

/**
 * @param {number} patienceMs
 * @returns {Promise<Summary>}
 */
export const fetchSummary = async (patienceMs) => ask("me", { signal: AbortSignal.timeout(patienceMs) });

/** @returns {Promise<Standing>} */
export const fetchStanding = () => ask("visitor", {});

/** @returns {Promise<{ erased: number }>} */
export const eraseStored = () => ask("erase", { method: "POST", keepalive: true });

/** Undoes what tracker/trail.js and tracker/notes.js have kept. */
export const clearTrail = () => {
  try {
    // Emptied, not removed: a page restored by Back would otherwise fall back on the trail in its memory.
    sessionStorage.footpath = JSON.stringify([Date.now(), []]);
    for (const key of Object.keys(localStorage)) if (key.startsWith("footpath:")) delete localStorage[key];
  } catch {}
};
