// A list's pager, or an article's Previous and Next links, are the end of the content, wherever the theme puts them.

import { ancestors, boxOf } from "../panel/boxes.js";
import { blocksIn, weigh } from "./content.js";

/** In a block's markup: the names that themes give a pager, DocBook's key for "Next", and a link to a numbered page. */
const PAGER =
  / (class|id|rel|aria-label)="[^"]*(pager|pagina|paging|page-?n(av|um)|posts?-nav|load-?more|\b(next|prev(ious)?)\b)|accesskey="n"|href="[^"]*\b(paged?|offset|start)[=/]?\d/i;
/** The site's footer may have such links too, and the panel stays above it. */
const FOOTER = /<footer|contentinfo|"(site-)?footer\b/;
/** Enough for "Showing 21 to 40 of 200 results", and for the titles in two links. */
const MAX_WEIGHT = 100;

/**
 * Moves the end of the content past a pager that follows it with next to nothing between.
 * @param {import("./content.js").Content} content
 * @returns {import("./content.js").Content}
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
