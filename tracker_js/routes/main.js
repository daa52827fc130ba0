// Which changes of the address are new pages. The tracker imports this only once a page changes its own address.

/**
 * A rough copy of the cleaning in recommender/urls/. It only decides whether two addresses are one page.
 * @param {string} url
 * @param {boolean} [replaced] by `replaceState`, in which a page keeps its state: coordinates, filters, typed words
 */
const page = (url, replaced) =>
  url
    .replace(/index\.html?/, "")
    .replace(replaced ? /[\d/@=-]*\.\d+[,/]-?\d+\.\d.*|\/(?=\?|$)/ : "", "")
    .split(/[?&]/)
    .filter(
      (part, place) =>
        !place || (replaced ? /^(page|p|id|title)=/ : /^(?!(ref|source|code)=|_|utm|mc_|.*(clid|token)=)/).test(part),
    )
    .sort()
    .join();

/** @typedef {import("../tracker/notes.js").Note} Note */

/** @type {string | undefined} */
let latest;

/**
 * What is known of the page that the address has changed to, unless it is still the same page.
 * @param {string} first the address that the view began with
 * @param {string} entered
 * @param {string[]} trail
 * @param {unknown} popped
 * @param {boolean | undefined} replaced
 * @param {typeof import("../tracker/notes.js").takeNote} takeNote
 * @returns {[url: string, status: number, note: Note | undefined, cause: { back?: boolean, from?: string }] | undefined}
 */
export const arrival = (first, entered, trail, popped, replaced, takeNote) => {
  const left = latest ?? first;
  latest = entered;
  if (page(entered, replaced) === page(left, replaced)) return;
  // Turbo and its kin have fetched the page by now.
  const fetched = /** @type {PerformanceResourceTiming[]} */ (performance.getEntriesByName(location.origin + entered));
  const from = location.origin + first;
  const note = takeNote(entered, popped || from);
  // Going forward to a hash route also fires popstate.
  const back = !!popped && !note && (trail.includes(entered) || !entered.includes("#"));
  return [entered, fetched.pop()?.responseStatus || 200, note, back ? { back } : { from }];
};
