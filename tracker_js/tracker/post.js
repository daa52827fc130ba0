// Sending to Footpath.

import { options } from "./page.js";
import { followAnswer, isOff } from "./storage.js";

/**
 * The proxy's own tag may name the public address where the visitor came by another, so its `src` does not count.
 * That tag has the first of these attributes alone. Forward mode's has both, and one that a site wrote has neither.
 */
export const endpoint =
  options.footpath !== options.remote
    ? `${location.origin}/_footpath/`
    : /** @type {HTMLScriptElement} */ (document.currentScript).src.split("tracker.js")[0];

const remote = endpoint !== `${location.origin}/_footpath/` && import(`${endpoint}remote.js`);

/**
 * @param {string} path
 * @param {unknown} body
 */
export const post = async (path, body) => {
  const send = remote ? (await remote).send : fetch;
  const wasOff = isOff();
  // Unlike a beacon, this has an answer, and names its true origin under any referrer policy.
  const answer = await send(endpoint + path, { method: "POST", body: JSON.stringify(body), keepalive: true });
  if (!answer.ok) throw Error(path);
  // A choice that was made meanwhile is newer than this answer.
  if (wasOff === isOff()) followAnswer(answer);
  return answer;
};
