// The page of privacy choices. "Remember me" and "Don't track me" are switches. With both off, the visitor is anonymous.

import { element } from "../panel/elements.js";
import { choices } from "../tracker/consent.js";
import { close } from "./drawer.js";
import { leave, toggle } from "./my-data.js";
import css from "./privacy.css";
import { fetchStanding, saveChoice } from "./records.js";

/** @typedef {import("../types.js").Choice} Choice */

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
/** @type {import("../types.js").Labels} */
const labels = JSON.parse(main.dataset.labels ?? "");
/** @type {import("./records.js").Standing} */
let standing = { visitor: "anonymous", has_data: false, locked: false };

/**
 * @param {string} name its label
 * @param {Choice} choice
 */
const drawSwitch = (name, choice) => {
  const attributes = { type: "button", role: "switch", "aria-checked": "false", "aria-describedby": name };
  const button = element("button", attributes, labels[name]);
  button.onclick = () => {
    if (standing.locked) return;
    const wanted = button.ariaChecked === "true" ? "anonymous" : choice;
    const save = () => choose(wanted).catch(() => say(labels.status_failed));
    // Either switch drops the cookie, the only key to their data.
    if (standing.has_data) leave(context, button, wanted, save);
    else save();
  };
  return {
    button,
    row: element("div", { class: "choice" }, button, element("p", { id: name }, labels[`${name}_detail`])),
  };
};

const [remember, optOut] = [drawSwitch("remember", "remember"), drawSwitch("opt_out", "off")];
const status = element("p", { role: "status" });
const myData = element("button", { type: "button", "aria-expanded": "false", hidden: "" }, labels.my_data);
const foot = element("div", { class: "foot" }, status, myData);

/**
 * A screen reader speaks on every write, so write only news.
 * @param {string} text
 */
const say = (text) => {
  if (status.textContent !== text) status.textContent = text;
};

const sayStanding = () => say(labels[`status_${standing.locked ? "privacy_control" : standing.visitor}`]);

/** @param {Partial<import("./records.js").Standing>} news */
const draw = (news) => {
  standing = { ...standing, ...news };
  standing.locked ||= !!navigator.globalPrivacyControl;
  remember.button.ariaChecked = `${standing.visitor === "remembered" && !standing.locked}`;
  optOut.button.ariaChecked = `${standing.visitor === "off" || standing.locked}`;
  // Not `disabled`, so that the switches can still be reached and read.
  for (const { button } of [remember, optOut]) button.ariaDisabled = `${standing.locked}`;
  if (standing.cookies === false) remember.row.style.display = "none";
  myData.hidden = !standing.has_data;
  if (!standing.has_data) close();
  sayStanding();
};

const refresh = () => fetchStanding().then(draw, () => say(labels.my_data_failed));

/** @param {Choice} choice */
const choose = async (choice) => {
  await saveChoice(choice);
  draw({ visitor: choice === "remember" ? "remembered" : choice, has_data: choice === "remember" });
};

/** @type {import("./drawer.js").Context} */
const context = { foot, labels, say, sayStanding, choose, showOff: () => draw({ visitor: "off", has_data: false }) };

myData.onclick = () => toggle(context, myData, optOut.button);
choices.onmessage = refresh;
addEventListener("pageshow", (event) => event.persisted && refresh());

const sheet = new CSSStyleSheet();
sheet.replaceSync(css);
document.adoptedStyleSheets = [sheet];
if (document.referrer.startsWith(`${location.origin}/`) && document.referrer !== location.href) {
  document.querySelector("a")?.setAttribute("href", document.referrer);
}
// The switches appear only once they say what is true.
refresh().then(() => main.querySelector("p")?.after(element("div", { class: "card" }, remember.row, optOut.row, foot)));
