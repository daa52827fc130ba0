// The line under a card's title, written as the page's readers write prices and dates.

import { findMain } from "../panel/boxes.js";
import { element } from "../panel/elements.js";
import { localeOf } from "../panel/text.js";
import { attempt } from "../tracker/storage.js";

/**
 * The labels' language is not enough, since it is English wherever there is no translation.
 * @param {import("../types.js").Suggestions} answer
 */
export const pageLocale = ({ sections, language = "en" }) => {
  const main = findMain();
  const declared = (main.querySelector("h1") ?? main).closest("[lang]")?.getAttribute("lang");
  // Suggestions are in the reader's language, as far as the site has any.
  if (!declared) return localeOf(sections[0].items[0]?.language ?? language);
  // Many themes say English whatever the text is, and the server has read the text.
  return localeOf(/^en\b/i.test(declared) && language !== "en" ? language : declared);
};

/**
 * @param {import("../types.js").Item["price"]} price
 * @param {string} locale
 */
const drawPrice = (price, locale) => {
  if (!price || !/^\d+(\.\d+)?$/.test(price.amount)) return;
  // More digits than the currency's own are kept, for what is sold by the litre or the thousand.
  const format = new Intl.NumberFormat(locale, {
    style: "currency",
    currency: price.currency,
    maximumFractionDigits: 6,
  });
  return element("bdi", { class: "price" }, format.format(+price.amount));
};

/**
 * @param {string} date
 * @param {string} locale
 */
const drawDate = (date, locale) => {
  const day = date.slice(0, 10);
  // A day alone is read as UTC.
  const format = new Intl.DateTimeFormat(locale, { day: "numeric", month: "short", year: "numeric", timeZone: "UTC" });
  return element("time", { datetime: day, dir: "auto" }, format.format(new Date(day)));
};

/**
 * What cannot be formatted is left out.
 * @param {import("../types.js").Item} item
 * @param {string} locale
 */
export const drawFacts = ({ price, date }, locale) => {
  const facts = [attempt(() => drawPrice(price, locale)), date && attempt(() => drawDate(date, locale))].flatMap(
    (fact) => fact || [],
  );
  return facts.length ? element("span", { class: "facts", lang: locale }, ...facts) : "";
};
