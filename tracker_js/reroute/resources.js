// Modules and fonts, which a browser refuses to load from another origin. The proxy maps those that tags name.

import { reroutedIn } from "./addresses.js";

const rerouteImportMaps = () => {
  for (const map of document.querySelectorAll("script[type=importmap]")) {
    const text = /** @type {Text | null} */ (map.firstChild);
    if (text && reroutedIn(text.data) !== text.data) text.data = reroutedIn(text.data);
  }
};

/**
 * Changes the parsed rules, and not the text of a `<style>`.
 * @param {CSSStyleSheet | CSSGroupingRule} group
 */
const rerouteFonts = (group) => {
  try {
    [...group.cssRules].forEach((rule, place) => {
      if (rule instanceof CSSImportRule && rule.styleSheet) rerouteFonts(rule.styleSheet);
      else if (rule instanceof CSSConditionRule) rerouteFonts(rule);
      else if (rule instanceof CSSFontFaceRule && reroutedIn(rule.cssText) !== rule.cssText) {
        group.insertRule(reroutedIn(rule.cssText), place);
        group.deleteRule(place + 1);
      }
    });
  } catch {} // another site's sheet cannot be read
};

export const rerouteResources = () => {
  // The parser tells observers of a script's text before it runs the script.
  const parsing = new MutationObserver(rerouteImportMaps);
  if (document.readyState === "loading") parsing.observe(document, { childList: true, subtree: true });
  for (const type of ["DOMContentLoaded", "load"]) {
    addEventListener(type, () => {
      parsing.disconnect();
      for (const sheet of document.styleSheets) rerouteFonts(sheet);
    });
  }
};
