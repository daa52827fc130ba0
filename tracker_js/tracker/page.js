// The tracker's options, the page's address, and passive event listeners.

import { attempt } from "./storage.js";

/** Our own tag's address, and the proxy's instructions on it. */
export const options = /** @type {HTMLScriptElement} */ (document.currentScript).dataset;

/**
 * A URL as we pass it on. Fragments can hold tokens, so they stay behind unless they are routes.
 * @param {HTMLAnchorElement | Location} url
 */
export const address = (url) =>
  url.pathname + url.search + ("hashRoutes" in options && /^#!?\//.test(url.hash) ? url.hash : "");

/**
 * Listens ahead of the site's handlers, which may stop an event, and can never cancel one.
 * @param {string} types separated by spaces
 * @param {(event: any) => void} handler
 */
export const listen = (types, handler) => {
  for (const type of types.split(" ")) {
    addEventListener(type, (event) => attempt(() => handler(event)), { passive: true, capture: true });
  }
};
