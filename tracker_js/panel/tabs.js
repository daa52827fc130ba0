// Tabs, so that the panel is as tall as one section. A lone section has its heading instead.

import { attempt, ifTracked } from "../tracker/storage.js";
import { element } from "./elements.js";

const KEY = "footpath-tab";

/** @type {string | undefined} */
let chosen;

/**
 * The place of the section that the visitor last chose, or else of the first.
 * @param {HTMLElement[]} sections
 * @param {import("../types.js").Suggestions} answer
 */
export const chosenTab = (sections, answer) => {
  // On a "not found" page, the first section has the page that was meant.
  if (answer.missing) return 0;
  chosen = attempt(() => sessionStorage[KEY]) ?? chosen;
  return Math.max(
    0,
    sections.findIndex((section) => section.dataset.section === chosen),
  );
};

/**
 * @param {HTMLElement[]} sections
 * @param {number} opened the place of the one to show
 */
export const drawTabs = (sections, opened) => {
  const tabs = element("div", { class: "tabs", role: "tablist" });
  tabs.hidden = sections.length < 2;
  if (tabs.hidden) return tabs;

  /** @param {number} current */
  const select = (current) =>
    buttons.forEach((button, at) => {
      sections[at].hidden = at !== current;
      button.tabIndex = at === current ? 0 : -1;
      button.ariaSelected = `${at === current}`;
    });

  const buttons = sections.map((section, at) => {
    const id = section.dataset.section;
    const attributes = { type: "button", role: "tab", id: `tab-${id}`, "aria-controls": section.id };
    const button = element("button", attributes, section.children[0].textContent);
    section.setAttribute("role", "tabpanel");
    section.setAttribute("aria-labelledby", button.id);
    button.onclick = () => {
      select(at);
      button.focus();
      chosen = id;
      ifTracked(() => (sessionStorage[KEY] = id));
    };
    button.onkeydown = (event) => {
      const step = getComputedStyle(tabs).direction === "rtl" ? -1 : 1;
      const to = { ArrowRight: at + step, ArrowLeft: at - step, Home: 0, End: -1 }[event.key];
      if (to === undefined) return;
      // The site's own shortcuts must not fire too.
      event.preventDefault();
      event.stopPropagation();
      buttons.at(to % buttons.length)?.click();
    };
    return button;
  });
  tabs.replaceChildren(...buttons);
  select(opened);
  return tabs;
};

/**
 * Undoes what `drawTabs` did to a section.
 * @param {HTMLElement} section
 */
export const untab = (section) => {
  for (const name of ["hidden", "role", "aria-labelledby"]) section.removeAttribute(name);
};
