// Draws sections. A section knows nothing of the frame around it, so it can be placed anywhere.

import { element, icon } from "./elements.js";
import { watchLinks } from "./sight.js";
import { addStyles } from "./styles.js";

/** These replace their plain list with the help of a script of their own. */
const SCRIPTED = ["map", "calendar"];

/** @param {import("../types.js").SectionContext} context */
export const drawSection = (context) => {
  const { id, items } = context.section;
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
  const body = element("div", {}, element("ul", {}, ...rows));
  watchLinks(body);
  if (SCRIPTED.includes(id)) {
    // A closed tab never intersects, so this serves tabs and slots alike.
    const nearing = new IntersectionObserver(
      (entries) => {
        if (!entries.some((entry) => entry.isIntersecting)) return;
        nearing.disconnect();
        // If the script fails, the plain list stays.
        drawByScript(body, context).catch(() => {});
      },
      { rootMargin: "300px" },
    );
    nearing.observe(body);
  }
  const heading = element("h2", {}, context.labels[id] ?? id);
  return element("section", { "data-section": id, id: `section-${id}` }, heading, body);
};

/**
 * @param {HTMLElement} body
 * @param {import("../types.js").SectionContext} context
 */
const drawByScript = async (body, context) => {
  /** @type {import("../types.js").SectionScript} */
  const script = await import(`${location.origin}/_footpath/${context.section.id}.js`);
  addStyles(script.css);
  await script.draw(body, context);
  watchLinks(body);
};
