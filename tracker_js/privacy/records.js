// Requests for the visitor's stored data, and for saving their choice.

import { send } from "../remote/choice.js";
import { announce } from "../tracker/consent.js";
import { followAnswer } from "../tracker/storage.js";

/** @typedef {{ visitor: import("../types.js").Visitor, has_data: boolean, locked: boolean, cookies?: boolean, keeps_key?: boolean }} ConsentState */
/** @typedef {{ count: number, latest: { url: string, time: number }[] }} Summary each view also has its details */

/**
 * Rejects with the status of a refusal.
 * @param {string} path
 * @param {RequestInit} [options]
 */
export const request = async (path, options = {}) => {
  const answer = await send(path, options);
  if (!answer.ok) throw answer.status;
  if (options.method === "POST") followAnswer(answer);
  return answer;
};

/** @type {(path: string, options?: RequestInit) => Promise<any>} */
export const fetchJson = async (path, options) => (await request(path, options)).json();

/**
 * @param {import("../types.js").Choice} choice
 * @param {boolean} keep_key
 */
export const saveChoice = async (choice, keep_key) =>
  announce(await request("consent", { method: "POST", body: JSON.stringify({ choice, keep_key }), keepalive: true }));

/**
 * @param {number} timeoutMs
 * @returns {Promise<Summary>}
 */
export const fetchSummary = async (timeoutMs) => fetchJson("me", { signal: AbortSignal.timeout(timeoutMs) });
