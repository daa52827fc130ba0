// Draws sections. A section knows nothing of the frame around it, so it can be placed anywhere.

import { element } from "./elements.js";
import { loadScript } from "./frames.js";
import { cardDirection, directionOf, sharedReason } from "./text.js";

/** These replace their plain list with the help of a script of their own. */
const SCRIPTED = ["map", "calendar"];

/** @type {WeakMap<HTMLElement, () => Promise<void>>} */
const scripts = new WeakMap();

/**
 * Has a section drawn by its own script, if it has one. If the script fails, the plain list stays.
 * @param {HTMLElement} section
 */
export const prepare = (section) => {
  const draw = scripts.get(section);
  scripts.delete(section);
  return draw?.().catch(() => {});
};

/**
 * A line of text, or nothing if it is empty. With its own direction, a long one loses its end and not its beginning.
 * @param {string} name its class
 * @param {string | undefined} text
 * @param {string} around the direction of its card
 */
const drawLine = (name, text, around) =>
  text ? element("span", { class: name, dir: directionOf(text, around) }, text) : "";

/**
 * @param {import("../types.js").Item} item
 * @param {import("../types.js").SectionContext} context
 * @param {string} shared the reason that stands above the list, if any
 */
const drawItem = (item, { section, language = "" }, shared) => {
  const dir = cardDirection(item);
  const reason = drawLine("reason", shared ? "" : item.reason, dir);
  if (reason) reason.lang = language;
  // The tracker reads data-fp-section to learn that a suggestion was taken.
  const link = element("a", {
    href: location.origin + item.url,
    "data-fp-section": section.id,
    dir,
    id: item.id,
  });
  if (item.language) link.lang = item.language;
  link.append(
    element(
      "span",
      { class: "words" },
      drawLine("title", item.title, dir),
      drawLine("description", item.description, dir),
      reason,
    ),
  );
  return element("li", {}, link);
};

/** @param {import("../types.js").SectionContext} context */
export const drawSection = (context) => {
  const { id, items } = context.section;
  // The reason is what explains a version.
  const shared = items.some((item) => item.version) ? "" : sharedReason(items);
  const list = element("ul", { class: "items" }, ...items.map((item) => drawItem(item, context, shared)));
  const body = element("div", {}, shared && element("span", { class: "reason" }, element("bdi", {}, shared)), list);
  const section = element(
    "section",
    { "data-section": id, id: `section-${id}` },
    element("h2", {}, context.labels[id] ?? id),
    body,
  );
  watchLinks(body);
  if (SCRIPTED.includes(id)) {
    scripts.set(section, () => drawByScript(body, context));
    // A closed tab never intersects, so this serves tabs and slots alike.
    new IntersectionObserver((entries) => entries.some((entry) => entry.isIntersecting) && prepare(section), {
      rootMargin: "300px",
    }).observe(body);
  }
  return section;
};

/**
 * @param {HTMLElement} body
 * @param {import("../types.js").SectionContext} context
 */
const drawByScript = async (body, context) => {
  /** @type {import("../types.js").SectionScript} */
  const script = await loadScript(context.section.id);
  await script.draw(body, context);
  watchLinks(body);
};

/** @type {(list: string[], id: string | null) => unknown} */
const addOnce = (list, id) => id && !list.includes(id) && list.push(id);

/** @type {IntersectionObserver | undefined} */
let observer;

/**
 * From now on, a watched link that is on the screen adds its section to `shown`, and its item to `impressions`.
 * @param {import("../types.js").Totals} totals
 */
export const resetVisibility = (totals) => {
  totals.impressions ??= [];
  observer?.disconnect();
  observer = new IntersectionObserver(
    (entries) => {
      for (const { target, intersectionRatio } of entries) {
        if (intersectionRatio >= 0.5) {
          addOnce(totals.shown, target.getAttribute("data-fp-section"));
          addOnce(/** @type {string[]} */ (totals.impressions), target.id);
        }
      }
    },
    { threshold: 0.5 },
  );
};

/** @param {HTMLElement} body */
const watchLinks = (body) => {
  for (const link of body.querySelectorAll("a")) observer?.observe(link);
};
