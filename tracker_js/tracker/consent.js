// Saves the visitor's choice, and tells the site's other tabs.

import { post } from "./post.js";

/** A message says whether recording has just resumed after "Don't track me". */
export const choices = new BroadcastChannel("footpath");

/** @param {import("../types.js").Choice} choice */
export const saveChoice = async (choice) => {
  const resumed = (await post("consent", { choice })).headers.has("footpath-resumed");
  choices.postMessage(resumed);
  return resumed;
};
