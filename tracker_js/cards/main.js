// What only some sites' cards have: a price, a date, a version and a picture.

import { element } from "../panel/elements.js";
import { drawFacts, pageLocale } from "./facts.js";
import { addPictures } from "./pictures.js";

export { default as css } from "./cards.css";

/**
 * @param {HTMLElement[]} sections as drawn for the answer, and not yet placed
 * @param {import("../types.js").Suggestions} answer
 */
export const addExtras = (sections, answer) => {
  const locale = pageLocale(answer);
  answer.sections.forEach(({ items }, place) => {
    const list = /** @type {HTMLElement | null} */ (sections[place].querySelector(".items"));
    // A section's own script has replaced it.
    if (!list) return;
    items.forEach((item, at) => {
      const [title, reason] = [".title", ".reason"].map((line) => list.children[at].querySelector(line));
      title?.after(drawFacts(item, locale));
      // The reason explains it, unless the operator has emptied that label.
      if (item.version) (reason ?? title)?.prepend(element("bdi", { class: "version" }, item.version), " ");
    });
    addPictures(list, items);
  });
};
