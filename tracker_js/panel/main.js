// The panel. The tracker imports it, and calls `show` for each view and after each change of consent.

import { attempt, ifTracked } from "../tracker/storage.js";
import { loadFrames, loadScript } from "./frames.js";
import { addedHeight, placeSections } from "./placement.js";
import { drawSection, prepare, resetVisibility } from "./sections.js";
import { isPrivate } from "./sensitive.js";
import { ask, endpoint, trailQuery } from "./server.js";
import { chosenTab } from "./tabs.js";

const TIMEOUT_MS = 8000;
const KEY = "footpath-privacy";

let latest = 0;
/** @type {Promise<typeof import("../marks/main.js")> | undefined} */
let marker;

/**
 * @param {string[]} trail oldest first, and ending with the current page
 * @param {string[]} shown gains the id of each section that the visitor can see
 * @param {number} status the page's HTTP status
 * @param {(height: () => number) => void} excludeHeight tells the tracker how much of the page is ours
 */
export const show = async (trail, shown, status, excludeHeight) => {
  excludeHeight(addedHeight);
  const turn = ++latest;
  const answer = await fetchSuggestions(trail, status);
  if (turn !== latest) return;
  resetVisibility(shown);
  const { labels, language } = answer;
  const marks = answer.marks && !isPrivate(answer) ? answer.marks : [];
  if (marks.length) marker ??= import(`${endpoint}marks.js`);
  marker?.then((script) => script.mark(marks)).catch(() => {});
  const sections = answer.sections.map((section) => drawSection({ section, labels, language, trail }));
  const hasExtras = answer.sections.some(({ items }) =>
    items.some((item) => item.picture || item.price || item.date || item.version),
  );
  const [frames] = await Promise.all([
    answer.panel === "off" ? undefined : loadFrames(answer.panel === "floating"),
    // If this script fails, the plain lists stay.
    hasExtras &&
      loadScript("cards")
        .then((/** @type {typeof import("../cards/main.js")} */ script) => script.addExtras(sections, answer))
        .catch(() => {}),
    // A map or a calendar that grew after it was placed would push the page about.
    answer.panel === "on" && prepare(sections[chosenTab(sections, answer)]),
  ]);
  if (turn === latest) placeSections(sections, answer, frames);
};

/**
 * Without an answer there are no sections, but there is still the link to the privacy choices.
 * @param {string[]} trail oldest first, and ending with the current page
 * @param {number} status
 * @returns {Promise<import("../types.js").Suggestions>}
 */
const fetchSuggestions = async (trail, status) => {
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
