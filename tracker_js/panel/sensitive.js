// Whether the page shows a password or card field.

import { isRendered } from "./sight.js";

const SENSITIVE = [
  "input[type=password]",
  "input[autocomplete*=password i]",
  "[autocomplete*=cc- i]",
  "input[name*=card i][name*=num i]",
  "input[name*=cvv i]",
  "input[name*=cvc i]",
  // Payment services keep the card field in a frame of their own.
  "iframe[title*=payment i]",
  "iframe[title*='card number' i]",
].join();

/** @type {Set<Element>} kept, because "show password" turns the field into plain text */
const fields = new Set();
/** @type {ResizeObserver} tells when a field gains or loses its box, as under a :hover rule */
let sizes;

/** @param {Element} field */
const keep = (field) => {
  if (!fields.has(field)) sizes.observe(field);
  fields.add(field);
};

/** @param {() => void} changed called when a field may have been shown or hidden */
export const watchFields = (changed) => {
  sizes = new ResizeObserver(changed);
  for (const type of ["focusin", "pointerover", "transitionend", "animationend"]) {
    addEventListener(
      type,
      (event) => {
        // No selector reaches into the site's own shadow roots, but an event tells of a field there.
        const target = /** @type {Element} */ (event.composedPath()[0]);
        if (target.matches?.(SENSITIVE)) keep(target);
        if (fields.size) changed();
      },
      true,
    );
  }
};

export const showsSensitiveField = () => {
  document.querySelectorAll(SENSITIVE).forEach(keep);
  for (const field of fields) {
    if (!field.isConnected) {
      fields.delete(field);
      sizes.unobserve(field);
    } else if (isRendered(field) && field.checkVisibility?.({ visibilityProperty: true }) !== false) return true;
  }
  return false;
};
