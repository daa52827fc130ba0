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
/** The first list on each page of this visit, so that it can stay as it was after a reload or Back. */
const LISTS = "footpath-list";

let latest = 0;
/** @type {Promise<typeof import("../marks/main.js")> | undefined} */
let marker;

/**
 * @param {string[]} trail oldest first, and ending with the current page
 * @param {import("../types.js").Totals} totals gains the sections and the items that come into sight
 * @param {number} status the page's HTTP status
 * @param {(height: () => number) => void} excludeHeight tells the tracker how much of the page is ours
 */
export const show = async (trail, totals, status, excludeHeight) => {
  excludeHeight(addedHeight);
  const turn = ++latest;
  const answer = await fetchSuggestions(trail, status);
  if (turn !== latest) return;
  resetVisibility(totals);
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
    answer.guest &&
      loadScript("guest").then((/** @type {typeof import("../guest/main.js")} */ script) =>
        script.addExtras(sections, answer, trail, totals, show),
      ),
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
  const page = /** @type {string} */ (trail.at(-1));
  const lists = attempt(() => JSON.parse(sessionStorage[LISTS])) ?? {};
  const parameters = { status, lang: document.documentElement.lang, slots, earlier: lists[page] ?? "" };
  const query = new URLSearchParams(/** @type {any} */ (parameters));
  const answer = await ask(`suggest?${trailQuery(trail, query)}`, { signal: AbortSignal.timeout(TIMEOUT_MS) })
    .then((response) => response.ok && response.json())
    .catch(() => {});
  ifTracked(() => {
    sessionStorage[KEY] = answer.labels.privacy;
    // A trail of one page begins a visit, and the lists of the last one go.
    const ids = answer.sections[0]?.items.map((/** @type {{ id: string }} */ item) => item.id);
    sessionStorage[LISTS] = JSON.stringify({ ...(trail[1] && lists), [page]: ids });
  });
  return (
    answer || {
      sections: [],
      labels: { privacy: attempt(() => sessionStorage[KEY]) ?? "Privacy choices" },
      panel: "on",
    }
  );
};
