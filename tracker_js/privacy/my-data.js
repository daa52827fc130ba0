// A remembered visitor's own data: the list, the download, and erasing it.

import { format } from "../calendar/days.js";
import { element } from "../panel/elements.js";
import { endpoint, isRemote } from "../panel/server.js";
import { attempt } from "../tracker/storage.js";
import { button, close, open } from "./drawer.js";
import { fetchJson, fetchSummary, request } from "./records.js";

/** @typedef {import("./drawer.js").Context} Context */
/** @typedef {import("../types.js").Choice} Choice */

const LIST_TIMEOUT_MS = 30_000;
/** Someone who has pressed a switch will not stay long. */
const SWITCH_TIMEOUT_MS = 2000;

let erasing = false;
/** Whether a switch has been pressed, and its question is still to come. */
let leaving = false;

/**
 * Opens or closes the list.
 * @param {Context} context
 * @param {HTMLElement} control
 * @param {HTMLElement} optOut takes the focus once the control has gone
 */
export const toggle = async (context, control, optOut) => {
  if (erasing) return;
  const { labels, say } = context;
  const dismiss = () => dismissTo(context, control);
  if (control.getAttribute("aria-expanded") === "true") return dismiss();

  /** @type {(heading: string, ...content: Node[]) => void} */
  const show = (heading, ...content) => {
    open(context, heading, content, dismiss, () => control.setAttribute("aria-expanded", "false"));
    control.setAttribute("aria-expanded", "true");
  };
  const confirm = () =>
    show(
      labels.my_data_confirm,
      element("p", {}, labels.my_data_confirm_detail),
      actions(
        // The second half of a double click on "Erase…" may land here, and confirms nothing.
        button(labels.my_data_erase_now, ({ detail }) => detail < 2 && erase(context, "off", optOut), "erase"),
        button(labels.my_data_cancel, dismiss),
      ),
    );

  const list = element("div");
  show(
    labels.my_data,
    list,
    actions(downloadLink(labels), button(labels.my_data_erase, confirm), button(labels.my_data_close, dismiss)),
  );
  say(labels.my_data_loading);
  const news = await fetchSummary(LIST_TIMEOUT_MS).then(
    ({ count, latest }) => {
      if (count) list.append(drawViews(latest, labels));
      return counted(labels[count > latest.length ? "my_data_count_more" : "my_data_count"], count).replace(
        "{shown}",
        `${latest.length}`,
      );
    },
    (status) => refusal(labels, status) ?? labels.my_data_failed,
  );
  if (!erasing) {
    if (list.isConnected) say(news);
    else if (control.getAttribute("aria-expanded") === "true") context.sayConsent();
  }
};

/**
 * Makes a choice at once, but offers to erase before the cookie loses the key to the data.
 * @param {Context} context
 * @param {HTMLElement} pressed
 * @param {Choice} choice
 * @param {Choice} earlier what "Cancel" goes back to
 */
export const leave = async (context, pressed, choice, earlier) => {
  if (erasing || leaving) return;
  const { view, labels, say, choose } = context;
  /** @type {(choice: Choice, keepKey?: boolean) => Promise<unknown>} */
  const save = (choice, keepKey) => choose(choice, keepKey).catch(() => say(labels.status_failed));
  // Whoever walks away from the question leaves the data stored.
  const walkAway = () => erasing || save(choice);
  const settled = () => view.removeEventListener("pagehide", walkAway);
  /** @type {typeof save} */
  const end = async (choice, keepKey) => {
    if (erasing) return;
    settled();
    await save(choice, keepKey);
    close();
    pressed.focus();
  };
  close();
  if (choice === "remember") return end(choice);
  leaving = true;
  view.addEventListener("pagehide", walkAway);
  await save(choice, true);
  const hasData = await fetchSummary(SWITCH_TIMEOUT_MS).then(
    ({ count }) => count > 0,
    (status) => status !== 403,
  );
  leaving = false;
  if (!hasData) return end(choice);
  const cancel = () => end(earlier, true);
  const answers = actions(
    button(labels.my_data_erase_now, () => erase(context, choice, pressed), "erase"),
    button(labels.my_data_keep, () => end(choice)),
    button(labels.my_data_cancel, cancel),
  );
  open(context, labels.my_data_leaving, [element("p", {}, labels.my_data_leaving_detail), answers], cancel, settled);
};

/**
 * @param {Context} context
 * @param {Choice} choice what the visitor is afterwards
 * @param {HTMLElement} focused
 */
const erase = async ({ labels, say, choose, showOff }, choice, focused) => {
  if (erasing) return;
  erasing = true;
  say(labels.my_data_erasing);
  try {
    const { erased } = await fetchJson("erase", { method: "POST", keepalive: true });
    // The answer has set the opt-out cookie, whatever becomes of the next request.
    showOff();
    const state = await choose(choice).then(
      () => choice,
      () => "off",
    );
    focused.focus();
    say(`${counted(labels.my_data_erased, erased)} ${labels[`status_${state}`]}`);
  } catch (status) {
    say(`${labels.my_data_not_erased} ${refusal(labels, status) ?? labels.my_data_retry}`);
  }
  erasing = false;
};

/**
 * @param {Context} context
 * @param {HTMLElement} opener
 */
const dismissTo = ({ sayConsent }, opener) => {
  if (erasing) return;
  close();
  opener.focus();
  sayConsent();
};

/**
 * @param {import("./records.js").Summary["latest"]} views
 * @param {import("../types.js").Labels} labels
 */
const drawViews = (views, labels) => {
  const when = format({ dateStyle: "medium", timeStyle: "short" });
  const rows = views.map(({ url, time, ...details }) => {
    const values = Object.values(details).flat();
    return element(
      "li",
      {},
      element("bdi", {}, attempt(() => decodeURI(url)) ?? url),
      element("time", {}, when.format(time)),
      element("small", { dir: "auto" }, values.filter((value) => value !== "_masked_").join(" · ")),
    );
  });
  // It scrolls and holds no link, so the keyboard needs a stop on it.
  return element("ul", { tabindex: "0", "aria-label": labels.my_data_list }, ...rows);
};

/** @param {import("../types.js").Labels} labels */
const downloadLink = (labels) => {
  const link = element("a", { href: `${endpoint}me.jsonl`, download: "" }, labels.my_data_download);
  if (isRemote) {
    link.onclick = async (event) => {
      event.preventDefault();
      // As a link, the download would not say which site's page asks.
      const file = await (await request("me.jsonl")).blob();
      element("a", { href: URL.createObjectURL(file), download: "my-visits.jsonl" }).click();
    };
  }
  return link;
};

/** @param {Node[]} controls */
const actions = (...controls) => element("div", { class: "actions" }, ...controls);

/** @type {(label: string, count: number) => string} */
const counted = (label, count) => label.replace("{count}", `${count}`);

/** @type {(labels: import("../types.js").Labels, status: unknown) => string | undefined} */
const refusal = (labels, status) => ({ 403: labels.my_data_unknown, 429: labels.my_data_busy })[`${status}`];
