// The panel in a corner of the window, for `panel = "floating"`.

import { findContent } from "../flow/content.js";
import { readLook } from "../flow/look.js";
import { boxOf, findMain, styleOf } from "../panel/boxes.js";
import { element, icon } from "../panel/elements.js";
import icons from "../panel/icons.css";
import { attempt, ifTracked } from "../tracker/storage.js";
import styles from "./floating.css";
import { hidesFocus, isStuck, isStuckOrNoLink, obstaclesIn, wouldCover } from "./obstacles.js";

export const css = icons + styles;

const KEY = "footpath-panel";
const GAP = 8;
/** Lower than this, an open panel is of no use. */
const LOWEST_OPEN = 200;
const PAUSE_MS = 60;
const roomy = matchMedia("(min-width: 900px) and (min-height: 500px)");
const view = /** @type {VisualViewport} */ (visualViewport);

const name = element("bdi");
const toggle = element(
  "button",
  { type: "button", class: "toggle", "aria-controls": "body" },
  icon("mark", "M12 3v3m0 8v7M5 6h12l4 4-4 4H5z"),
  element("span", {}, name),
  icon("chevron", "m6 9 6 6 6-6"),
);
const dismiss = element("button", { type: "button", class: "dismiss" }, icon("", "m7 7 10 10m0-10L7 17"));
const body = element("div", { id: "body" });
const card = element("nav", { class: "corner" }, element("div", { class: "bar" }, toggle, dismiss), body);
const host = document.createElement("footpath-panel");

let dismissed = false;
/** Whether it has been drawn anew, and has yet to decide whether to open. */
let fresh = false;
/** Whether the visitor has opened it on this page. */
let openedByVisitor = false;
let due = false;

/** @param {boolean} open */
const setOpen = (open) => {
  body.hidden = !open;
  card.classList.toggle("open", open);
  toggle.ariaExpanded = `${open}`;
  takeFullSize();
};

/** @param {boolean} open */
const chooseOpen = (open) => {
  setOpen(open);
  openedByVisitor = open;
  // Safari does not focus a button that is clicked, and Escape would then go to the page.
  toggle.focus();
  ifTracked(() => (localStorage[KEY] = open ? "open" : "closed"));
  position();
};

const endsAtRight = () => styleOf(host).direction !== "rtl";

/** The part of the visible viewport that it may use. On a phone that viewport can be smaller than the window. */
const room = () => {
  const style = styleOf(host);
  const side = parseFloat(endsAtRight() ? style.right : style.left);
  return {
    left: view.offsetLeft + side,
    right: view.offsetLeft + view.width - side,
    top: view.offsetTop + GAP,
    bottom: view.offsetTop + view.height - parseFloat(style.bottom),
  };
};

const takeFullSize = () => {
  const { left, right, top, bottom } = room();
  card.style.setProperty("--widest", `${right - left}px`);
  card.style.setProperty("--tallest", `${bottom - top}px`);
};

/**
 * Its usual area in one of the bottom corners.
 * @param {boolean} atRight
 */
const cornerArea = (atRight) => {
  const [{ left, right, bottom }, { width, height }] = [room(), boxOf(host)];
  return { left: atRight ? right - width : left, right: atRight ? right : left + width, top: bottom - height, bottom };
};

/**
 * A clear area above a corner, if there is one. It rises above what is in the way, and stops short of what is on top.
 * @param {boolean} atRight
 * @param {import("./obstacles.js").Rule} avoids
 */
const clearArea = (atRight, avoids) => {
  const [area, open] = [cornerArea(atRight), !body.hidden];
  const height = area.bottom - area.top;
  let ceiling = room().top;
  while (area.bottom - ceiling >= (open ? Math.min(height, LOWEST_OPEN) : view.height / 3)) {
    area.top = Math.max(ceiling, area.bottom - height);
    const [obstacle] = obstaclesIn(area, avoids).sort((one, other) => other.bottom - one.bottom);
    if (!obstacle) return area;
    if (open && area.bottom - obstacle.bottom > LOWEST_OPEN + GAP) ceiling = obstacle.bottom + GAP;
    else area.bottom = obstacle.top - GAP;
  }
};

