// Keeping "Don't track me" in the site's own storage, for a Footpath on another host.

import { ask, isRemote, OPTED_OUT } from "../panel/server.js";

/**
 * Like `ask`, but a choice is also kept here. The request still tells the earlier one.
 * @param {string} address
 * @param {RequestInit} options
 */
export const send = (address, options) => {
  const answer = ask(address, options);
  try {
    if (isRemote && /(consent|erase)$/.test(address)) {
      if (/remember|anonymous/.test(`${options.body}`)) delete localStorage[OPTED_OUT];
      else localStorage[OPTED_OUT] = "1";
    }
  } catch {}
  return answer;
};
