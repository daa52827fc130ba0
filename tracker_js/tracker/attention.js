// Active time, scrolls, depth and copies.

import { listen } from "./page.js";

const IDLE_MS = 30_000;
const GESTURE_GAP_MS = 400;

/** @type {import("../types.js").Totals} */
export let totals;
/** @type {boolean} */
let running;
let counted = 0;
let lastInput = 0;
let lastScroll = 0;

/** Brings the active time up to date. Call it whenever the clock may have to start or stop. */
export const countTime = () => {
  const time = Date.now();
  if (running) totals.active_ms += Math.max(0, Math.min(time, lastInput + IDLE_MS) - counted);
  // The browser's own jump to a fragment or a restored position joins this "gesture", and so is not counted.
  else lastInput = lastScroll = time;
  counted = time;
  running = document.readyState === "complete" && !document.hidden;
};

let panelHeight = () => 0;

/** Depth is of the site's own page, so the panel's height is left out. @param {() => number} measure */
export const excludeHeight = (measure) => (panelHeight = measure);

/** It may pass 100, which the server cuts it down to. */
export const measureDepth = () => {
  totals.depth = Math.max(
    totals.depth,
    ((100 * (scrollY + innerHeight + 1)) / (document.documentElement.scrollHeight - panelHeight())) | 0,
  );
};

export const resetTotals = () => {
  totals = {
    active_ms: 0,
    scrolls: 0,
    depth: 0,
    copies: 0,
    shown: [],
    clicks: [],
    events: [],
    values: [],
    targets: [],
  };
  running = false;
  countTime();
};

const noteInput = () => {
  countTime();
  lastInput = counted;
};

export const watchAttention = () => {
  listen("pointermove pointerdown touchmove keydown wheel", noteInput);
  listen("copy", () => totals.copies++);
  listen("scroll", (event) => {
    // A carousel scrolls by itself, so a box counts only just after an input.
    if (event.target !== document && Date.now() - lastInput > GESTURE_GAP_MS) return;
    noteInput();
    if (counted - lastScroll > GESTURE_GAP_MS) totals.scrolls++;
    lastScroll = counted;
    measureDepth();
  });
};
