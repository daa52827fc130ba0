// Asks the proxy what to suggest.

/** Servers in front of the proxy refuse long request lines. */
const LONGEST_QUERY = 3800;

/**
 * @param {string[]} trail oldest first, and ending with the current page
 * @returns {Promise<import("../types.js").Suggestions | undefined>}
 */
export const fetchSuggestions = async (trail) => {
  const [url, ...earlier] = trail.map(encodeURIComponent).reverse();
  let seen = "";
  for (const page of earlier) {
    if (url.length + page.length + seen.length < LONGEST_QUERY) seen = `&seen=${page}${seen}`;
  }
  try {
    // Even an empty `seen` says that this tab knows its own trail.
    const answer = await fetch(`${location.origin}/_footpath/suggest?url=${url}${seen || "&seen="}`);
    if (answer.ok) return await answer.json();
  } catch {}
};
