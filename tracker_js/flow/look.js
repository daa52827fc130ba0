// The site's own type and colours.

import { ancestors, styleOf } from "../panel/boxes.js";
import { element } from "../panel/elements.js";

const LEAST_CONTRAST = 3;

/**
 * The colour behind an element, or "" for the browser's own.
 * @param {Element} node
 */
export const backgroundOf = (node) =>
  ancestors(node)
    .map((around) => styleOf(around).backgroundColor)
    // One that is more than half transparent only tints what is behind it.
    .find((colour) => !/(rgba\(.*,|\/) 0(\.[0-4]\d*)?\)/.test(colour)) ?? "";

/**
 * Reads styles from a paragraph, a link and a heading that stand in the content for a moment, and are never drawn.
 * The page's own may be absent or special.
 * @param {Element} within
 */
export const readLook = (within) => {
  const link = element("a", { href: "/" });
  const [paragraph, heading] = [element("p", {}, link), element("h2")];
  within.append(paragraph, heading);
  const [text, title] = [styleOf(paragraph), styleOf(heading)];
  const [colour, linkColour] = [text.color, styleOf(link).color];
  const ground = backgroundOf(within) || "Canvas";

  /** Roughly as WCAG has it. The mix turns any notation into sRGB. @param {string} value */
  const luminance = (value) => {
    link.style.cssText = `transition:none!important;color:color-mix(in srgb,${value},${value})!important`;
    const [red, green, blue] = (styleOf(link).color.match(/[\d.]+(e-\d+)?/g) ?? []).map((part) => (+part) ** 2.2);
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  };
  const behind = luminance(ground);
  /** @param {string} value */
  const legible = (value) =>
    Math.abs(Math.log(luminance(value) / behind)) > Math.log(LEAST_CONTRAST) ? value : colour;

  const look = {
    text: colour,
    link: legible(linkColour),
    ground,
    scheme: luminance(colour) > behind || luminance(colour) > 0.5 ? "dark" : "light",
    font: text.fontFamily,
    size: text.fontSize,
    weight: text.fontWeight,
    heading: legible(title.color),
    "heading-font": title.fontFamily,
    "heading-size": title.fontSize,
    "heading-weight": title.fontWeight,
    "heading-case": title.textTransform,
    direction: text.direction,
  };
  paragraph.remove();
  heading.remove();
  return look;
};
