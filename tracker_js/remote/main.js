// What a site needs whose script tag names another host: the tracker sends through this, and it does the proxy's part
// for the overlay and the privacy choices.

import { element } from "../panel/elements.js";
import { endpoint } from "../panel/server.js";
import { optOutHere, send as sendNow } from "./choice.js";
import { openDialog } from "./dialog.js";

const PRIVACY = "#footpath-privacy";
const isOverlay = /[?&]footpath-overlay$/.test(location.search);

/** A browser's proxy has inserted the tag. Its choices hold for other sites too, so they are not made in this page. */
const isGuest = !!document.querySelector("script[data-footpath]");
const hasPanel = !document.querySelector('script[src*="/_footpath/tracker.js"][data-panel="off"]');
/** These draw the link to the choices. Where a policy refuses them, nothing is reported. */
const linkScripts = Promise.all((hasPanel ? ["panel", "flow"] : []).map((name) => import(`${endpoint}${name}.js`)));
linkScripts.catch(() => {});

/** @type {typeof sendNow} */
export const send = async (address, options) => {
  // The operator's look is no view, and without an answer the tracker shows no panel.
  if (isOverlay) return new Promise(() => {});
  if (address.endsWith("events")) await linkScripts;
  return sendNow(address, options);
};

// Someone who cannot be shown the choices, as under a policy that allows only reports, is not tracked either.
const openPrivacy = () => openDialog().catch(optOutHere);

addEventListener(
  "click",
  (event) => {
    const path = /** @type {HTMLAnchorElement[]} */ (event.composedPath());
    if (!isGuest && path.some((node) => `${node.href}`.startsWith(`${endpoint}privacy`))) {
      event.preventDefault();
      openPrivacy();
    }
  },
  true,
);

if (isOverlay) document.head.append(element("script", { src: `${endpoint}overlay.js` }));
else if (!isGuest && location.hash === PRIVACY) openPrivacy();
