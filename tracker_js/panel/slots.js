// Places for sections in the site's own layout.

import { isRendered } from "./boxes.js";
import { element } from "./elements.js";
import { shadowOf } from "./styles.js";

/** @type {WeakMap<Element, Element | ShadowRoot>} */
const containers = new WeakMap();

/**
 * The page's own slot comes before the operator's selector. One that the layout hides, as on a phone, is none.
 * @param {string | undefined} id
 * @param {string} [selector]
 */
export const findSlot = (id, selector) => {
  try {
    for (const wanted of [`[data-footpath-slot="${id}"]`, selector]) {
      const slot = wanted && [...document.querySelectorAll(wanted)].find(isRendered);
      if (slot) return slot;
    }
  } catch {}
};

/**
 * A shadow root leaves the slot's children as they are, so a framework that hydrates or redraws it meets nothing of
 * ours. Only elements that cannot have one, such as a table cell, gain a child.
 * @param {Element} slot
 */
export const containerIn = (slot) => {
  if (!containers.has(slot)) {
    containers.set(slot, slot);
    try {
      // A custom element may yet want a shadow root of its own.
      if (!slot.localName.includes("-") && !slot.shadowRoot) {
        const root = slot.attachShadow({ mode: "open" });
        root.append(element("slot"));
        containers.set(slot, root);
        // The children are laid out anew, which would play their entrance again.
        for (const animation of slot.getAnimations({ subtree: true })) {
          if (animation.pending && animation.effect?.getTiming().iterations === 1) animation.finish();
        }
      }
    } catch {}
  }
  return containers.get(slot);
};

/**
 * @param {Element} slot
 * @param {HTMLElement} section
 * @returns the element to remove in order to empty the slot again
 */
export const fillSlot = (slot, section) => {
  const host = element(/** @type {"div"} */ ("footpath-section"));
  containerIn(slot)?.append(host);
  shadowOf(host).append(element("div", { class: "placed" }, section));
  return host;
};
