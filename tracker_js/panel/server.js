// Asking Footpath, from any script but the tracker. It may stand on another host than the site.

import { attempt, OPTED_OUT } from "../tracker/storage.js";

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
