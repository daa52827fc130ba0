// The language, direction and reasons of the text that is drawn.

const RIGHT_TO_LEFT_LANGUAGE = /^(ar|ckb|dv|fa|he|iw|ps|sd|ug|ur|yi)\b|-(arab|hebr)\b/i;
/** The blocks from Hebrew to Arabic's last extension. */
const RIGHT_TO_LEFT_LETTER = /[\u0590-\u08ff]/;

/**
 * `dir="auto"` will not do: an Arabic title may begin with a product's Latin name.
 * @param {import("../types.js").Item} item
 */
export const cardDirection = ({ language, title }) =>
  (language ? RIGHT_TO_LEFT_LANGUAGE.test(language) : RIGHT_TO_LEFT_LETTER.test(title)) ? "rtl" : "ltr";

/**
 * A line may be untranslated, so it runs as its card does only if it has such letters.
 * @param {string} text
 * @param {string} card
 */
export const directionOf = (text, card) => (card === "rtl" && RIGHT_TO_LEFT_LETTER.test(text) ? card : "auto");

/**
 * A language's locale, in the visitor's own variety of it where the tag names none. A bad tag gives the visitor's.
 * @param {string} language
 */
export const localeOf = (language) => {
  try {
    const page = new Intl.Locale(language.replace("_", "-"));
    const own = navigator.languages.find((tag) => tag.startsWith(`${page.language}-`));
    return page.region || page.script || !own ? page.baseName : own;
  } catch {
    return navigator.language;
  }
};

/**
 * The reason of every item in a list of two or more, or else "". It is said once, above the list.
 * @param {{ reason: string }[]} items
 */
export const sharedReason = (items) =>
  items[1] && items.every((item) => item.reason === items[0].reason) ? items[0].reason : "";
