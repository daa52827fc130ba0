// The privacy choices. "Remember me" and "Don't track me" are switches. With both off, the visitor is anonymous.

import { element } from "../panel/elements.js";
import { persistOptOut } from "../remote/choice.js";
import { choices } from "../tracker/consent.js";
import { close } from "./drawer.js";
import { leave, toggle } from "./my-data.js";
import css from "./privacy.css";
import { fetchJson, saveChoice } from "./records.js";

/** @typedef {import("../types.js").Choice} Choice */

/**
 * @param {HTMLElement} main in this window or in a frame, with the paragraph that the switches follow
 * @param {import("../types.js").Labels} labels
 */
export const drawChoices = (main, labels) => {
  const view = /** @type {typeof window} */ (main.ownerDocument.defaultView);
  /** @type {import("./records.js").ConsentState} */
  let consent = { visitor: "anonymous", has_data: false, locked: false };

  /**
   * @param {string} name its label
   * @param {Choice} choice
   */
  const drawSwitch = (name, choice) => {
    const attributes = { type: "button", role: "switch", "aria-checked": "false", "aria-describedby": name };
    const button = element("button", attributes, labels[name]);
    button.onclick = () => {
      if (consent.locked) return;
      // A browser's proxy remembers people unless they say otherwise.
      const undone = consent.keeps_key && choice === "off" ? "remember" : "anonymous";
      const wanted = button.ariaChecked === "true" ? undone : choice;
      const earlier = consent.visitor === "remembered" ? "remember" : consent.visitor;
      // The cookie is the only key to their data, unless a browser's proxy knows them.
      if (consent.has_data && !consent.keeps_key) leave(context, button, wanted, earlier);
      else choose(wanted).catch(() => say(labels.status_failed));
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

  const sayConsent = () => say(labels[`status_${consent.locked ? "privacy_control" : consent.visitor}`]);

  /** @param {Partial<import("./records.js").ConsentState>} news */
  const draw = (news) => {
    consent = { ...consent, ...news };
    consent.locked ||= !!navigator.globalPrivacyControl;
    remember.button.ariaChecked = `${consent.visitor === "remembered" && !consent.locked}`;
    optOut.button.ariaChecked = `${consent.visitor === "off" || consent.locked}`;
    // Not `disabled`, so that the switches can still be reached and read.
    for (const { button } of [remember, optOut]) button.ariaDisabled = `${consent.locked}`;
    if (consent.cookies === false) remember.row.style.display = "none";
    myData.hidden = !consent.has_data;
    if (!consent.has_data) close();
    sayConsent();
  };

  const refresh = () => fetchJson("visitor").then(draw, () => say(labels.my_data_failed));

  /** @type {import("./drawer.js").Context["choose"]} */
  const choose = async (choice, keepKey = false) => {
    await saveChoice(choice, keepKey);
    if (choice === "off" && !keepKey && consent.cookies !== false) persistOptOut();
    const has_data = consent.keeps_key || keepKey || choice === "remember";
    draw({ visitor: choice === "remember" ? "remembered" : choice, has_data });
  };

  /** @type {import("./drawer.js").Context} */
  const context = {
    view,
    foot,
    labels,
    say,
    sayConsent,
    choose,
    showOff: () => draw({ visitor: "off", has_data: false }),
  };

  myData.onclick = () => toggle(context, myData, optOut.button);
  choices.onmessage = refresh;
  view.addEventListener("pageshow", (event) => event.persisted && refresh());

  const sheet = new view.CSSStyleSheet();
  sheet.replaceSync(css);
  view.document.adoptedStyleSheets = [sheet];
  // The switches appear only once they say what is true.
  refresh().then(() =>
    main.querySelector("p")?.after(element("div", { class: "card" }, remember.row, optOut.row, foot)),
  );
};
