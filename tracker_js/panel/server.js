// Asking Footpath, from any script but the tracker. It may stand on another host than the site.

/** Where these scripts came from. */
export const endpoint = new URL("./", import.meta.url).href;

/** By the top window, since the privacy dialog's frame has no address. */
export const isRemote = !endpoint.startsWith(`${top?.location.origin}/`);

/** For the end of a link to Footpath, which has no other way to tell its site. */
export const ofSite = isRemote ? `&site=${location.hostname}` : "";

/** A browser withholds the cookie of another site, so there "Don't track me" is also kept under this key. */
export const OPTED_OUT = "footpath-off";

const hasOptedOut = () => {
  try {
    return isRemote && localStorage[OPTED_OUT];
  } catch {}
};

/**
 * @param {string} address a route with its query, or a whole address
 * @param {RequestInit} [options]
 */
export const ask = (address, options) => {
  const url = new URL(address, endpoint);
  if (hasOptedOut()) url.searchParams.set("off", "1");
  return fetch(url, { credentials: "include", ...options });
};
