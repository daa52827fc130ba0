// Where the site's own elements are drawn.

/** @typedef {{ left: number, top: number, right: number, bottom: number }} Area */

export const OURS = "footpath-panel,footpath-section";
export const CONTROLS = "a[href],button,input,select,textarea,summary,iframe,[role=button]";
/** An element this near the body is searched wherever its own box is, as it may hold a positioned footer. */
const ALWAYS_SEARCHED = 3;

/** @param {Element} node */
export const boxOf = (node) => node.getBoundingClientRect();

/** @param {Element} node */
export const styleOf = (node) => getComputedStyle(node);

/**
 * Whether an element is drawn at all, on the screen or off it.
 * @param {Element} node
 */
export const isRendered = (node) => node.getClientRects().length > 0;

/** @param {Element} node */
export const isVisible = (node) => isRendered(node) && styleOf(node).visibility === "visible";

export const findMain = () => [...document.querySelectorAll("main,[role=main]")].find(isRendered) ?? document.body;

/**
 * Whether two areas share more than an edge.
 * @param {Area} one
 * @param {Area} other
 */
export const overlap = (one, other) =>
  Math.min(one.right, other.right) - Math.max(one.left, other.left) > 1 &&
  Math.min(one.bottom, other.bottom) - Math.max(one.top, other.top) > 1;

/**
 * An element and those around it, from the inside out.
 * @param {Element | null} node
 * @returns {Element[]}
 */
export const ancestors = (node) => (node ? [node, ...ancestors(node.parentElement)] : []);

/**
 * The fixed or sticky box that an element is part of.
 * @param {Element | null} node
 */
export const barOf = (node) => ancestors(node).find((around) => /fixed|sticky/.test(styleOf(around).position));

/**
 * The site's elements that reach into an area.
 * @param {Area} area
 * @param {Element} parent
 * @returns {Element[]}
 */
export const elementsIn = (area, parent = document.body, depth = 0) =>
  [...parent.children].flatMap((child) => {
    if (child.matches(OURS)) return [];
    const box = boxOf(child);
    if (overlap(box, area)) return [child, ...elementsIn(area, child, depth + 1)];
    const spills = depth < ALWAYS_SEARCHED || !box.height || child.scrollHeight > box.height + 1;
    const style = spills && styleOf(child);
    return style && style.overflowY === "visible" && style.display !== "none" ? elementsIn(area, child, depth + 1) : [];
  });

/**
 * Whether an element is a control or a picture, or has text of its own in an area.
 * @param {Element} node
 * @param {Area} area
 */
export const hasContentIn = (node, area) => {
  const range = new Range();
  // A picture that is positioned is a backdrop.
  const whole = node.matches(CONTROLS) || (node.matches("img,video") && styleOf(node).position === "static");
  const written = [...node.childNodes].some((child) => {
    range.selectNode(child);
    return (
      child instanceof Text && child.data.trim() && [...range.getClientRects()].some((line) => overlap(line, area))
    );
  });
  return (whole || written) && isVisible(node);
};
