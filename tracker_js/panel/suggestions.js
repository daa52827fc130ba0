// Asks the proxy what to suggest.

import { attempt, ifTracked } from "../tracker/storage.js";
import { ask, trailQuery } from "./server.js";

const TIMEOUT_MS = 8000;
const KEY = "footpath-privacy";

/**
 * Without an answer there are no sections, but there is still the link to the privacy choices.
 * @param {string[]} trail oldest first, and ending with the current page
 * @param {number} status
 * @returns {Promise<import("../types.js").Suggestions>}
 */
export const fetchSuggestions = async (trail, status) => {
  // A section that the page has a place for is sent whatever the settings say.
  const slots = [...document.querySelectorAll("[data-footpath-slot]")].map((slot) =>
    slot.getAttribute("data-footpath-slot"),
  );
  const query = `status=${status}&lang=${encodeURIComponent(document.documentElement.lang)}&slots=${encodeURIComponent(`${slots}`)}`;
  const answer = await ask(`suggest?${trailQuery(trail, query)}`, { signal: AbortSignal.timeout(TIMEOUT_MS) })
    .then((response) => response.ok && response.json())
    .catch(() => {});
  if (answer) ifTracked(() => (sessionStorage[KEY] = answer.labels.privacy));
  const privacy = attempt(() => sessionStorage[KEY]) ?? "Privacy choices";
  return answer || { sections: [], labels: { privacy }, panel: "on" };
};
