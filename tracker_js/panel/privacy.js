// "Remember me" and "Don't track me": two switches. With both off, the visitor is anonymous.

import { element } from "./elements.js";
import { addStyles } from "./styles.js";

/** @typedef {import("../types.js").Choice} Choice */

const status = element("bdi");
const [remember, optOut] = [0, 1].map(() => element("button", { type: "button", role: "switch" }));
const myData = element("button", { type: "button", "aria-expanded": "false" });
const foot = element("div", { class: "foot" }, element("p", { role: "status" }, status), myData);

export const privacy = element("div", { class: "privacy" }, remember, optOut, foot);

/** @type {typeof import("../my-data/main.js") | undefined} */
let script;
/** @type {string[]} the tracker's own array, which is a new one in each view */
let latestTrail;

const load = async () => {
  /** @type {typeof import("../my-data/main.js")} */
  const loaded = await import(`${location.origin}/_footpath/my-data.js`);
  addStyles(loaded.css);
  script = loaded;
  return loaded;
};

/**
 * @param {Pick<import("../types.js").Suggestions, "visitor" | "labels">} suggestions
 * @param {string[]} trail
 * @param {(choice: Choice) => Promise<void>} choose
 */
export const drawPrivacy = ({ visitor, labels }, trail, choose) => {
  const locked = !!navigator.globalPrivacyControl;
  const remembered = visitor === "remembered";
  latestTrail = trail;
  /** @type {import("../my-data/drawer.js").Context} */
  const context = {
    privacy,
    labels,
    say,
    choose,
    trail: () => latestTrail,
    showOff: () => drawPrivacy({ visitor: "off", labels }, latestTrail, choose),
  };
  /**
   * @param {HTMLButtonElement} button
   * @param {string} label
   * @param {boolean} on
   * @param {Choice} choice
   */
  const drawSwitch = (button, label, on, choice) => {
    const wanted = on ? "anonymous" : choice;
    const save = () => choose(wanted).catch(() => say(labels.status_failed));
    button.textContent = label;
    button.disabled = locked;
    button.setAttribute("aria-checked", `${on}`);
    // Either switch drops the cookie, the only key to their data. A script that fails must not block the choice.
    button.onclick = remembered ? () => load().then(({ leave }) => leave(context, button, wanted, save), save) : save;
  };
  drawSwitch(remember, labels.remember, remembered, "remember");
  drawSwitch(optOut, labels.opt_out, visitor === "off", "off");
  myData.textContent = labels.my_data;
  myData.hidden = !remembered;
  myData.onclick = () =>
    load().then(
      ({ toggle }) => toggle(context, myData, optOut),
      () => say(labels.my_data_failed),
    );
  if (!remembered) script?.close();
  say(labels[`status_${locked ? "privacy_control" : visitor}`]);
};

/**
 * A screen reader speaks on every write, so write only news.
 * @param {string} text
 */
const say = (text) => {
  if (status.textContent !== text) status.textContent = text;
};
