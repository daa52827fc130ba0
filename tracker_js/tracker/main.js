// The tracker: decides when a view begins and what led to it, then calls in the panel.

import { countTime, excludeHeight, measureDepth, resetTotals, totals, watchAttention } from "./attention.js";
import { announce, choices } from "./consent.js";
import { linkId } from "./link-ids.js";
import { PREFIX, takeNote } from "./notes.js";
import { address, listen, options } from "./page.js";
import { endpoint, post } from "./post.js";
import { beginView, dropView, report, reportIfDue } from "./reports.js";
import { attempt, clearIfOff, isOff } from "./storage.js";
import { extendTrail, saveTrail, trail } from "./trail.js";

const MAX_CLICKS = 50;
const LONGEST_TEXT = 500;
const TICK_MS = 5000;

/** The address that the view began with. */
let url = address(location);
let status = +(/** @type {string} */ (options.status)) || 200;
/** Whether this is still the page that the proxy served, not a later route. */
let served = true;
/** @type {Omit<import("../types.js").Arrival, "url"> | undefined} a view that waits to be seen */
let waiting;
/** @type {import("./notes.js").Note | undefined} the click that led to it */
let note;
/** @type {Promise<unknown> | undefined} */
let firstReport;
/** @type {Promise<typeof import("../routes/main.js")> | undefined} one promise, so that changes keep their order */
let routes;
/** Events that wait for a view to begin. */
const queue = window.footpath?.queue || [];

/**
 * @param {string[]} list
 * @param {unknown} value
 */
const addOnce = (list, value) => {
  const text = `${value}`.slice(0, LONGEST_TEXT);
  if (list.length < MAX_CLICKS && !list.includes(text)) list.push(text);
  return text;
};

const reportEvents = () => {
  if (firstReport && !waiting) {
    for (const call of queue.splice(0)) {
      attempt(() => {
        const [name, options] = /** @type {import("../types.js").Call} */ ([call].flat());
        const text = addOnce(totals.events, name);
        // By way of text, so that `true` is no number and a BigInt is one.
        const value = +`${options?.value}`;
        if (value && totals.values.length < MAX_CLICKS) totals.values.push([text, value]);
      });
    }
    // After the first report, whose answer may set the cookie.
    firstReport.then(report);
  }
};

/** @param {boolean} resumed whether recording was off until this choice */
const followChoice = (resumed) => {
  // What was done while it was off must never be sent, so a new view begins.
  if (resumed) {
    dropView();
    waiting = {};
  }
  return beginIfVisible() || showPanel();
};

const showPanel = async () => {
  if (firstReport && options.panel !== "off" && document.readyState === "complete") {
    // Where every visitor is remembered, the answer to the first report sets the cookie.
    await firstReport;
    await import(`${endpoint}panel.js`)
      .then((/** @type {typeof import("../panel/main.js")} */ panel) =>
        panel.show(trail, totals, status, excludeHeight),
      )
      .catch(() => {});
  }
};

const beginIfVisible = () => {
  if (waiting && !document.hidden) {
    extendTrail(url, note?.[2]);
    firstReport = beginView({ url, status, ...waiting, ...note?.[1] })
      // Only the answer may tell that the visitor has opted out.
      .then(saveTrail);
    waiting = note = undefined;
    if (queue.length) reportEvents();
    return showPanel();
  }
};

/**
 * @param {Event | false} popped
 * @param {boolean} [replaced]
 */
const arriveByRoute = (popped, replaced) => {
  const entered = address(location);
  routes ||= import(`${endpoint}routes.js`);
  routes
    .then((script) => {
      const found = script.arrival(url, entered, trail, popped, replaced, takeNote);
      if (!found) return;
      [url, status, note, waiting] = found;
      countTime();
      report();
      served = false;
      beginIfVisible();
    })
    .catch(() => {});
};

/** @param {MouseEvent} event */
const noteClick = (event) => {
  const anchor = /** @type {HTMLAnchorElement[]} */ (event.composedPath()).find((node) => node.matches?.("a[href]"));
  if (anchor) {
    const suggested = anchor.dataset.fpSection;
    const link = suggested ? undefined : linkId(anchor, served);
    // The context menu may open the link in a new tab, which only that tab can tell.
    if (link && event.type !== "contextmenu" && totals.clicks.length < MAX_CLICKS && event.button < 2) {
      totals.clicks.push(link);
      // The server decides which of these are outbound links and downloads. A fragment may hold a token.
      const saved = anchor.hasAttribute("download") ? "#download" : "";
      if (saved || anchor.origin !== location.origin || anchor.pathname.includes(".")) {
        addOnce(totals.targets, anchor.href.split("#")[0] + saved);
      }
    }
    measureDepth();
    if (anchor.origin === location.origin && address(anchor) !== url && !isOff()) {
      const mayOpenTab =
        event.type !== "click" ||
        event.ctrlKey ||
        event.metaKey ||
        event.shiftKey ||
        anchor.target ||
        document.querySelector("base")?.target;
      const store = mayOpenTab ? localStorage : sessionStorage;
      store[PREFIX + address(anchor)] = JSON.stringify([
        Date.now(),
        { from: location.origin + url, link, suggested },
        trail,
      ]);
    }
  }
};

const start = () => {
  resetTotals();
  watchAttention();
  listen("click auxclick contextmenu", noteClick);
  listen("pagehide visibilitychange", () => {
    countTime();
    measureDepth();
    report();
    beginIfVisible();
  });
  listen("pageshow", (event) => {
    countTime();
    if (event.persisted) {
      waiting = { back: true, cached: true };
      beginIfVisible();
    } else showPanel();
  });
  choices.onmessage = (event) => followChoice(event.data);
  listen("storage pageshow", clearIfOff);
  listen("popstate", arriveByRoute);
  for (const name of /** @type {const} */ (["pushState", "replaceState"])) {
    const original = history[name];
    history[name] = (...parts) => {
      original.call(history, ...parts);
      // A moment later, so that a route that at once redirects is one view.
      setTimeout(arriveByRoute, 0, false, name === "replaceState");
    };
  }
  setInterval(attempt, TICK_MS, () => {
    countTime();
    reportIfDue();
    takeNote();
  });

  // The first view.
  const entry = /** @type {PerformanceNavigationTiming} */ (performance.getEntriesByType("navigation")[0]) || {};
  const back = entry.type === "back_forward";
  waiting = { back, cached: entry.transferSize === 0 };
  // On a reload and on Back, the referrer is that of the first time.
  if (!back && entry.type !== "reload") {
    waiting.from = document.referrer;
    note = takeNote(url, entry.redirectCount && document.referrer);
  }
  beginIfVisible();
};

// An element with the id "footpath" is also `window.footpath`, so look for the function.
if (top === window && !window.footpath?.consent) {
  window.footpath = {
    consent: async (given) => {
      // The answer to a report in flight may set a cookie, and must not undo this choice.
      await firstReport;
      await followChoice(announce(await post("consent", { choice: given ? "remember" : "off" })));
    },
    track: (...call) => {
      queue.push(call);
      reportEvents();
    },
  };
  if (document.prerendering) listen("prerenderingchange", start);
  else attempt(start);
}
