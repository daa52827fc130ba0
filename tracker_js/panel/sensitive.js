// Whether a public address shows this visitor something else: a login, an account, an editor or a checkout.

import { findMain, isVisible } from "./boxes.js";

const SENSITIVE = [
  "input[type=password]",
  "input[autocomplete*=password i]",
  "[autocomplete*=cc- i]",
  "input[name*=card i][name*=num i]",
  "input[name*=cvv i]",
  "input[name*=cvc i]",
  "[autocomplete*=billing i]",
  "[autocomplete*=shipping i]",
  // Payment services keep the card field in a frame of their own, and some editors their text.
  "form iframe:not([src*=captcha],[src*=challenge],[src*=youtube],[src*=vimeo],[src*=maps])",
].join();
const CARD_FRAME =
  /payment|checkout|\bpay\b|\bcard\b|card.?(num|field|frame|holder)|cv[cv]|hosted.?field|secured.?field/i;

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

const showsSensitiveField = () => {
  document.querySelectorAll(SENSITIVE).forEach(keep);
  for (const frame of document.querySelectorAll("iframe")) {
    const names = [frame.title, frame.name, frame.id, frame.parentElement?.id, frame.src.split(/[?#]/)[0]];
    if (CARD_FRAME.test(`${names}`) || (frame.allow.includes("payment") && !frame.allowFullscreen)) keep(frame);
  }
  for (const field of fields) {
    if (!field.isConnected) {
      fields.delete(field);
      sizes.unobserve(field);
    } else if (isVisible(field)) return true;
  }
  return false;
};

/** Whether most of the content can be edited. A comment box is empty, or short beside its article. */
const showsEditor = () => {
  const length = (/** @type {Element} */ node) => node.textContent?.replace(/\s+/g, "").length ?? 0;
  const editable = document.querySelectorAll("textarea:not([readonly]),[contenteditable]:not([contenteditable=false])");
  return [...editable].some((field) => length(field) && length(field) * 2 > length(findMain()) && isVisible(field));
};

/**
 * Whether the page has a title, but for the site's name before or after it. "Editing Tea" is not "Tea".
 * @param {string} title
 */
const isTitled = (title) => {
  const [whole, part] = [document.title, title].map((text) => text.replace(/^\(\d+\)|[\s…]+/g, ""));
  const at = whole.indexOf(part);
  // A home page is named after the site, and so is the end of every other title.
  return at === 0 || (at > 0 && location.pathname !== "/" && /[^\p{L}\p{N}]/u.test(whole[at - 1]));
};

/** @param {import("../types.js").Suggestions} answer */
export const isPrivate = (answer) => {
  // Once it has matched, a script or a translation may change the title.
  if (answer.title && isTitled(answer.title)) answer.title = "";
  // The crawler found no such mark, or the page would not be public. A guest's crawler reads past it.
  const marked = !answer.missing && !answer.guest && document.querySelector("meta[name=robots i][content*=noindex i]");
  return !!(answer.title || marked) || showsSensitiveField() || showsEditor();
};
