// The space under the switches. It holds one thing at a time: the list, or a question.

import { element } from "../panel/elements.js";

/**
 * @typedef {object} Context
 * @property {Window} view
 * @property {HTMLElement} foot the status line and its button
 * @property {import("../types.js").Labels} labels
 * @property {(text: string) => void} say writes the status line, which screen readers speak
 * @property {(choice: import("../types.js").Choice, keepKey?: boolean) => Promise<void>} choose
 *   with `keepKey`, the visitor's data can still be seen and erased
 * @property {() => void} sayConsent says whether and how the visitor is tracked
 * @property {() => void} showOff draws the switches for a visitor who is not tracked
 */

/** @type {{ drawer: HTMLElement, closed: () => void } | undefined} */
let current;

export const close = () => {
  current?.drawer.remove();
  current?.closed();
  current = undefined;
};

/**
 * @param {string} label
 * @param {(event: MouseEvent) => unknown} onclick
 */
export const button = (label, onclick, kind = "") =>
  Object.assign(element("button", { type: "button", class: kind }, label), { onclick });

/**
 * Takes the focus itself, so that its heading is spoken and a second Enter erases nothing.
 * @param {Context} context
 * @param {string} heading
 * @param {Node[]} content
 * @param {() => void} dismiss on Escape
 * @param {() => void} closed
 */
export const open = ({ foot }, heading, content, dismiss, closed) => {
  close();
  const attributes = { class: "my-data", role: "group", tabindex: "-1", "aria-label": heading };
  const drawer = element("div", attributes, element("h2", {}, heading), ...content);
  drawer.onkeydown = (event) => {
    if (event.key !== "Escape") return;
    // A dialog around it stays open.
    event.preventDefault();
    event.stopPropagation();
    dismiss();
  };
  current = { drawer, closed };
  foot.after(drawer);
  drawer.focus();
};
