// The operator's overlay: each link's share of the clicks, or its chance of a goal, drawn over the live page.
// It runs in place of the tracker, and before the page's body, so that the grant has left the address when the site's
// own router reads it.

import { element } from "../panel/elements.js";
import { drawLabels } from "./labels.js";
import css from "./overlay.css";

/** @typedef {Record<string, [size: number, written: string]>} Labels By link id. */
/** @typedef {{summary: string, dates: string, links: Labels, goal: string, chances: Labels}} Overlay */

const { src, dataset } = /** @type {HTMLScriptElement} */ (document.currentScript);
const [, grant, route] = location.hash.match(/^#footpath=([0-9a-f]{32})(.*)/) ?? [];
if (grant) history.replaceState(history.state, "", location.href.split("#")[0] + (route && `#${route}`));

// The site's consent banner may call this.
window.footpath = { consent: async () => {}, track: () => {} };

/** @returns {Promise<Overlay>} */
const load = async () => {
  if (!grant) throw Error("To see the clicks, open this page from the dashboard.");
  const answer = await fetch(new URL("/_footpath/overlay", "footpath" in dataset ? location.origin : src), {
    method: "POST",
    body: grant,
  });
  const found = await answer.json();
  if (!answer.ok) throw Error(found.error);
  return found;
};

const show = async () => {
  const host = document.createElement("footpath-overlay");
  const root = host.attachShadow({ mode: "open" });
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  root.adoptedStyleSheets = [sheet];
  const labels = element("div", { class: "labels" });
  const words = element("p", { role: "status" });
  const bar = element("section", { "aria-label": "Footpath's overlay" }, words);
  root.append(labels, bar);
  document.documentElement.append(host);
  try {
    const { summary, dates, links, goal, chances } = await load();
    const unseen = element("span");
    const toggle = element("button", {}, "Hide");
    toggle.onclick = () => {
      toggle.textContent = labels.toggleAttribute("hidden") ? "Show" : "Hide";
    };
    const heading = element("strong", {}, summary);
    words.append(heading, element("span", {}, dates), unseen);
    const relabel = drawLabels(labels, Object.keys(links), (gone, crowded) => {
      const text = [
        gone && `${gone} clicked ${gone > 1 ? "links are" : "link is"} hidden or gone`,
        crowded && "Point at a link with no label to see it",
      ]
        .filter(Boolean)
        .join(". ");
      if (unseen.textContent !== text) unseen.textContent = text;
    });
    const showClicks = () => relabel(links, (clicks, share) => `${share} of clicks: ${clicks.toLocaleString("en")}`);
    showClicks();
    if (goal) {
      const measure = element("button", {}, "Chance of goal");
      let byChance = false;
      measure.onclick = () => {
        byChance = !byChance;
        measure.textContent = byChance ? "Clicks" : "Chance of goal";
        heading.textContent = byChance ? `Chance of going on to “${goal}”: association, not cause` : summary;
        if (byChance) relabel(chances, (_, chance) => `${chance}, with its 95% interval`);
        else showClicks();
      };
      bar.append(measure);
    }
    bar.append(toggle);
  } catch (error) {
    words.append(/** @type {Error} */ (error).message);
  }
};

// On a site that is not proxied, it comes later.
if (top === window && document.readyState !== "loading") show();
else if (top === window) addEventListener("DOMContentLoaded", show);
