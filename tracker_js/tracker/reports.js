// A report is the running total of a view, so sending one twice or late does no harm.

import { resetTotals, totals } from "./attention.js";
import { hex } from "./link-ids.js";
import { post } from "./post.js";

const FIRST_CHECKPOINT_MS = 10_000;
const LONGEST_GAP_MS = 120_000;

/** @type {object | undefined} */
let description;
/** @type {number} */
let began;
/** @type {string} */
let sent;
/** @type {number} */
let checkpoint;

/** Sends the totals if they have changed. Never rejects. */
export const report = async () => {
  const state = JSON.stringify(totals);
  if (description && !navigator.globalPrivacyControl && state !== sent) {
    sent = state;
    checkpoint = totals.active_ms + Math.min(totals.active_ms + FIRST_CHECKPOINT_MS, LONGEST_GAP_MS);
    await post("events", [{ ...description, ...totals, age_ms: Date.now() - began }]).catch(() => {
      sent = "";
    });
  }
};

/** Nothing more of this view is reported. */
export const dropView = () => {
  description = undefined;
};

/** A crash sends nothing, so a long read is saved as it goes, ever less often. */
export const reportIfDue = () => totals.active_ms >= checkpoint && report();

/** @param {import("../types.js").Arrival} arrival */
export const beginView = (arrival) => {
  let view = "";
  for (const word of crypto.getRandomValues(new Uint32Array(4))) view += hex(word);
  description = { ...arrival, view };
  began = Date.now();
  sent = "";
  resetTotals();
  return report();
};
