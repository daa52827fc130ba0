// Which way a card and its lines run. `dir="auto"` will not do: an Arabic title may begin with a product's Latin name.

const RIGHT_TO_LEFT_LANGUAGE = /^(ar|ckb|dv|fa|he|iw|ps|sd|ug|ur|yi)\b|-(arab|hebr)\b/i;
/** The blocks from Hebrew to Arabic's last extension. */
const RIGHT_TO_LEFT_LETTER = /[\u0590-\u08ff]/;

/** @param {import("../types.js").Item} item */
export const cardDirection = ({ language, title }) =>
  (language ? RIGHT_TO_LEFT_LANGUAGE.test(language) : RIGHT_TO_LEFT_LETTER.test(title)) ? "rtl" : "ltr";

/**
 * A line may be untranslated, so it runs as its card does only if it has such letters.
 * @param {string} text
 * @param {string} card
 */
export const directionOf = (text, card) => (card === "rtl" && RIGHT_TO_LEFT_LETTER.test(text) ? card : "auto");
