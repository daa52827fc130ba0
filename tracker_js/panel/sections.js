// Draws sections. A section knows nothing of the frame around it, so it can be placed anywhere.

import { element } from "./elements.js";
import { loadScript } from "./frames.js";
import { sharedReason } from "./reasons.js";
import { watchLinks } from "./sight.js";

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
 * A picture on another host is shown only if the page uses that host too. So the page's policy allows it, and nobody
 * new hears of the visit.
 * @param {string | undefined} picture
 */
const addressOf = (picture) => {
  if (!picture) return;
  if (picture.startsWith("/")) return location.origin + picture;
  const host = `${picture.split("/", 3).join("/")}/`;
  if ([...document.images].some((image) => (image.currentSrc || image.src).startsWith(host))) return picture;
};

/**
 * A line of text, or nothing if it is empty.
 * @param {string} name its class
 * @param {string} [text]
 */
const drawLine = (name, text) => (text ? element("span", { class: name }, element("bdi", {}, text)) : "");

/**
 * @param {import("../types.js").Item} item
 * @param {string} section
 * @param {string} shared the reason that stands above the list, if any
 */
const drawItem = (item, section, shared) => {
  const lines = [
    drawLine("title", item.title),
    drawLine("description", item.description),
    shared ? "" : drawLine("reason", item.reason),
  ];
  // The tracker reads data-fp-section to learn that a suggestion was taken.
  const link = element("a", { href: location.origin + item.url, "data-fp-section": section });
  link.append(element("span", { class: "words" }, ...lines));
  const src = addressOf(item.picture);
  if (src) {
    const image = element("img", { loading: "lazy", alt: "", src });
    // Its box stays, so that nothing moves.
    image.onerror = () => image.remove();
    link.append(element("span", { class: "picture" }, image));
  }
  return element("li", {}, link);
};

/** @param {import("../types.js").SectionContext} context */
export const drawSection = (context) => {
  const { id, items } = context.section;
  const shared = sharedReason(items);
  const list = element("ul", { class: "items" }, ...items.map((item) => drawItem(item, id, shared)));
  list.classList.toggle("pictured", items.length > 2 && list.querySelectorAll("img").length === items.length);
  list.style.setProperty("--across", items.length % 3 ? "4" : "3");
  const body = element("div", {}, drawLine("reason", shared), list);
  const heading = element("h2", {}, context.labels[id] ?? id);
  const section = element("section", { "data-section": id, id: `section-${id}` }, heading, body);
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
