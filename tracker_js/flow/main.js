// A block in the page's flow, after the main content. It tries one place after another, between two frames, and stays
// in the first where it covers nothing and moves nothing that is on the screen.

import { ancestors, barOf, boxOf, elementsIn, findMain, hasContentIn, isRendered, styleOf } from "../panel/boxes.js";
import { element } from "../panel/elements.js";
import { findContent, innerEdges, withPager } from "./content.js";
import { backgroundOf, readLook } from "./look.js";

export { default as css } from "./flow.css";

/** @typedef {import("./content.js").Content} Content */
/** @typedef {[parent: Element, after?: Element]} Place */

const GUTTER = 8;
const NARROWEST = 200;
const root = document.documentElement;

/**
 * From the end of the content outwards. The last are under the footer, for a page so short that the footer is in sight.
 * @param {Content} content
 */
const placesFor = ({ main, holder, last }) => {
  /** @type {Place[]} */
  const places = last ? [[holder, last]] : [];
  for (const around of ancestors(holder)) {
    places.push([around]);
    const outermost = around.contains(main) || main === document.body;
    if (outermost && around.nextElementSibling && around !== document.body)
      places.push([/** @type {Element} */ (around.parentElement), around]);
  }
  return places.filter(([parent]) => {
    // Browsers spell a computed shorthand each in their own way, so only longhands are compared.
    const { display, flexDirection, flexWrap, gridAutoFlow } = styleOf(parent);
    if (/flex/.test(display)) return /column/.test(flexDirection) || flexWrap === "wrap";
    return /grid/.test(display) ? !/column/.test(gridAutoFlow) : /block|flow-root|cell/.test(display);
  });
};

/**
 * Whether a framework may yet compare an element's children with its own, and fail on a stranger. It would need a
 * script, and it writes no line breaks between tags. Frameworks expect strangers at the end of the body.
 * @param {Place} place
 */
const mayHydrate = ([parent, after]) =>
  (after || !parent.contains(document.body)) &&
  document.querySelector("script[src]:not([src*='/_footpath/']),script[type=module]") &&
  ![...parent.childNodes].some((child) => child instanceof Text && /^\s*\n\s*$/.test(child.data));

/**
 * Returns a function that tells whether any of these edges has moved since.
 * @param {Element[]} nodes
 * @param {("left" | "top" | "right")[]} edges
 */
const watch = (nodes, edges) => {
  const width = root.clientWidth;
  const before = nodes.map(boxOf);
  return () =>
    nodes.map(boxOf).some((box, at) =>
      // Any place on a short page may bring a scroll bar with it.
      edges.some((edge) => Math.abs(box[edge] - before[at][edge]) > 1 + width - root.clientWidth),
    );
};

const bottomBarHeight = () => {
  const bar = barOf(document.elementFromPoint(innerWidth / 2, innerHeight - 2));
  const height = bar ? innerHeight - boxOf(bar).top : 0;
  return height < innerHeight / 2 ? height : 0;
};

/**
 * @param {string} name its element's
 * @param {import("../types.js").Mounting} mounting
 * @returns {import("../types.js").Frame}
 */
