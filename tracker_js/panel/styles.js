// One style sheet for the panel and every slot. A policy's style-src does not cover a constructed sheet.
// All sections share it, so put a class before each rule.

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

/**
 * Call it again once the host is in the page: WebKit is late to apply a sheet that was adopted outside it.
 * @param {HTMLElement} host
 */
export const shadowOf = (host) => {
  const root = host.shadowRoot ?? host.attachShadow({ mode: "open" });
  root.adoptedStyleSheets = [sheet];
  return root;
};
