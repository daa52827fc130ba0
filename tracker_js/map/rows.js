// The tree as a flat list of rows. Each row states its level and place, since most of its siblings may be absent.

import { element, icon } from "../panel/elements.js";
import { attempt } from "../tracker/storage.js";

/**
 * @typedef {object} Entry
 * @property {string} id
 * @property {string} title
 * @property {number} position among its parent's children, from 0
 * @property {number} [size] the number of its own children
 * @property {string} [url] a cluster has none
 * @property {boolean} [current]
 * @property {number[]} [steps] its places in the trail, from 1
 * @property {number} [grade] from 1 to 3
 * @property {Entry[]} [children] those that have been loaded
 * @property {boolean} [closed] by the visitor
 */

/** @typedef {import("../types.js").Labels} Labels */

/**
 * @typedef {object} Row
 * @property {string} key
 * @property {number} level
 * @property {number} position
 * @property {Entry} [parent]
 * @property {Entry} [entry] absent where the row stands for children that are not loaded
 * @property {number} [missing] how many
 */

const SHOWN_STEPS = 2;

/** @param {Entry} entry */
export const isOpen = (entry) => !!entry.children && !entry.closed;

/**
 * @param {Entry} entry
 * @param {Entry} [parent]
 * @returns {Row[]}
 */
export const rowsOf = (entry, parent, level = 1) => {
  /** @type {Row[]} */
  const rows = [{ key: entry.id, level, position: entry.position, parent, entry }];
  if (!isOpen(entry)) return rows;
  const children = entry.children ?? [];
  for (const child of children) rows.push(...rowsOf(child, entry, level + 1));
  const missing = (entry.size ?? 0) - children.length;
  if (missing > 0) {
    const gap = children.findIndex((child, at) => child.position !== at);
    const position = gap < 0 ? children.length : gap;
    rows.push({ key: `more:${entry.id}`, level: level + 1, position, parent: entry, missing });
  }
  return rows;
};

/** @param {number} number */
const formatNumber = (number) =>
  attempt(() => number.toLocaleString(document.documentElement.lang || undefined)) ?? `${number}`;

/** Bars, of which `grade` are filled. @param {number} grade */
const bars = (grade) =>
  element("span", { class: "bars" }, ...[1, 2, 3].map((bar) => element("i", bar > grade ? {} : { class: "on" })));

/** @param {string} text */
const badge = (text, name = "step") => element("span", { class: name, "aria-hidden": "true" }, text);

/**
 * @param {Row} row
 * @param {Labels} labels
 * @param {string} section
 */
export const drawRow = ({ level, position, parent, entry, missing = 0 }, labels, section) => {
  const item = entry?.url
    ? element("a", { href: location.origin + entry.url, "data-fp-section": section })
    : element("div", { class: entry ? "cluster" : "more" });
  const twist = element("span", { class: "twist" });
  const title = entry?.title ?? labels.map_more.replace("{count}", formatNumber(missing));
  item.append(twist, element("span", { class: "title" }, element("bdi", {}, title)));
  item.role = "treeitem";
  item.tabIndex = -1;
  item.ariaLevel = `${level}`;
  // A policy's style-src does not cover properties set by a script.
  item.style.setProperty("--level", `${level - 1}`);
  if (!entry) {
    twist.append(icon("", "M12 6v12M6 12h12"));
    return item;
  }

  const { current, steps = [], grade = 0, size } = entry;
  item.ariaPosInSet = `${position + 1}`;
  item.ariaSetSize = `${parent?.size ?? 1}`;
  if (size) {
    item.ariaExpanded = `${isOpen(entry)}`;
    twist.append(icon("fold", "m9 6 6 6-6 6"));
  }
  const notes = [];
  if (current) {
    item.ariaCurrent = "page";
    notes.push(labels.map_here);
    item.append(badge(labels.map_here, "here"));
  } else if (steps.length) {
    const last = steps.slice(-SHOWN_STEPS).map(formatNumber);
    notes.push(labels.map_step.replace("{steps}", last.join(", ")));
    item.append(...last.map((step) => badge(step)));
  }
  if (grade) {
    notes.push(labels[`map_grade_${grade}`]);
    item.append(bars(grade));
  }
  if (notes.length) {
    for (const mark of item.querySelectorAll(".step,.bars")) mark.setAttribute("title", notes.join(", "));
    item.append(element("span", { class: "spoken" }, `(${notes.join(", ")})`));
  }
  return item;
};

/** What the marks mean. A screen reader hears it with each row instead. @param {Labels} labels */
export const drawLegend = (labels) =>
  element(
    "p",
    { class: "legend", "aria-hidden": "true" },
    element("span", {}, badge(formatNumber(1)), labels.map_visited),
    element("span", {}, bars(2), labels.map_likely),
  );