export const makeBlock = (name, { shadowOf, containerIn }) => {
  const [host, spacer] = [name, "footpath-section"].map((tag) => document.createElement(tag));
  const [block, gap] = [element("nav", { class: "flow" }), element("div")];
  // It inherits the page's text colour with a transition, and so tells of a change of theme, whatever caused it.
  const sensor = element("div", { class: "sensor" }, block);
  shadowOf(host).append(sensor);

  /** @type {Content | undefined} */
  let content;
  /** @type {Element | undefined} */
  let parent;
  let layout = "";

  const applyLook = () => {
    if (!content?.text.isConnected || !parent) return;
    const look = readLook(content.text);
    for (const [key, value] of Object.entries(look)) block.style.setProperty(`--site-${key}`, value);
    block.dir = look.direction;
    const painted = styleOf(host).getPropertyValue("--footpath-background");
    block.classList.toggle(
      "boxed",
      !!painted || backgroundOf(parent === root ? document.body : parent) !== backgroundOf(content.text),
    );
  };
  sensor.ontransitionend = (event) => event.target === sensor && applyLook();

  /** Takes the width of the text, as far as the screen goes. @param {Content} content */
  const align = ({ column }) => {
    const [room, text, screen] = [boxOf(host), innerEdges(column), root.clientWidth];
    const edge = text.right - text.left > screen - 2 * GUTTER && text.right - text.left <= screen ? 2 * GUTTER : 0;
    block.style.marginLeft = `${Math.max(edge, text.left - room.left)}px`;
    block.style.marginRight = `${Math.max(edge, room.right - text.right)}px`;
    block.style.maxWidth = `${screen - 2 * GUTTER}px`;
  };

  /** At the very end of a page, leaves room for a fixed bar. @param {number} height */
  const clearBar = (height) => {
    sensor.style.paddingBottom = "";
    const below = root.scrollHeight - scrollY - boxOf(host).bottom;
    sensor.style.paddingBottom = `${Math.max(0, height - below)}px`;
  };

  /** Whether it is after the content, can be scrolled to, and covers nothing. @param {Content} content */
  const fits = ({ column }) => {
    const [box, around] = [boxOf(block), ancestors(parent ?? null)];
    const clip = around.find((node) => styleOf(node).overflowY !== "visible");
    return (
      box.width >= NARROWEST &&
      (around.includes(column) || box.top >= boxOf(column).bottom - 1) &&
      !(clip && /hidden|clip/.test(styleOf(clip).overflowY) && box.bottom > boxOf(clip).bottom + 1) &&
      !elementsIn(box).some((node) => hasContentIn(node, box) && around.includes(barOf(node) ?? root))
    );
  };

  /**
   * @param {Content} found
   * @param {boolean} [mayPush] whether it may move what is on the screen
   */
  const settle = (found, mayPush) => {
    host.remove();
    content = found;
    const end = root.scrollHeight;
    // Before any trial, since a hit test makes the browser take the layout for a drawn one.
    const bar = bottomBarHeight();
    const hasMoved = watch(elementsIn({ left: 0, top: 0, right: innerWidth, bottom: innerHeight }), ["left", "top"]);
    // Out of sight too, the content keeps its width.
    const isSqueezed = watch([...found.holder.children], ["left", "right"]);
    for (const place of placesFor(found)) {
      const [within, after] = place;
      const guarded = mayHydrate(place);
      if (guarded && after) continue;
      parent = within;
      if (after) after.after(host);
      else within.append(host);
      shadowOf(host);
      applyLook();
      align(found);
      sensor.style.paddingTop = "";
      // The last resort: below whatever the site has positioned or let overflow.
      if (within === root && !fits(found)) sensor.style.paddingTop = `${end - scrollY - boxOf(host).top}px`;
      clearBar(bar);
      if (!fits(found) || (within !== root && ((!mayPush && hasMoved()) || isSqueezed()))) continue;
      const container = guarded && containerIn(within);
      if (container === within) continue;
      if (container) container.append(host);
      return;
    }
    host.remove();
  };

  /** @param {Element} main */
  const measure = (main) =>
    `${[root.clientWidth, root.scrollHeight, main.scrollHeight, main.clientWidth, styleOf(main).color]}`;

  return {
    draw({ title, privacy }, parts) {
      block.ariaLabel = parts[1] ? title : privacy;
      block.classList.toggle("lone", !parts[1]);
      block.replaceChildren(...(parts[1] ? [element("h2", {}, element("bdi", {}, title))] : []), ...parts);
      layout = "";
    },

    place(missing) {
      if (spacer.isConnected) spacer.replaceWith(host);
      const main = findMain();
      // The site has removed or hidden it. Where there was no place at all, only a new layout is worth another try.
      const lost = parent && !isRendered(host);
      if (!lost && main === content?.main && layout === measure(main)) return;
      const found = withPager(findContent(main));
      // Below the fold, it moves to a better place if there now is one.
      const stays =
        isRendered(host) &&
        main === content?.main &&
        (boxOf(host).top < innerHeight || (parent === found.holder && !host.nextElementSibling));
      content = found;
      if (stays) {
        applyLook();
        align(found);
      }
      // On a "not found" page there is nothing to read on, and the way out belongs above the footer.
      if (!stays || !fits(found)) settle(found, missing);
      if (!host.isConnected) parent = undefined;
      layout = measure(main);
    },

    height: () => Math.min(boxOf(host).height, root.scrollHeight - root.clientHeight),

    remove(keepRoom) {
      if (!keepRoom) spacer.remove();
      // An editor would save the spacer with the text.
      else if (isRendered(host) && boxOf(host).top < innerHeight && !host.parentElement?.isContentEditable) {
        gap.style.height = `${boxOf(host).height}px`;
        host.replaceWith(spacer);
        shadowOf(spacer).append(gap);
      }
      host.remove();
      layout = "";
    },
  };
};
