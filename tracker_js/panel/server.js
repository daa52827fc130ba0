// Requests to Footpath, from any script but the tracker. It may be on another host than the site.

import { attempt, OPTED_OUT } from "../tracker/storage.js";

/** Servers in front of the proxy refuse long request lines. */
const LONGEST_QUERY = 3800;

/** Where these scripts came from. */
export const endpoint = new URL("./", import.meta.url).href;

export const isRemote = !endpoint.startsWith(`${location.origin}/`);

/** For the end of a link to Footpath, which has no other way to tell its site. */
export const ofSite = isRemote ? `&site=${location.hostname}` : "";

/** A browser may withhold the cookie of another host. Where storage fails too, no opt-out could be kept. */
const hasOptedOut = () => isRemote && (attempt(() => !!localStorage[OPTED_OUT]) ?? true);

/**
 * @param {string} address a route with its query, or a whole address
 * @param {RequestInit} [options]
 */
export const ask = (address, options) => {
  const url = new URL(address, endpoint);
  if (hasOptedOut()) url.searchParams.set("off", "1");
  return fetch(url, { credentials: "include", ...options });
};

/**
 * A query with `url` and `seen`, without the oldest pages if there are too many.
 * @param {string[]} trail oldest first, and ending with the current page
 * @param {string | URLSearchParams} parameters the others
 */
export const trailQuery = (trail, parameters) => {
  const [url, ...earlier] = trail.map(encodeURIComponent).reverse();
  let seen = "";
  for (const page of earlier) {
    if (url.length + page.length + seen.length < LONGEST_QUERY) seen = `&seen=${page}${seen}`;
  }
  return `url=${url}&${parameters}${seen || "&seen="}`;
};
