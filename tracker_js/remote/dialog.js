// The privacy choices in a dialog, since a choice must reach the site's own storage. It is built node by node in an
// empty frame, by code that came with the first report's. So a policy that lets a report out has nothing to refuse.

import { element } from "../panel/elements.js";
import { ask } from "../panel/server.js";
import { drawChoices } from "../privacy/choices.js";

export const openDialog = async () => {
  const query = new URLSearchParams({ lang: document.documentElement.lang });
  const answer = await ask(`privacy?${query}`, { headers: { Accept: "application/json" } });
  /** @type {{ language: string, direction: string, intro: string, labels: import("../types.js").Labels }} */
  const { language, direction, intro, labels } = await answer.json();
  const frame = element("iframe", { title: labels.privacy });
  const dialog = element("dialog", { "aria-label": labels.privacy }, frame);
  const size = { width: "min(42rem, 94vw)", height: "min(40rem, 88vh)", border: "0", padding: "0" };
  Object.assign(frame.style, size, { display: "block" });
  Object.assign(dialog.style, size, { margin: "auto", maxWidth: "none", maxHeight: "none", borderRadius: "12px" });
  const back = element("a", { href: "/" }, labels.privacy_back);
  back.onclick = (event) => {
    event.preventDefault();
    dialog.close();
  };
  // Firefox replaces a new frame's document once.
  frame.onload = () => {
    const page = /** @type {Document} */ (frame.contentDocument);
    const main = element("main", {}, back, element("h1", {}, labels.privacy), element("p", {}, intro));
    Object.assign(page.documentElement, { lang: language, dir: direction });
    page.title = labels.privacy;
    page.body.append(main);
    page.addEventListener("keydown", ({ key }) => key === "Escape" && dialog.close());
    drawChoices(main, labels);
  };
  dialog.onclick = () => dialog.close(); // only the backdrop is not the frame
  dialog.onclose = () => dialog.remove();
  document.documentElement.append(dialog);
  dialog.showModal();
};
