// Loads the scripts that draw the panel in the page's flow or in a corner, each when it is first needed.

import { endpoint } from "./server.js";
import { containerIn } from "./slots.js";
import { addStyles, shadowOf } from "./styles.js";

const mounting = { shadowOf, containerIn };

/** @type {Promise<import("../types.js").Frames> | undefined} */
let flow;
/** @type {Promise<import("../types.js").Corner> | undefined} */
let corner;

/** @param {string} name */
export const loadScript = async (name) => {
  const script = await import(`${endpoint}${name}.js`);
  addStyles(script.css);
  return script;
};

/**
 * @param {boolean} floating
 * @returns {Promise<import("../types.js").Frames>}
 */
export const loadFrames = async (floating) => {
  flow ??= loadScript("flow").then((/** @type {typeof import("../flow/main.js")} */ { makeBlock }) => ({
    block: makeBlock("footpath-panel", mounting),
    lone: makeBlock("footpath-section", mounting),
  }));
  if (floating) {
    corner ??= loadScript("floating").then((/** @type {typeof import("../floating/main.js")} */ { makeCorner }) =>
      makeCorner(mounting),
    );
  }
  const [frames, floater] = await Promise.all([flow, corner]);
  return { ...frames, corner: floater };
};
