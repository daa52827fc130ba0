// The page of privacy choices.

import { drawChoices } from "./choices.js";

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
if (document.referrer.startsWith(`${location.origin}/`) && document.referrer !== location.href) {
  main.querySelector("a")?.setAttribute("href", document.referrer);
} else if (document.referrer && new URL(document.referrer).hostname === location.hostname && history.length > 1) {
  // A browser's proxy has this page at another port, to which the referrer gives no path.
  main.querySelector("a")?.addEventListener("click", (event) => {
    event.preventDefault();
    history.back();
  });
}
drawChoices(main, JSON.parse(main.dataset.labels ?? ""));
