// One style sheet for the panel and every slot. A policy's style-src does not cover a constructed sheet.

import css from "./panel.css";

const sheet = new CSSStyleSheet();
let rules = "";

/** @param {string} more */
export const addStyles = (more) => {
  if (rules.includes(more)) return;
  rules += more;
  sheet.replaceSync(rules);
};

addStyles(css);

/** @param {HTMLElement} host */
export const shadowOf = (host) => {
  const root = host.attachShadow({ mode: "open" });
  root.adoptedStyleSheets = [sheet];
  return root;
};
