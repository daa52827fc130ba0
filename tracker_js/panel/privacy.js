// "Remember me" and "Don't track me": two switches. With both off, the visitor is anonymous.

import { element } from "./elements.js";

const status = element("bdi");
const [remember, optOut] = [0, 1].map(() => element("button", { type: "button", role: "switch" }));

export const privacy = element("div", { class: "privacy" }, remember, optOut, element("p", { role: "status" }, status));

/**
 * @param {import("../types.js").Suggestions} suggestions
 * @param {(choice: import("../types.js").Choice) => Promise<void>} choose
 */
export const drawPrivacy = ({ visitor, labels }, choose) => {
  const locked = !!navigator.globalPrivacyControl;
  /**
   * @param {HTMLButtonElement} button
   * @param {string} label
   * @param {boolean} on
   * @param {import("../types.js").Choice} choice
   */
  const drawSwitch = (button, label, on, choice) => {
    button.textContent = label;
    button.disabled = locked;
    button.setAttribute("aria-checked", `${on}`);
    button.onclick = () => choose(on ? "anonymous" : choice).catch(() => say(labels.status_failed));
  };
  drawSwitch(remember, labels.remember, visitor === "remembered", "remember");
  drawSwitch(optOut, labels.opt_out, visitor === "off", "off");
  say(labels[`status_${locked ? "privacy_control" : visitor}`]);
};

/**
 * A screen reader speaks on every write, so write only news.
 * @param {string} text
 */
const say = (text) => {
  if (status.textContent !== text) status.textContent = text;
};
