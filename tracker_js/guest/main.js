// What a browser's proxy adds to the panel: other sites, changed sentences, one's own reading, and the crawl's progress.

import { element } from "../panel/elements.js";
import { ask, isRemote, trailQuery } from "../panel/server.js";

export { default as css } from "./guest.css";

const PAUSE_MS = 1000;
const MAX_LOOKS = 30;

/** @type {import("../types.js").Suggestions | undefined} */
let latest;

/**
 * @param {HTMLElement[]} sections as drawn for the answer, and not yet placed
 * @param {import("../types.js").Suggestions} answer
 * @param {string[]} trail
 * @param {import("../types.js").Totals} totals
 * @param {typeof import("../panel/main.js").show} show
 */
export const addExtras = (sections, answer, trail, totals, show) => {
  const { side = "", note = "", waits } = answer.guest ?? {};
  const line = element("p", { class: "progress", role: "status" }, answer.labels[note] ?? "");
  // A closed panel shows only its title.
  if (note === "crawl_busy" && !listsIn(answer)) answer.labels.title = answer.labels[note];
  latest = answer;
  if (waits) watch(answer, line, trail, () => show(trail, totals, 200, () => {}));
  answer.sections.forEach(({ id, items }, place) => {
    const body = sections[place].children[1];
    body.querySelectorAll("a").forEach((link, at) => {
      const { url, sentences = [] } = items[at];
      if (id === "elsewhere") link.href = url;
      if (!sentences.length) return;
      link.querySelector(".description")?.remove();
      link.querySelector(".title")?.after(...sentences.map((text) => element("ins", { dir: "auto" }, text)));
    });
    if (id === "reading") drawReading(body, side, answer);
    if (id === "next" && note) body.prepend(line);
  });
};

/**
 * It is in a frame, which the site's scripts cannot read. Where the site's policy allows none, it is a link.
 * @param {Element} body
 * @param {string} side
 * @param {import("../types.js").Suggestions} answer
 */
const drawReading = (body, side, { labels, language = "" }) => {
  const address = `${side}/_footpath/reading?lang=${language}`;
  const attributes = { class: "whole", href: address, target: "_blank", "data-fp-section": "privacy" };
  body.replaceChildren(element("a", attributes, labels.reading_open));
  if (!isRemote) return;
  const observer = new IntersectionObserver((entries) => {
    if (!entries.some((entry) => entry.isIntersecting)) return;
    observer.disconnect();
    // A frame in another colour scheme than its surroundings would be opaque.
    const scheme = getComputedStyle(body).colorScheme === "dark" ? "dark" : "light";
    const frame = element("iframe", { title: labels.reading, src: `${address}&scheme=${scheme}` });
    addEventListener("securitypolicyviolation", ({ blockedURI }) => blockedURI.startsWith(side) && frame.remove());
    body.prepend(frame);
  });
  observer.observe(body);
};

/** @param {import("../types.js").Suggestions} answer */
const listsIn = ({ sections }) => sections.filter(({ items }) => items.length).length;

/**
 * Draws the panel again once the site has been read, or has a further list. Not while the visitor is using one.
 * @param {import("../types.js").Suggestions} shown
 * @param {HTMLElement} line says that the site is being read
 * @param {string[]} trail
 * @param {() => unknown} redraw
 */
const watch = async (shown, line, trail, redraw) => {
  const here = location.pathname + location.search;
  for (let look = 1; look <= MAX_LOOKS; look++) {
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS * Math.ceil(look / 10)));
    /** @type {import("../types.js").Suggestions | undefined} */
    const answer = await ask(`suggest?${trailQuery(trail, "status=200")}`)
      .then((response) => response.json())
      .catch(() => {});
    if (latest !== shown || here !== location.pathname + location.search || !answer?.sections) break;
    const isInUse = listsIn(shown) && document.querySelector("footpath-panel")?.matches(":hover,:focus-within");
    const differs = answer.guest?.note !== shown.guest?.note || answer.panel !== shown.panel;
    const hasMore = listsIn(answer) > listsIn(shown) || (differs && !listsIn(shown));
    if (!isInUse && (hasMore || !answer.guest?.waits)) return redraw();
  }
  line.remove();
};
