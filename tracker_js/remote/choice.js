// Applies "Don't track me" at once and makes it persist, for a Footpath on another host.

import { ask, endpoint, isRemote, ofSite } from "../panel/server.js";
import { attempt, clearIfOff, OPTED_OUT } from "../tracker/storage.js";

export const optOutHere = () =>
  attempt(() => {
    localStorage[OPTED_OUT] = 1;
    clearIfOff();
  });

/**
 * Like `ask`, but an opt-out holds at once, whatever becomes of the request.
 * @param {string} address
 * @param {RequestInit} options
 */
export const send = (address, options) => {
  if (isRemote && address.endsWith("consent") && `${options.body}`.includes('"off"')) optOutHere();
  return ask(address, options);
};

/**
 * Safari empties a site's storage after seven days, and keeps a neighbouring host's cookie no longer, unless it came
 * with a navigation. This one is answered with 204, so the page stays.
 */
export const persistOptOut = () => {
  if (isRemote && navigator.vendor.startsWith("Apple")) location.assign(`${endpoint}renew?${ofSite}`);
};
