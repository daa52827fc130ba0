// Finds each label a place by its link where it covers no other label.

/** @typedef {{x: number, y: number, width: number, height: number}} Box */

const GAP = 2;

/** @type {(a: Box, b: Box, gap?: number) => boolean} */
export const overlap = (a, b, gap = 0) =>
  a.x < b.x + b.width + gap && b.x < a.x + a.width + gap && a.y < b.y + b.height + gap && b.y < a.y + a.height + gap;

/**
 * The places on the screen that touch a link, best first: above, beside, below, and on it.
 * @type {(link: Box, size: {width: number, height: number}, screen: Box) => Box[]}
 */
const around = (link, { width, height }, screen) => {
  const [right, bottom, middle] = [link.x + link.width, link.y + link.height, link.y + (link.height - height) / 2];
  const along = (/** @type {number} */ y) => [0, 1, 0.5].map((part) => [link.x + part * (link.width - width), y]);
  const beside = [right + GAP, link.x - width - GAP].map((x) => [x, middle]);
  const [usual, ...above] = along(link.y - height);
  return [usual, ...beside, ...above, ...along(bottom), ...along(middle)].map(([x, y]) => ({
    x: Math.max(0, Math.min(x, screen.width - width)),
    y: Math.max(0, Math.min(y, screen.height - height)),
    width,
    height,
  }));
};

/**
 * Returns a place for each label, or nothing where there is no room. The earlier ones choose first.
 * @param {{link: Box, size: {width: number, height: number}}[]} labels
 * @param {Box} screen
 */
export const findSpots = (labels, screen) => {
  /** @type {Box[]} */
  const taken = [];
  return labels.map(({ link, size }) => {
    const free = around(link, size, screen).filter((spot) => !taken.some((other) => overlap(spot, other, GAP)));
    // On another link, it would seem to be that one's.
    const clear = free.find((spot) => !labels.some((other) => other.link !== link && overlap(spot, other.link)));
    const spot = clear ?? free.at(-1);
    if (spot) taken.push(spot);
    return spot;
  });
};
