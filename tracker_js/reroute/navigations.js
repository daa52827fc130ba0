// Links and forms that scripts make, and assignments to `location`.

import { rerouted } from "./addresses.js";

const LOOP_MS = 5000;

/**
 * Reroutes an attribute for just as long as the browser needs to follow it, since the site may save the element.
 * @param {Element | null | undefined} element
 * @param {string} name
 */
const rerouteBriefly = (element, name) => {
  const written = element?.getAttribute(name);
  const changed = rerouted(written);
  if (element && written && changed && changed !== written) {
    element.setAttribute(name, changed);
    setTimeout(() => element.getAttribute(name) === changed && element.setAttribute(name, written));
  }
};

/** @param {Event} event */
const followLink = (event) => {
  const link = /** @type {HTMLElement[]} */ (event.composedPath()).find((node) => node.matches?.("a[href],area[href]"));
  if (!event.defaultPrevented && !link?.isContentEditable) rerouteBriefly(link, "href");
};

/**
 * A script's own `submit()`, or `click()` on a link outside the document, fires no event that reaches the window.
 * @param {any} prototype
 * @param {string} method
 * @param {(element: Element) => void} before
 */
const precede = (prototype, method, before) => {
  const original = prototype[method];
  prototype[method] = function () {
    before(this);
    original.call(this);
  };
};

/** @param {any} event */
const followLocation = (event) => {
  const destination = event.destination.url;
  const target = rerouted(destination);
  if (target === destination || !event.cancelable || event.formData) return;
  event.preventDefault();
  // A script that insists on the origin's address would otherwise load this page for ever.
  if (target === location.href && !navigator.userActivation.isActive && performance.now() < LOOP_MS) return;
  location[event.navigationType === "replace" ? "replace" : "assign"](target);
};

export const rerouteNavigations = () => {
  // After the site's own handlers, which must read the address as the site wrote it.
  for (const type of ["click", "auxclick", "contextmenu"]) addEventListener(type, followLink);
  // Before them, since a form whose event is stopped is still sent.
  addEventListener(
    "submit",
    (event) => {
      rerouteBriefly(/** @type {Element} */ (event.target), "action");
      rerouteBriefly(event.submitter, "formaction");
    },
    true,
  );
  precede(HTMLFormElement.prototype, "submit", (form) => rerouteBriefly(form, "action"));
  precede(HTMLAnchorElement.prototype, "click", (link) => link.isConnected || rerouteBriefly(link, "href"));
  /** @type {any} */ (window).navigation?.addEventListener("navigate", followLocation);
};
