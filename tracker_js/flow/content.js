// Finds the page's main content from its markup and its layout: where it ends, and the column that its text fills.

import { ancestors, boxOf, isRendered, OURS, styleOf } from "../panel/boxes.js";

const FURNITURE =
  /(^|[^a-z])(foot(er)?|nav(bar|igation)?|menu|aside|sidebar|contentinfo|copyright|colophon)($|[^a-z])/i;
const WRAPPERS = /^(div|section|article|main|.+-.+)$/;
/** Older pages lay themselves out with these. Within the content they are content. */
const OLD_WRAPPERS = /^(form|center|table|tbody|tr|td)$/;
/** A column this much wider than its neighbour is the content, and the neighbour a sidebar. */
const MUCH_WIDER = 1.6;
const NARROWEST_COLUMN = 400;
/** In a block's markup: the names that themes give a pager, DocBook's key for "Next", and a link to a numbered page. */
const PAGER =
  / (class|id|rel|aria-label)="[^"]*(pager|pagina|paging|page-?n(av|um)|posts?-nav|load-?more|\b(next|prev(ious)?)\b)|accesskey="n"|href="[^"]*\b(paged?|offset|start)[=/]?\d/i;
/** The site's footer may have such links too, and the panel stays above it. */
const FOOTER = /<footer|contentinfo|"(site-)?footer\b/;
/** Enough for "Showing 21 to 40 of 200 results", and for the titles in two links. */
const MAX_WEIGHT = 100;

/**
 * The children that take room in an element's layout.
 * @param {Element} parent
 * @returns {Element[]}
 */
const blocksIn = (parent) =>
  [...parent.children].flatMap((child) => {
    const { display, position } = styleOf(child);
    if (display === "contents") return blocksIn(child);
    const filled = child.textContent?.trim() || child.matches("img,iframe") || child.querySelector("img,iframe,input");
    // A fixed box that holds the whole page scrolls by itself.
    const aside =
      /fixed|absolute/.test(position) && boxOf(child).height * boxOf(child).width < (innerHeight * innerWidth) / 2;
    return filled && !aside && isRendered(child) && !child.matches(OURS) ? [child] : [];
  });

/**
 * How much there is to read in an element. Links count for little, or menus would win.
 * @param {Element} node
 */
const weigh = (node) => {
  const length = (/** @type {Element} */ part) => part.textContent?.replace(/\s+/g, "").length ?? 0;
  let weight = length(node);
  for (const part of node.querySelectorAll("a,script,style")) weight -= length(part) * (part.matches("a") ? 0.8 : 1);
  return weight;
};

/** @param {Element[]} blocks */
const heaviest = (blocks) => {
  const weights = blocks.map(weigh);
  const most = weights.reduce((one, other) => Math.max(one, other), 0);
  return { block: blocks[weights.indexOf(most)], share: most / weights.reduce((one, other) => one + other, 0) };
};

/** @param {Element} node */
const isFurniture = (node) =>
  FURNITURE.test(`${node.localName} ${node.id} ${node.className} ${node.getAttribute("role")}`) &&
  // A wrapper may be named after what it holds, as in "has-sidebar".
  !node.querySelector("h1,article");

/**
 * Go down from `main` for as long as one child has most of the text and nothing follows it.
 * @param {Element} main
 * @returns the element that holds the end of the content, and its last block of content
 */
const findEnd = (main) => {
  let holder = main;
  let inside = main !== document.body;
  for (;;) {
    const all = blocksIn(holder);
    const blocks = inside ? all : all.filter((block) => !isFurniture(block));
    const { block, share } = heaviest(blocks);
    const end = { holder, last: blocks.at(-1) === all.at(-1) ? undefined : blocks.at(-1) };
    if (!(share > 0.5)) return end;
    const wraps =
      WRAPPERS.test(block.localName) || ((!inside || holder.matches("tr")) && OLD_WRAPPERS.test(block.localName));
    if (!wraps) return end;
    const box = boxOf(block);
    // Such as terms of use in a frame of their own.
    if (block.scrollHeight > box.height + 1 && styleOf(block).overflowY !== "visible" && box.height < innerHeight / 2)
      return end;
    for (const other of blocks) {
      const { top, bottom, width } = boxOf(other);
      if (other === block || bottom <= box.top + 1) continue;
      // Outside the content, a small box at the end is a footer by another name.
      const stops =
        top >= box.bottom - 1
          ? inside || share < 0.7 || !other.matches("div,table,tr,center,address")
          : width * MUCH_WIDER > box.width && !isFurniture(other);
      if (stops) return end;
    }
    inside ||= all.some((other) => other !== block && boxOf(other).top >= box.bottom - 1);
    holder = block;
  }
};

/**
 * The area within an element's padding.
 * @param {Element} node
 */
export const innerEdges = (node) => {
  const [{ left, right }, style] = [boxOf(node), styleOf(node)];
  const start = left + node.clientLeft;
  return {
    left: start + parseFloat(style.paddingLeft),
    right:
      (node.clientWidth && node !== document.body ? start + node.clientWidth : right) - parseFloat(style.paddingRight),
  };
};

/**
 * Many themes let `main` fill the window, and narrow the text inside it. Follow the text while it stays in line.
 * @param {Element} holder
 * @returns the element whose width the text has, and the one whose styles it has
 */
const findColumn = (holder) => {
  let [column, text] = [holder, holder];
  for (;;) {
    const { block } = heaviest(blocksIn(column).filter((child) => !isFurniture(child)));
    if (!block) break;
    const [outer, box, style] = [innerEdges(column), boxOf(block), styleOf(block)];
    const inLine = Math.abs(box.left - outer.left - (outer.right - box.right)) < 2 || style.maxWidth.endsWith("px");
    const wide = box.width >= Math.min(NARROWEST_COLUMN, (outer.right - outer.left) * 0.7);
    // A card's padding is the card's own. A band across the window is no card.
    const card =
      (parseFloat(style.borderLeftWidth) || style.backgroundColor !== "rgba(0, 0, 0, 0)") &&
      box.width < innerWidth - 20;
    const wraps = WRAPPERS.test(block.localName);
    if (!inLine || !wide || card || !(wraps || block.matches("p"))) break;
    column = block;
    if (!wraps) break;
    if (style.backgroundColor === "rgba(0, 0, 0, 0)" && text === block.parentElement) text = block;
  }
  return { column, text };
};

/** @param {Element} main */
export const findContent = (main) => {
  const end = findEnd(main);
  return { main, ...end, ...findColumn(end.holder) };
};

/** @typedef {ReturnType<typeof findContent>} Content */

/**
 * Moves the end of the content past a pager, or Previous and Next links, that follow with next to nothing between.
 * @param {Content} content
 * @returns {Content}
 */
export const withPager = (content) => {
  let last = content.last ?? blocksIn(content.holder).at(-1);
  let weight = 0;
  for (const holder of ancestors(content.holder)) {
    if (!last) break;
    const { bottom } = boxOf(last);
    for (const block of blocksIn(holder)) {
      if (block === last || boxOf(block).top < bottom - 1) continue;
      weight += weigh(block);
      if (weight > MAX_WEIGHT || FOOTER.test(block.outerHTML)) return content;
      if (PAGER.test(block.outerHTML)) return { ...content, holder, last: block };
    }
    last = holder;
  }
  return content;
};
