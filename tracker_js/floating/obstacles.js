// What the floating panel must keep clear of.

import {
  ancestors,
  barOf,
  boxOf,
  CONTROLS,
  elementsIn,
  findMain,
  hasContentIn,
  OURS,
  overlap,
  styleOf,
} from "../panel/boxes.js";

/** @typedef {import("../panel/boxes.js").Area} Area */

/** Smaller than anything that a finger can press. */
const STEP = 16;

/**
 * Evenly spaced numbers from just inside one edge to just inside the other.
 * @param {number} from
 * @param {number} to
 */
const across = (from, to) => {
  const steps = Math.ceil((to - from) / STEP);
  return Array.from({ length: steps + 1 }, (_, step) => from + 1 + ((to - from - 2) * step) / steps);
};

/** The element of the site's that has the keyboard's focus. */
const focused = () => {
  const active = document.activeElement;
  // A whole region that was focused by a skip link cannot be avoided.
  return active && !active.matches(`body,${OURS}`) && boxOf(active).height < innerHeight / 2 ? [active] : [];
};

/** @param {Area} area */
export const hidesFocus = (area) => focused().some((node) => overlap(boxOf(node), area));

/**
 * Whether text or a control lies in an area, or will when the page is scrolled on.
 * @param {Area} area
 */
export const wouldCover = ({ left, top, right }) => {
  const strip = { left, top, right, bottom: Infinity };
  return elementsIn(strip).some((node) => hasContentIn(node, strip));
};

/**
 * Whether scrolling can move an element up by some distance.
 * @param {Element} node
 * @param {number} distance
 */
const canRise = (node, distance) =>
  ancestors(node).some(
    (box) =>
      (box === document.scrollingElement || /auto|scroll/.test(styleOf(box).overflowY)) &&
      box.scrollHeight - box.clientHeight - box.scrollTop >= distance,
  );

/** @typedef {(control: Element, area: Area) => boolean} Rule which of the page's own controls to keep clear of */

/** @type {Rule} */
export const isStuck = (control, area) => !canRise(control, boxOf(control).bottom - area.top);

/** @type {Rule} */
export const isStuckOrNoLink = (control, area) => !control.matches("a") || isStuck(control, area);

/**
 * The boxes in an area that may not be covered: fixed bars, the focus, and the controls that a rule names.
 * @param {Area} area
 * @param {Rule} avoids
 */
export const obstaclesIn = (area, avoids) => {
  const main = findMain();
  // Hit tests find a fixed element wherever it is in the document. A small web component counts as a control.
  const hit = new Set(
    across(area.left, area.right).flatMap((x) =>
      across(area.top, area.bottom).flatMap(
        (y) => document.elementsFromPoint(x, y).find((node) => !node.matches(OURS)) ?? [],
      ),
    ),
  );
  const found = [...hit].flatMap((node) => {
    const [bar, control] = [
      barOf(node),
      node.shadowRoot && boxOf(node).height < innerHeight / 4 ? node : node.closest(CONTROLS),
    ];
    if (bar && !bar.contains(main)) return boxOf(bar).height < innerHeight / 2 ? bar : (control ?? []);
    return control && avoids(control, area) ? control : [];
  });
  return [...found, ...focused()].map(boxOf).filter((box) => overlap(box, area));
};
