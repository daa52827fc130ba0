// The events under the month, and the way to subscribe to them.

import { element, icon } from "../panel/elements.js";
import { endpoint, ofSite } from "../panel/server.js";
import { format, moment, whenText } from "./days.js";

/**
 * @param {import("./days.js").Listing} event
 * @param {string} section
 * @param {import("../types.js").Labels} labels
 */
export const drawEvent = (event, section, labels) => {
  const start = moment(event.start);
  const day = format({ day: "numeric" })
    .formatToParts(start)
    .find((part) => part.type === "day")?.value;
  const leaf = element(
    "time",
    { datetime: event.start },
    element("b", {}, day ?? ""),
    " ",
    format({ month: "short" }).format(start),
  );
  const details = [whenText(event), ...(event.place ? [" · ", element("bdi", {}, event.place)] : [])];
  const link = element(
    "a",
    { href: location.origin + event.url, "data-fp-section": section },
    leaf,
    element("span", { class: "title" }, element("bdi", {}, event.title)),
    element("span", { class: "reason details" }, ...details),
    event.reason && element("span", { class: "reason" }, element("bdi", {}, event.reason)),
  );
  const label = labels.calendar_download.replace("{title}", () => event.title);
  // A button, so that every link in a section is a suggested page.
  const save = element(
    "button",
    { type: "button", class: "round", title: label, "aria-label": label },
    icon("", "M12 4v11m-4.5-4.5 4.5 4.5 4.5-4.5M5 20h14"),
  );
  save.onclick = () => element("a", { href: `${endpoint}event.ics?id=${event.id}${ofSite}`, download: "" }).click();
  return element("li", event.highlighted ? { class: "highlighted" } : {}, link, save);
};

/**
 * @param {string} path
 * @param {import("../types.js").Labels} labels
 */
export const drawSubscription = (path, labels) => {
  const address = new URL(path, endpoint) + ofSite;
  const field = element("input", { readonly: "", value: address, dir: "ltr", "aria-label": labels.calendar_address });
  field.onfocus = () => field.select();
  const open = element("button", { type: "button" }, labels.calendar_open);
  open.onclick = () => location.assign(address.replace(/^https?/, "webcal"));
  return element(
    "details",
    {},
    element("summary", {}, labels.calendar_subscribe),
    element("p", {}, labels.calendar_advice),
    element("div", {}, field, open),
  );
};
