// Draws sections. A section knows nothing of the frame around it, so it can be placed anywhere.

import { element, icon } from "./elements.js";

/**
 * @param {import("../types.js").Section} section
 * @param {import("../types.js").Labels} labels
 */
export const drawSection = ({ id, items }, labels) => {
  const rows = items.map(({ url, title, reason }) =>
    element(
      "li",
      {},
      element(
        "a",
        // The tracker reads data-fp-section to learn that a suggestion was taken.
        { href: location.origin + url, "data-fp-section": id },
        element("span", { class: "title" }, element("bdi", {}, title)),
        element("span", { class: "reason" }, element("bdi", {}, reason)),
        icon("arrow", "m9 6 6 6-6 6"),
      ),
    ),
  );
  return element("section", { "data-section": id }, element("h2", {}, labels[id] ?? id), element("ul", {}, ...rows));
};

/** @type {IntersectionObserver | undefined} */
let sight;

/**
 * Adds a section's id to `shown` once one of its suggestions is on the screen.
 * @param {HTMLElement[]} sections
 * @param {string[]} shown
 */
export const watchSight = (sections, shown) => {
  sight?.disconnect();
  sight = new IntersectionObserver(
    (entries) => {
      for (const { target, intersectionRatio } of entries) {
        const id = target.getAttribute("data-fp-section");
        if (id && intersectionRatio >= 0.5 && !shown.includes(id)) shown.push(id);
      }
    },
    { threshold: 0.5 },
  );
  for (const section of sections) for (const link of section.querySelectorAll("a")) sight.observe(link);
};
