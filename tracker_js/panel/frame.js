// The floating card, and its opening and closing.

import { element, icon } from "./elements.js";
import { shadowOf } from "./styles.js";
import { drawTabs, tabs } from "./tabs.js";

const KEY = "footpath-panel";
const roomy = matchMedia("(min-width: 900px) and (min-height: 500px)");

const name = element("bdi");
const toggle = element(
  "button",
  { type: "button", class: "toggle", "aria-controls": "body" },
  icon("mark", "M12 3v3m0 8v7M5 6h12l4 4-4 4H5z"),
  element("span", {}, name),
  icon("chevron", "m6 15 6-6 6 6"),
);
const list = element("div", { class: "sections" });
export const body = element("div", { id: "body" }, tabs, list);
const card = element("nav", {}, toggle, body);

export const host = document.createElement("footpath-panel");
shadowOf(host).append(card);

/** @param {boolean} open */
const setOpen = (open) => {
  body.hidden = !open;
  card.classList.toggle("open", open);
  toggle.setAttribute("aria-expanded", `${open}`);
};

/** @param {boolean} open */
const chooseOpen = (open) => {
  setOpen(open);
  try {
    localStorage.setItem(KEY, open ? "open" : "closed");
  } catch {}
};

setOpen(roomy.matches);
toggle.onclick = () => chooseOpen(!!body.hidden);
card.onkeydown = (event) => {
  if (event.key === "Escape" && !body.hidden) {
    chooseOpen(false);
    toggle.focus();
  }
};
// On a phone the open card would cover the page that the visitor has just asked for.
list.onclick = (event) => {
  if (!roomy.matches && /** @type {Element} */ (event.target).closest("a")) chooseOpen(false);
};

/**
 * @param {string} title
 * @param {HTMLElement[]} sections
 */
export const drawFrame = (title, sections) => {
  name.textContent = title;
  card.setAttribute("aria-label", title);
  list.replaceChildren(...sections);
  drawTabs(sections);
  // Read every time: a page restored by Back has missed what was chosen since.
  try {
    const chosen = localStorage.getItem(KEY);
    if (chosen) setOpen(chosen === "open");
  } catch {}
};
