// The panel. The tracker imports it, and calls `show` for each view and after each change of consent.

import { drawFrame } from "./frame.js";
import { setPresent } from "./placement.js";
import { drawPrivacy } from "./privacy.js";
import { drawSection, watchSight } from "./sections.js";
import { fetchSuggestions } from "./suggestions.js";

let latest = 0;

/**
 * @param {string[]} trail oldest first, and ending with the current page
 * @param {string[]} shown gains the id of each section that the visitor can see
 * @param {(choice: import("../types.js").Choice) => Promise<void>} choose
 */
export const show = async (trail, shown, choose) => {
  const turn = ++latest;
  const suggestions = await fetchSuggestions(trail);
  if (turn !== latest) return;
  const filled = suggestions?.sections.filter((section) => section.items.length) ?? [];
  if (suggestions) {
    const sections = filled.map((section) => drawSection(section, suggestions.labels));
    drawFrame(suggestions.labels.title, sections);
    drawPrivacy(suggestions, choose);
    watchSight(sections, shown);
  }
  setPresent(filled.length > 0);
};
