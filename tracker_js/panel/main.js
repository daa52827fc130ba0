// The panel. The tracker imports it, and calls `show` for each view and after each change of consent.

import { placeSections } from "./placement.js";
import { drawPrivacy } from "./privacy.js";
import { drawSection } from "./sections.js";
import { resetSight } from "./sight.js";
import { fetchSuggestions } from "./suggestions.js";

let latest = 0;
/** @type {Promise<typeof import("../marks/main.js")> | undefined} */
let marker;

/**
 * @param {string[]} trail oldest first, and ending with the current page
 * @param {string[]} shown gains the id of each section that the visitor can see
 * @param {(choice: import("../types.js").Choice) => Promise<void>} choose
 */
export const show = async (trail, shown, choose) => {
  const turn = ++latest;
  const suggestions = await fetchSuggestions(trail);
  if (turn !== latest) return;
  resetSight(shown);
  const marks = suggestions?.marks ?? [];
  if (marks.length) marker ??= import(`${location.origin}/_footpath/marks.js`);
  marker?.then((script) => script.mark(marks)).catch(() => {});
  if (!suggestions) return placeSections([], suggestions);
  const { labels, visitor } = suggestions;
  const filled = suggestions.sections.filter((section) => section.items.length);
  drawPrivacy(suggestions, trail, choose);
  placeSections(
    filled.map((section) => drawSection({ section, labels, trail, visitor })),
    suggestions,
  );
};
