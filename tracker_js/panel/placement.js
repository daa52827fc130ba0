// Keeps each section in its slot or in the panel, exactly once, however the site changes the page.

import { body, drawFrame, host } from "./frame.js";
import { privacy } from "./privacy.js";
import { showsSensitiveField, watchFields } from "./sensitive.js";
import { fillSlot, findSlot } from "./slots.js";
import { untab } from "./tabs.js";

const PAUSE_MS = 50;

/** @type {HTMLElement[]} */
let sections = [];
/** @type {import("../types.js").Suggestions | undefined} */
let suggestions;
/** @type {(Element | undefined)[] | undefined} where each section is now */
let slots;
/** @type {Element[]} */
let slotHosts = [];
let due = false;

/** @param {(Element | undefined)[]} found */
const arrange = (found) => {
  slots = found;
  for (const old of slotHosts) old.remove();
  slotHosts = sections.flatMap((section, at) => {
    untab(section);
    return found[at] ? fillSlot(found[at], section) : [];
  });
  const floating = sections.filter((_, at) => !found[at]);
  drawFrame(suggestions?.labels.title ?? "", floating);
  // The privacy choices must be somewhere, even when every section has left the panel.
  const holder = floating.length ? body : sections.at(-1)?.parentElement;
  if (privacy.parentElement !== holder) holder?.append(privacy);
};

const place = () => {
  due = false;
  const away = showsSensitiveField();
  const found = sections.map(({ dataset: { section = "" } }) =>
    away ? undefined : findSlot(section, suggestions?.slots?.[section]),
  );
  if (!slots || found.some((slot, at) => slot !== slots?.[at]) || slotHosts.some((placed) => !placed.isConnected)) {
    arrange(found);
  }
  // Turbo and htmx restore copies of the body, and a copy of ours is an empty shell.
  for (const other of document.querySelectorAll("footpath-panel,footpath-section")) {
    if (!other.shadowRoot) other.remove();
  }
  if (away || found.every(Boolean)) host.remove();
  else if (!host.isConnected) document.body?.append(host);
};

const placeSoon = () => {
  if (!due) setTimeout(place, PAUSE_MS);
  due = true;
};

new MutationObserver(placeSoon).observe(document, {
  childList: true,
  subtree: true,
  attributeFilter: ["type", "autocomplete", "class", "hidden", "open", "data-footpath-slot"],
});
addEventListener("resize", placeSoon);
watchFields(placeSoon);

/**
 * @param {HTMLElement[]} drawn
 * @param {import("../types.js").Suggestions | undefined} answer
 */
export const placeSections = (drawn, answer) => {
  sections = drawn;
  suggestions = answer;
  slots = undefined;
  place();
};
