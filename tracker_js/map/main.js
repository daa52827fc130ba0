// The site map: a tree that follows the keyboard pattern of the WAI-ARIA Authoring Practices.

import { boxOf, styleOf } from "../panel/boxes.js";
import { element } from "../panel/elements.js";
import icons from "../panel/icons.css";
import { ask, trailQuery } from "../panel/server.js";
import styles from "./map.css";
import { drawLegend, drawRow, isOpen, rowsOf } from "./rows.js";

export const css = icons + styles;

/** @typedef {import("./rows.js").Row} Row */

const TYPING_MS = 700;

/**
 * @param {HTMLElement} body
 * @param {import("../types.js").SectionContext} context
 */
export const draw = async (body, { section, labels, trail }) => {
  const [home] = await fetchEntries(trail);
  const tree = element("div", { role: "tree", "aria-label": labels.map });
  const status = element("p", { role: "status" });
  /** @type {Row[]} */
  let rows = [];
  /** @type {HTMLElement[]} */
  let items = [];
  let loading = false;
  let typed = { text: "", time: 0 };

  const render = () => {
    rows = rowsOf(home);
    items = rows.map((row) => drawRow(row, labels, section.id));
    tree.replaceChildren(...items);
  };

  /** @param {number} at */
  const focus = (at) => items[at]?.focus();

  /** @param {string} key */
  const renderAt = (key) => {
    const focused = tree.matches(":focus-within");
    render();
    const item = items[rows.findIndex((row) => row.key === key)] ?? items[0];
    item.tabIndex = 0;
    if (focused) item.focus({ preventScroll: true });
    return item;
  };

  /** Opens or closes a node, or loads more of a list. @param {Row} row */
  const toggle = async ({ key, entry, parent, position }) => {
    const holder = entry ?? parent;
    if (!holder?.size || loading) return;
    if (entry?.children) {
      entry.closed = !entry.closed;
      return renderAt(key);
    }
    loading = true;
    tree.ariaBusy = "true";
    status.textContent = "";
    try {
      const loaded = await fetchEntries(trail, { node: holder.id, from: `${entry ? 0 : position}` });
      const known = holder.children ?? [];
      const added = loaded.filter((child) => !known.some(({ id }) => id === child.id));
      holder.children = [...known, ...added].sort((one, other) => one.position - other.position);
      // Nothing new means that the map was rebuilt meanwhile, and has no more to give here.
      if (!added.length) holder.size = known.length;
      renderAt(entry ? key : (added[0] ?? holder).id).scrollIntoView({ block: "nearest" });
    } catch {
      status.textContent = labels.map_failed;
    }
    loading = false;
    tree.ariaBusy = null;
  };

  /** @param {Event} event */
  const indexOf = (event) => items.findIndex((item) => item.contains(/** @type {Node} */ (event.target)));

  /** @param {KeyboardEvent} event @param {number} at */
  const findTyped = ({ key, timeStamp }, at) => {
    const goesOn = timeStamp - typed.time < TYPING_MS;
    typed = { text: (goesOn ? typed.text : "") + key.toLowerCase(), time: timeStamp };
    const order = rows.map((_, step) => (at + step + (goesOn ? 0 : 1)) % rows.length);
    focus(order.find((index) => rows[index].entry?.title.toLowerCase().startsWith(typed.text)) ?? at);
  };

  tree.addEventListener("focusin", (event) => {
    for (const item of items) item.tabIndex = item === event.target ? 0 : -1;
  });

  tree.onclick = (event) => {
    const row = rows[indexOf(event)];
    const onTwist = row?.entry?.size && /** @type {Element} */ (event.target).closest(".twist");
    if (!row || (row.entry?.url && !onTwist)) return;
    event.preventDefault();
    event.stopPropagation();
    toggle(row);
  };

  tree.onkeydown = (event) => {
    const at = indexOf(event);
    if (at < 0 || event.altKey || event.ctrlKey || event.metaKey) return;
    const row = rows[at];
    const open = row.entry && isOpen(row.entry);
    const [inward, outward] =
      styleOf(tree).direction === "rtl" ? ["ArrowLeft", "ArrowRight"] : ["ArrowRight", "ArrowLeft"];
    const { key } = event;
    if (key === "ArrowDown") focus(at + 1);
    else if (key === "ArrowUp") focus(at - 1);
    else if (key === "Home") focus(0);
    else if (key === "End") focus(rows.length - 1);
    else if (key === inward && open) focus(at + 1);
    else if (key === outward && !open) focus(rows.findIndex(({ entry }) => entry && entry === row.parent));
    else if ([inward, outward, " "].includes(key) || (key === "Enter" && !row.entry?.url)) toggle(row);
    else if (key.length === 1) findTyped(event, at);
    else return;
    // The site's own shortcuts must not fire too.
    event.preventDefault();
    event.stopPropagation();
  };

  render();
  const start = items.find((item) => item.ariaCurrent) ?? items[0];
  start.tabIndex = 0;
  const hadFocus = body.matches(":focus-within");
  body.replaceChildren(element("div", { class: "map" }, tree, status, drawLegend(labels)));
  if (hadFocus) start.focus({ preventScroll: true });
  // A hidden tab loses its scroll position, so find the current page again each time that the map is shown.
  let shown = false;
  new ResizeObserver(() => {
    const wasShown = shown;
    shown = tree.clientHeight > 0;
    const here = items.find((item) => item.ariaCurrent);
    const scroller = tree.closest(".corner .sections") ?? tree;
    if (wasShown || !shown || !here) return;
    // Not scrollIntoView, which would move the site's page too.
    scroller.scrollTop += boxOf(here).top - boxOf(scroller).top - scroller.clientHeight / 3;
  }).observe(tree);
};

/**
 * Asks the proxy for a part of the map.
 * @param {string[]} trail oldest first, and ending with the current page
 * @param {Record<string, string>} [wanted] without it, the opened part
 * @returns {Promise<import("./rows.js").Entry[]>}
 */
const fetchEntries = async (trail, wanted = {}) => {
  const answer = await ask(`map?${trailQuery(trail, new URLSearchParams(wanted))}`);
  const { nodes } = await answer.json();
  if (!nodes?.length) throw new Error("The map has no such part.");
  return nodes;
};
