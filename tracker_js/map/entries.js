// Asks the proxy for parts of the map.

import { ask, trailQuery } from "../panel/server.js";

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

/**
 * @param {string[]} trail oldest first, and ending with the current page
 * @param {Record<string, string>} [wanted] without it, the opened part
 * @returns {Promise<Entry[]>}
 */
export const fetchEntries = async (trail, wanted = {}) => {
  const answer = await ask(`map?${trailQuery(trail, new URLSearchParams(wanted))}`);
  const { nodes } = await answer.json();
  if (!nodes?.length) throw new Error("The map has no such part.");
  return nodes;
};
