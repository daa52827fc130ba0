// What is held about the visitor, and the choice.

import { send } from "../remote/choice.js";
import { announce } from "../tracker/consent.js";
import { followAnswer } from "../tracker/storage.js";

/** @typedef {{ visitor: import("../types.js").Visitor, has_data: boolean, locked: boolean, cookies?: boolean }} Standing */
/** @typedef {{ count: number, latest: { url: string, time: number }[] }} Summary each view also has its details */

/**
 * Rejects with the status of a refusal.
 * @param {string} path
 * @param {RequestInit} options
 */
const answerTo = async (path, options) => {
  const answer = await send(path, options);
  if (!answer.ok) throw answer.status;
  if (options.method === "POST") followAnswer(answer);
  return answer;
};

/** @type {(path: string, options: RequestInit) => Promise<any>} */
const ask = async (path, options) => (await answerTo(path, options)).json();

/**
 * @param {import("../types.js").Choice} choice
 * @param {boolean} keep_key
 */
export const saveChoice = async (choice, keep_key) =>
  announce(await answerTo("consent", { method: "POST", body: JSON.stringify({ choice, keep_key }), keepalive: true }));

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
