// Asks the proxy what to suggest.

import { attempt, ifTracked } from "../tracker/storage.js";
import { ask } from "./server.js";

/** Servers in front of the proxy refuse long request lines. */
const LONGEST_QUERY = 3800;
const PATIENCE_MS = 8000;
const KEY = "footpath-privacy";

/**
 * Without an answer there are no sections, but there is still the link to the privacy choices.
 * @param {string[]} trail oldest first, and ending with the current page
 * @param {number} status
 * @returns {Promise<import("../types.js").Suggestions>}
 */
export const fetchSuggestions = async (trail, status) => {
  const [url, ...earlier] = trail.map(encodeURIComponent).reverse();
  let seen = "";
  for (const page of earlier) {
    if (url.length + page.length + seen.length < LONGEST_QUERY) seen = `&seen=${page}${seen}`;
  }
  // A section that the page has a place for is sent whatever the settings say.
  const slots = [...document.querySelectorAll("[data-footpath-slot]")].map((slot) =>
    slot.getAttribute("data-footpath-slot"),
  );
  // Even an empty `seen` says that this tab knows its own trail.
  const query = `url=${url}&status=${status}&lang=${encodeURIComponent(document.documentElement.lang)}&slots=${encodeURIComponent(`${slots}`)}${seen || "&seen="}`;
  const answer = await ask(`suggest?${query}`, {
    signal: AbortSignal.timeout(PATIENCE_MS),
  })
    .then((response) => response.ok && response.json())
    .catch(() => {});
  if (answer) ifTracked(() => (sessionStorage[KEY] = answer.labels.privacy));
  const privacy = attempt(() => sessionStorage[KEY]) ?? "Privacy choices";
  return answer || { sections: [], visitor: "anonymous", labels: { privacy }, panel: "on" };
};
