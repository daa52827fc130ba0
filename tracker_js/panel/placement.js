// Keeps each section in its slot, the page's flow or the corner, exactly once, however the site changes the page.

import { OURS } from "./boxes.js";
import { element } from "./elements.js";
import { isPrivate, watchFields } from "./sensitive.js";
import { endpoint, ofSite } from "./server.js";
import { fillSlot, findSlot } from "./slots.js";
import { chosenTab, drawTabs, untab } from "./tabs.js";

const PAUSE_MS = 50;

/** @type {HTMLElement[]} */
let sections = [];
/** @type {import("../types.js").Suggestions | undefined} */
let answer;
/** @type {import("../types.js").Frames | undefined} absent where nothing may be drawn */
let frames;
/** @type {import("../types.js").Frame | undefined} it holds whatever has no slot */
let frame;
/** @type {(Element | undefined)[] | undefined} where each section is now */
let slots;
/** @type {Element[]} */
let slotHosts = [];
let due = false;

/** @param {import("../types.js").Suggestions} answer */
const drawPrivacyLink = ({ labels, language = document.documentElement.lang }) => {
  const href = `${endpoint}privacy?${new URLSearchParams({ lang: language })}${ofSite}`;
  // A site's router leaves a link with a target alone, and the tracker does not count one with a section as the site's.
  const link = element("a", { href, target: "_top", "data-fp-section": "privacy" }, labels.privacy);
  return element("p", { class: "privacy" }, link);
};

/**
 * @param {import("../types.js").Suggestions} answer
 * @param {import("../types.js").Frames} frames
 * @param {(Element | undefined)[]} found
 */
const arrange = (answer, { block, lone, corner }, found) => {
  slots = found;
  for (const old of slotHosts) old.remove();
  slotHosts = sections.flatMap((section, at) => {
    untab(section);
    return found[at] ? fillSlot(found[at], section) : [];
  });
  const rest = corner?.isDismissed() ? [] : sections.filter((_, at) => !found[at]);
  const link = drawPrivacyLink(answer);
  const wanted = rest.length ? (corner ?? block) : slotHosts.length ? undefined : lone;
  if (frame !== wanted) frame?.remove();
  frame = wanted;
  if (!frame) slotHosts.at(-1)?.shadowRoot?.lastElementChild?.append(link);
  const tabs = drawTabs(rest, chosenTab(rest, answer));
  const parts = rest.length ? [tabs, element("div", { class: "sections" }, ...rest), link] : [link];
  frame?.draw(answer.labels, parts, () => placeSections(sections, answer, frames));
};

const place = () => {
  due = false;
  if (!answer) return;
  // Turbo and htmx restore copies of the body, and a copy of ours is an empty shell.
  for (const other of document.querySelectorAll(OURS)) if (!other.shadowRoot) other.remove();
  if (!frames || isPrivate(answer)) {
    for (const old of slotHosts) old.remove();
    // Within one view, as when a login form drops down, the page must not close up under the visitor's eyes.
    return frame?.remove(!!slots);
  }
  const found = sections.map(({ dataset: { section = "" } }) => findSlot(section, answer?.slots?.[section]));
  if (!slots || found.some((slot, at) => slot !== slots?.[at]) || slotHosts.some((placed) => !placed.isConnected)) {
    arrange(answer, frames, found);
  }
  frame?.place(answer.missing);
};

const placeSoon = () => {
  if (!due) setTimeout(place, PAUSE_MS);
  due = true;
};

new MutationObserver(placeSoon).observe(document, {
  childList: true,
  subtree: true,
  attributeFilter: ["type", "autocomplete", "class", "hidden", "open", "contenteditable", "data-footpath-slot"],
});
new ResizeObserver(placeSoon).observe(document.documentElement);
// A click or the system may change the theme.
for (const type of ["resize", "click"]) addEventListener(type, placeSoon, true);
matchMedia("(prefers-color-scheme: dark)").onchange = placeSoon;
watchFields(placeSoon);

/**
 * @param {HTMLElement[]} drawn
 * @param {import("../types.js").Suggestions} answered
 * @param {import("../types.js").Frames | undefined} loaded
 */
export const placeSections = (drawn, answered, loaded) => {
  sections = drawn;
  answer = answered;
  frames = loaded;
  slots = undefined;
  place();
};

/** How much longer the panel makes the page. */
export const addedHeight = () => frame?.height() ?? 0;