/** @param {import("../panel/boxes.js").Area} area */
const moveTo = ({ left, top, bottom }) => {
  if (bottom - top < boxOf(host).height - 1) card.style.setProperty("--tallest", `${bottom - top}px`);
  host.style.setProperty("--footpath-moved", "0 0");
  const box = boxOf(host);
  host.style.setProperty("--footpath-moved", `${left - box.left}px ${bottom - box.bottom}px`);
};

const position = () => {
  due = false;
  if (!host.isConnected) return;
  const atRight = endsAtRight();
  if (!body.hidden && hidesFocus(boxOf(host))) setOpen(false);
  /** @param {import("./obstacles.js").Rule} avoids */
  const search = (avoids) => clearArea(atRight, avoids) ?? clearArea(!atRight, avoids);
  // Someone who has just opened it would sooner have it over a link than not at all. In a small window it spans the
  // page, and making way for links would leave a strip of it.
  const area = body.hidden
    ? search(isStuckOrNoLink)
    : ((roomy.matches || !openedByVisitor) && search(isStuck)) || (openedByVisitor && search(() => false));
  if (!area && !body.hidden && !openedByVisitor) {
    setOpen(false);
    return position();
  }
  moveTo(area || cornerArea(atRight));
  // With no clear place, it waits out of sight, unless the visitor is using it.
  card.style.visibility = area || !body.hidden || host.matches(":focus-within") ? "" : "hidden";
};

const positionSoon = () => {
  if (!due) setTimeout(position, PAUSE_MS);
  due = true;
};

const start = () => {
  card.classList.toggle("dark", readLook(findContent(findMain()).text).scheme === "dark");
  // Read every time: a page restored by Back has missed what was chosen since.
  const chosen = attempt(() => localStorage[KEY]);
  fresh = openedByVisitor = false;
  // Or the browser would count each trial as a shift.
  card.style.visibility = "hidden";
  setOpen(roomy.matches && chosen !== "closed");
  if (!body.hidden && !chosen && wouldCover(cornerArea(endsAtRight()))) setOpen(false);
  position();
};

/**
 * @param {import("../types.js").Mounting} mounting
 * @returns {import("../types.js").Corner}
 */
export const makeCorner = ({ shadowOf }) => {
  host.className = "floating";
  toggle.onclick = () => chooseOpen(!!body.hidden);
  card.onkeydown = (event) => {
    if (event.key === "Escape" && !body.hidden) chooseOpen(false);
  };
  addEventListener("focusin", position, true);
  for (const type of ["scroll", "transitionend", "animationend"]) addEventListener(type, positionSoon, true);
  view.addEventListener("scroll", positionSoon);
  view.addEventListener("resize", () => {
    if (host.isConnected) takeFullSize();
    positionSoon();
  });
  new ResizeObserver(positionSoon).observe(body);

  return {
    draw(labels, parts, onDismissed) {
      name.textContent = card.ariaLabel = labels.title;
      dismiss.title = dismiss.ariaLabel = labels.dismiss;
      dismiss.onclick = () => {
        dismissed = true;
        ifTracked(() => (sessionStorage[KEY] = "dismissed"));
        onDismissed();
      };
      body.replaceChildren(...parts);
      fresh = true;
    },

    place() {
      const absent = !host.isConnected;
      if (absent) {
        document.body.append(host);
        shadowOf(host).append(card);
      }
      if (fresh) start();
      else if (absent) position();
      else positionSoon();
    },

    height: () => 0,

    remove: () => host.remove(),

    isDismissed() {
      dismissed ||= !!attempt(() => sessionStorage[KEY]);
      return dismissed;
    },
  };
};
