// A frame and a label over each clicked link. They lie in a layer of their own, so the page's layout stays as it is.

import { element } from "../panel/elements.js";
import { linkId } from "../tracker/link-ids.js";
import { findSpots, overlap } from "./spots.js";

const LOOK_MS = 500;

/** A box around all the lines of a link that wraps would take in its neighbours. @param {Element} part */
const longestLine = (part) => {
  const pieces = [...part.getClientRects()].sort((a, b) => b.width - a.width);
  if (pieces.length < 2) return pieces[0];
  const { top, bottom } = pieces[0];
  const line = pieces.filter(({ y, height }) => top <= y + height / 2 && y + height / 2 <= bottom);
  const left = Math.min(...line.map((piece) => piece.left));
  return new DOMRect(left, top, Math.max(...line.map((piece) => piece.right)) - left, bottom - top);
};

/** @param {HTMLElement} link */
const boxOf = (link) => {
  // A link around a floated or positioned picture has no size of its own.
  const boxes = [link, ...link.children].map(longestLine);
  return getComputedStyle(link).visibility === "visible" ? boxes.find((box) => box?.width && box.height) : undefined;
};

/**
 * @param {HTMLElement} layer
 * @param {string[]} links Their ids.
 * @param {(unseen: number, crowded: number) => void} onPlaced Told how many links do not show, and how many labels have no room.
 * @returns {(labels: import("./main.js").Labels, explain: (size: number, written: string) => string) => void}
 */
export const drawLabels = (layer, links, onPlaced) => {
  /** @type {WeakMap<HTMLElement, string>} */
  const ids = new WeakMap();
  const frames = links.map((id) => {
    const label = element("b");
    const frame = element("div", { "data-link": id }, label);
    layer.prepend(frame);
    return { id, frame, label };
  });
  /** @type {Map<string | undefined, HTMLElement>} */
  let found = new Map();

  const place = () => {
    const boxes = frames.map(({ id }) => found.get(id)).map((link) => link && boxOf(link));
    frames.forEach(({ frame }, number) => {
      const box = boxes[number];
      frame.hidden = !box;
      if (!box) return;
      for (const side of /** @type {const} */ (["left", "top", "width", "height"]))
        frame.style[side] = `${box[side]}px`;
    });
    const screen = layer.getBoundingClientRect();
    const inSight = frames.flatMap(({ label }, number) => {
      const link = boxes[number];
      if (!link || !label.textContent || !overlap(link, screen)) return [];
      return [{ label, link, size: label.getBoundingClientRect() }];
    });
    const spots = findSpots(inSight, screen);
    for (const { label } of frames) label.style.visibility = "hidden";
    inSight.forEach(({ label, link }, number) => {
      const spot = spots[number];
      if (spot) label.style.cssText = `left: ${spot.x - link.x}px; top: ${spot.y - link.y}px`;
    });
    onPlaced(boxes.filter((box) => !box).length, spots.filter((spot) => !spot).length);
  };

  /** A label that had no room chooses first once its link is pointed at. @param {Event} event */
  const reveal = ({ target }) => {
    const id = ids.get(/** @type {HTMLElement} */ (/** @type {Element} */ (target).closest?.("a")));
    const number = frames.findIndex((one) => one.id === id && one.label.style.visibility);
    if (number < 0) return;
    frames.unshift(...frames.splice(number, 1));
    place();
  };

  // Scripts add links and open menus at any time.
  const look = () => {
    const anchors = [.../** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("a[href]"))];
    for (const link of anchors) if (!ids.has(link)) ids.set(link, linkId(link, true));
    found = new Map(anchors.reverse().map((link) => [ids.get(link), link]));
    place();
  };

  look();
  setInterval(look, LOOK_MS);
  for (const type of ["scroll", "resize"]) addEventListener(type, place, { capture: true, passive: true });
  for (const type of ["pointerover", "focusin"]) addEventListener(type, reveal, true);

  return (labels, explain) => {
    const most = Math.max(...Object.values(labels).map(([size]) => size)) || 1;
    frames.sort((a, b) => (labels[b.id]?.[0] ?? 0) - (labels[a.id]?.[0] ?? 0));
    for (const { id, frame, label } of frames) {
      const [size, written] = labels[id] ?? [0, ""];
      label.textContent = written;
      label.title = explain(size, written);
      frame.style.setProperty("--heat", `${size / most}`);
      frame.classList.toggle("hot", size > most / 2);
    }
    place();
  };
};
