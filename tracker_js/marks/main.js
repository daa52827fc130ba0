// Marks the likeliest links where they stand. It is a style sheet alone, so the page's elements stay as they are.

const TINT = "var(--footpath-mark, color-mix(in srgb, var(--footpath-accent, #f5b800) 28%, transparent))";
const ACTING = "[data-method],[data-turbo-method],[hx-delete],[hx-post],:focus-visible";

const sheet = new CSSStyleSheet();

/** @param {URL | HTMLAnchorElement} url */
const page = (url) => url.origin + url.pathname.replace(/\/index\.html?$/, "/") + url.search;

/** @param {string[]} urls */
export const mark = (urls) => {
  const wanted = urls.map((url) => new URL(location.origin + url));
  // The plain address is there for links that a script has yet to draw.
  const spellings = new Set(urls);
  for (const link of document.querySelectorAll("a")) {
    if (link.href && wanted.some((url) => page(url) === page(link) && (!url.hash || url.hash === link.hash))) {
      spellings.add(`${link.getAttribute("href")}`);
    }
  }
  const links = [...spellings].map((href) => `[href="${CSS.escape(href)}"]`);
  // Shadows take no room.
  sheet.replaceSync(
    `@media screen{a:where(${links}):where(:not(${ACTING})){box-shadow:0 0 0 .15em ${TINT},inset 0 0 0 100vmax ${TINT}}}`,
  );
  if (!document.adoptedStyleSheets.includes(sheet)) document.adoptedStyleSheets.push(sheet);
};
