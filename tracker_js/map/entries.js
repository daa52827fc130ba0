// Asks the proxy for parts of the map.

import { ask } from "../panel/server.js";

/**
 * @typedef {object} Entry
 * @property {string} id
 * @property {string} title
 * @property {number} position among its parent's children, from 0
 * @property {number} [size] the number of its own children
 * @property {string} [url] a cluster has none
 * @property {boolean} [current]
 * @property {number[]} [steps] its places in the trail, from 1
 * @property {number} [grade] from 1 to 3
 * @property {Entry[]} [children] those that have been loaded
 * @property {boolean} [closed] by the visitor
 */

/** Servers in front of the proxy refuse long request lines. */
const LONGEST_QUERY = 3800;

/**
 * @param {string[]} trail oldest first, and ending with the current page
 * @param {Record<string, string>} [wanted] without it, the opened part
 * @returns {Promise<Entry[]>}
 */
export const fetchEntries = async (trail, wanted = {}) => {
  const [url, ...earlier] = trail.map(encodeURIComponent).reverse();
  let seen = "";
  for (const page of earlier) {
    if (url.length + page.length + seen.length < LONGEST_QUERY) seen = `&seen=${page}${seen}`;
  }
  const answer = await ask(`map?url=${url}${seen}&${new URLSearchParams(wanted)}`);
  const { nodes } = await answer.json();
  if (!nodes?.length) throw new Error("The map has no such part.");
  return nodes;
};
