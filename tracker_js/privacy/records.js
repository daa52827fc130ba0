// What is held about the visitor, on the server and in this tab.

import { send } from "../remote/choice.js";
import { announce } from "../tracker/consent.js";

/** @typedef {{ visitor: import("../types.js").Visitor, has_data: boolean, locked: boolean, cookies?: boolean }} Standing */
/** @typedef {{ count: number, latest: { url: string, time: number }[] }} Summary each view also has its details */

/**
 * Rejects with the status of a refusal.
 * @param {string} path
 * @param {RequestInit} options
 */
const answerTo = async (path, options) => {
  const answer = await send(path, options);
  return answer.ok ? answer : Promise.reject(answer.status);
};

/** @type {(path: string, options: RequestInit) => Promise<any>} */
const ask = async (path, options) => (await answerTo(path, options)).json();

/** @param {import("../types.js").Choice} choice */
export const saveChoice = async (choice) =>
  announce(await answerTo("consent", { method: "POST", body: JSON.stringify({ choice }), keepalive: true }));

/** As a link, the download would not say which site's page asks. */
export const fetchDownload = async () => URL.createObjectURL(await (await answerTo("me.jsonl", {})).blob());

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
