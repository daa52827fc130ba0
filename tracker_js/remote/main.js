// What a site needs whose script tag names another host: the tracker sends through this, and it does the proxy's part
// for the overlay and the privacy choices.

import { element } from "../panel/elements.js";
import { ask, endpoint } from "../panel/server.js";
import { send as sendNow } from "./choice.js";

const PRIVACY = "#footpath-privacy";
const isOverlay = /[?&]footpath-overlay$/.test(location.search);

/**
 * The operator's look is no view, and without an answer the tracker shows no panel.
 * @type {typeof sendNow}
 */
export const send = isOverlay ? () => new Promise(() => {}) : sendNow;

/** The privacy page, in a frame of the site's own origin, since the choice must be kept in the site's storage. */
const openPrivacy = async () => {
  const answer = await ask(`privacy?lang=${encodeURIComponent(document.documentElement.lang)}`);
  const frame = element("iframe");
  const dialog = element("dialog", {}, frame);
  const size = { width: "min(42rem, 94vw)", height: "min(40rem, 88vh)", border: "0", padding: "0" };
  Object.assign(frame.style, size, { display: "block" });
  Object.assign(dialog.style, size, { margin: "auto", maxWidth: "none", maxHeight: "none", borderRadius: "12px" });
  frame.srcdoc = (await answer.text()).replace("<title>", `<base href="${endpoint}"><title>`);
  frame.onload = () => {
    const page = /** @type {Document} */ (frame.contentDocument);
    frame.title = dialog.ariaLabel = page.title;
    page.querySelector("a")?.addEventListener("click", (event) => {
      event.preventDefault();
      dialog.close();
    });
    page.addEventListener("keydown", ({ key }) => key === "Escape" && dialog.close());
  };
  dialog.onclick = () => dialog.close(); // only the backdrop is not the frame
  dialog.onclose = () => dialog.remove();
  document.documentElement.append(dialog);
  dialog.showModal();
};

addEventListener(
  "click",
  (event) => {
    const path = /** @type {HTMLAnchorElement[]} */ (event.composedPath());
    if (path.some((node) => `${node.href}`.startsWith(`${endpoint}privacy`))) {
      event.preventDefault();
      openPrivacy().catch(() => {});
    }
  },
  true,
);

if (isOverlay) document.head.append(element("script", { src: `${endpoint}overlay.js` }));
else if (location.hash === PRIVACY) openPrivacy().catch(() => {});
