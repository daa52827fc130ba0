// What is held about the visitor, on the server and in this tab.

/** @typedef {{ count: number, latest: { url: string, time: number }[] }} Summary */

export const endpoint = `${location.origin}/_footpath/`;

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

/** @returns {Promise<{ erased: number }>} */
export const eraseStored = () => ask("erase", { method: "POST", keepalive: true });

/**
 * Undoes what tracker/trail.js and tracker/notes.js have kept.
 * @param {string[]} trail
 */
export const clearTrail = (trail) => {
  trail.splice(0, trail.length - 1);
  try {
    // Emptied, not removed: a page restored by Back would otherwise fall back on the trail in its memory.
    sessionStorage.footpath = JSON.stringify([Date.now(), []]);
    for (const key of Object.keys(localStorage)) if (key.startsWith("footpath:")) delete localStorage[key];
  } catch {}
};
