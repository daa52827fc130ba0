// The tracker: decides when a view begins and what led to it, then calls in the panel.

import { countTime, measureDepth, resetTotals, totals, watchAttention } from "./attention.js";
import { linkId } from "./link-ids.js";
import { leaveNote, takeNote } from "./notes.js";
import { address, attempt, endpoint, listen, options, page, post, privacyControl } from "./page.js";
import { beginView, report, reportIfDue } from "./reports.js";
import { extendTrail, trail } from "./trail.js";

const MOST_CLICKS = 50;
const TICK_MS = 5000;

let url = address(location);
/** Whether this is still the page that the proxy served, not a later route. */
let served = true;
/** @type {import("../types.js").Arrival | undefined} a view that waits to be seen */
let waiting;
/** @type {Promise<void> | undefined} */
let firstReport;

/** @param {import("../types.js").Choice} choice */
const choose = async (choice) => {
  // The answer to a report in flight may set a cookie, and must not undo this choice.
  await firstReport;
  await post("consent", { choice });
  await showPanel();
};

const showPanel = async () => {
  if (firstReport && options.panel !== "off" && document.readyState === "complete") {
    // Where every visitor is remembered, the answer to the first report sets the cookie.
    await firstReport;
    await import(`${endpoint}panel.js`)
      .then((/** @type {typeof import("../panel/main.js")} */ panel) => panel.show(trail, totals.shown, choose))
      .catch(() => {});
  }
};

const beginIfVisible = () => {
  if (waiting && !document.hidden) {
    extendTrail(url, inherited);
    firstReport = beginView(waiting);
    waiting = inherited = undefined;
    showPanel();
  }
};

/** @type {string[] | undefined} */
let inherited;

/**
 * @param {string | undefined} from
 * @param {import("./notes.js").Note | undefined} note
 * @param {boolean} back
 * @param {boolean} [cached]
 */
const arrive = (from, note, back, cached) => {
  inherited = note?.[4];
  waiting = {
    url,
    from: note?.[1] || from,
    link: note?.[2],
    suggested: note?.[3],
    back,
    cached,
    status: (served && Number(options.status)) || undefined,
  };
  beginIfVisible();
};

const arriveByLoad = () => {
  const entry = /** @type {PerformanceNavigationTiming | undefined} */ (performance.getEntriesByType("navigation")[0]);
  const back = entry?.type === "back_forward";
  // On a reload and on Back, the referrer is that of the first time.
  const repeated = back || entry?.type === "reload";
  const from = (!repeated && document.referrer) || undefined;
  const note = repeated ? takeNote() : takeNote(url, entry?.redirectCount ? from : undefined);
  arrive(from, note, back, entry?.transferSize === 0);
};

/** @param {boolean} [popped] */
const arriveByRoute = (popped) => {
  const from = location.origin + url;
  const to = address(location);
  if (page(to) === page(url)) return;
  countTime();
  report();
  url = to;
  served = false;
  const note = takeNote(url, popped ? undefined : from);
  // Following a link to a hash route also fires popstate.
  const back = !!popped && !note && trail.some((seen) => page(seen) === page(url));
  arrive(back ? undefined : from, note, back);
};

/** @param {MouseEvent} event */
const noteClick = (event) => {
  const link = /** @type {HTMLElement[]} */ (event.composedPath()).find((node) => node.matches?.("a[href]"));
  if (!link || privacyControl) return;
  const section = link.dataset.fpSection;
  const id = section ? undefined : linkId(link, served);
  // The context menu may open the link in a new tab, which only that tab can tell.
  if (id && event.type !== "contextmenu" && event.button < 2 && totals.clicks.length < MOST_CLICKS)
    totals.clicks.push(id);
  measureDepth();
  const to = new URL(/** @type {string} */ (link.getAttribute("href")), document.baseURI);
  if (to.origin === location.origin && address(to) !== url) {
    leaveNote(address(to), [Date.now(), location.origin + url, id, section, trail]);
  }
};

const start = () => {
  url = address(location);
  resetTotals();
  watchAttention();
  listen("click auxclick contextmenu", noteClick);
  listen("visibilitychange pagehide", () => {
    countTime();
    measureDepth();
    report();
    beginIfVisible();
  });
  listen("pageshow", (event) => {
    countTime();
    if (event.persisted) arrive(undefined, undefined, true, true);
    else showPanel();
  });
  listen("popstate", () => arriveByRoute(true));
  for (const name of /** @type {const} */ (["pushState", "replaceState"])) {
    const original = history[name];
    history[name] = function (...parts) {
      original.apply(this, parts);
      // A moment later, so that a route that at once redirects is one view.
      setTimeout(attempt, 0, arriveByRoute);
    };
  }
  setInterval(attempt, TICK_MS, () => {
    countTime();
    reportIfDue();
    takeNote();
  });
  arriveByLoad();
};

// An element with the id "footpath" is also `window.footpath`, so look for the function.
if (top === window && !window.footpath?.consent) {
  window.footpath = { consent: (given) => choose(given ? "remember" : "off") };
  if (document.prerendering) document.addEventListener("prerenderingchange", () => attempt(start));
  else attempt(start);
}
