// The page of privacy choices.

import { drawChoices } from "./choices.js";

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
if (document.referrer.startsWith(`${location.origin}/`) && document.referrer !== location.href) {
  main.querySelector("a")?.setAttribute("href", document.referrer);
}
drawChoices(main, JSON.parse(main.dataset.labels ?? ""));
