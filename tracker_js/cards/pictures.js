// Each picture is shown whole, in a box whose size is known before it loads.

import { boxOf } from "../panel/boxes.js";
import { element } from "../panel/elements.js";

/** With this share of pictures, products and articles are a row of large ones. A manual's pages must all have one. */
const MOSTLY = 0.6;

/**
 * A picture on another host is shown only if the page uses that host too. So the page's policy allows it, and nobody
 * new hears of the visit.
 * @param {string | undefined} picture
 */
const addressOf = (picture) => {
  if (!picture) return;
  if (picture.startsWith("/")) return location.origin + picture;
  const host = `${picture.split("/", 3).join("/")}/`;
  if ([...document.images].some((image) => (image.currentSrc || image.src).startsWith(host))) return picture;
};

/**
 * Chooses between large and small pictures, and shapes the large boxes to the tallest picture that has loaded.
 * @param {HTMLElement} list
 */
const layOut = (list) => {
  const images = [...list.querySelectorAll("img")];
  const share = list.querySelector(".facts") ? MOSTLY : 1;
  list.classList.toggle("pictured", images.length > 1 && images.length >= list.children.length * share);
  for (const box of list.querySelectorAll(".picture")) box.classList.toggle("empty", !box.firstChild);
  const ratios = images.map((image) => image.naturalWidth / image.naturalHeight).filter(Boolean);
  if (ratios.length) list.style.setProperty("--ratio", `${Math.min(...ratios)}`);
};

/**
 * @param {HTMLElement} list
 * @param {import("../types.js").Item[]} items
 */
export const addPictures = (list, items) => {
  // Pictures load some way ahead of the visitor. Once the list is in sight, nothing may move.
  const adjust = () => boxOf(list).top > innerHeight && layOut(list);
  items.forEach((item, at) => {
    const box = element("span", { class: "picture", "aria-hidden": "true", "data-title": item.title });
    const src = addressOf(item.picture);
    if (src) {
      const image = element("img", { loading: "lazy", alt: "", src });
      image.onload = adjust;
      image.onerror = () => {
        image.remove();
        adjust();
      };
      box.append(image);
    }
    list.children[at].firstElementChild?.append(box);
  });
  list.style.setProperty("--across", items.length % 3 ? "4" : "3");
  // Until one has loaded: products are mostly square, and articles' pictures wide.
  list.style.setProperty("--ratio", items.some((item) => item.price) ? "1" : "1.78");
  layOut(list);
};
