// Keeps exactly one panel in the page, or none, however the site changes the page.

import { host } from "./frame.js";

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
const PAUSE_MS = 50;

let wanted = false;
let due = false;
/** @type {Element | null | undefined} kept, because "show password" turns the field into plain text */
let field;

const place = () => {
  due = false;
  if (!field?.isConnected) field = document.querySelector(SENSITIVE);
  // Turbo and htmx restore copies of the body, and a copy of the panel is an empty shell.
  for (const other of document.querySelectorAll("footpath-panel")) if (other !== host) other.remove();
  if (!wanted || field) host.remove();
  else if (!host.isConnected) document.body?.append(host);
};

new MutationObserver(() => {
  if (!due) setTimeout(place, PAUSE_MS);
  due = true;
}).observe(document, { childList: true, subtree: true, attributeFilter: ["type", "autocomplete"] });

// No selector reaches into the site's own shadow roots, but focus tells of a field there.
addEventListener("focusin", (event) => {
  const focused = /** @type {Element} */ (event.composedPath()[0]);
  if (focused.matches?.(SENSITIVE)) {
    field = focused;
    place();
  }
});

/** @param {boolean} present */
export const setPresent = (present) => {
  wanted = present;
  place();
};
