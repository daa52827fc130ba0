// A frame and a label over each clicked link. They lie in a layer of their own, so the page's layout stays as it is.

import { element } from "../panel/elements.js";
import { linkId } from "../tracker/link-ids.js";

const LOOK_MS = 500;

/** @param {HTMLElement} link */
const boxOf = (link) => {
  // A link around a floated or positioned picture has no size of its own.
  const boxes = [link, ...link.children].map((part) => part.getBoundingClientRect());
  return getComputedStyle(link).visibility === "visible" ? boxes.find((box) => box.width && box.height) : undefined;
};

/**
 * @param {HTMLElement} layer
 * @param {string[]} links Their ids.
 * @param {(count: number) => void} onUnseen
 * @returns {(labels: import("./main.js").Labels, explain: (size: number, written: string) => string) => void}
 */
export const drawLabels = (layer, links, onUnseen) => {
  /** @type {WeakMap<HTMLElement, string>} */
  const ids = new WeakMap();
  const frames = links.map((id) => {
    const frame = element("div", { "data-link": id });
    layer.prepend(frame);
    return { id, frame };
  });
  /** @type {Map<string | undefined, HTMLElement>} */
  let found = new Map();

  const place = () => {
    const boxes = frames.map(({ id }) => found.get(id)).map((link) => link && boxOf(link));
    frames.forEach(({ frame }, number) => {
      const box = boxes[number];
      frame.hidden = !box;
      if (!box) return;
      frame.classList.toggle("low", box.top < 16);
      for (const side of /** @type {const} */ (["left", "top", "width", "height"]))
        frame.style[side] = `${box[side]}px`;
    });
    onUnseen(boxes.filter((box) => !box).length);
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

  return (labels, explain) => {
    const most = Math.max(...Object.values(labels).map(([size]) => size)) || 1;
    for (const { id, frame } of frames) {
      const [size, written] = labels[id] ?? [0, ""];
      frame.replaceChildren(...(written ? [element("b", { title: explain(size, written) }, written)] : []));
      frame.style.setProperty("--heat", `${size / most}`);
      frame.classList.toggle("hot", size > most / 2);
    }
  };
};
