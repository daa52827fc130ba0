// What the tracker knows of the page that it runs in, and how it listens without disturbing it.

/** Our own tag's address, and the proxy's instructions on it. */
export const { src, dataset: options } = /** @type {HTMLScriptElement} */ (document.currentScript);

export const privacyControl = navigator.globalPrivacyControl;

/**
 * A URL as we pass it on. Fragments can hold tokens, so they stay behind unless they are routes.
 * @param {HTMLAnchorElement | Location} url
 */
export const address = (url) =>
  url.pathname + url.search + ("hashRoutes" in options && /^#!?\//.test(url.hash) ? url.hash : "");

/**
 * A rough copy of the cleaning in recommender/urls.py. It only decides whether two addresses are one page.
 * @param {string} url
 * @param {boolean} [replaced] by `replaceState`, in which a page keeps its state: coordinates, filters, typed words
 */
export const page = (url, replaced) =>
  url
    .replace(/index\.html?/, "")
    .replace(replaced ? /[\d/@=-]*\.\d+[,/]-?\d+\.\d.*|\/(?=\?|$)/ : "", "")
    .split(/[?&]/)
    .filter(
      (part, place) =>
        !place || (replaced ? /^(page|p|id|title)=/ : /^(?!(ref|source|code)=|_|utm|mc_|.*(clid|token)=)/).test(part),
    )
    .sort()
    .join();

/**
 * Storage can throw, and so can whatever the site has patched. None of that may reach the site's error handlers.
 * @template T
 * @param {() => T} action
 */
export const attempt = (action) => {
  try {
    return action();
  } catch {}
};

/**
 * Listens ahead of the site's handlers, which may stop an event, and can never cancel one.
 * @param {string} types separated by spaces
 * @param {(event: any) => void} handler
 */
export const listen = (types, handler) => {
  for (const type of types.split(" ")) {
    addEventListener(type, (event) => attempt(() => handler(event)), { capture: true, passive: true });
  }
};
