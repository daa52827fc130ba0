// The browser's storage, which holds nothing of ours but the choice itself while the visitor is not tracked.

/** No script can read the cookie, so this key repeats its "Don't track me". On a static host it is a choice itself. */
export const OPTED_OUT = "footpath-off";

/**
 * Storage can throw, and so can whatever the site has patched. None of that may reach the site's error handlers.
 * @template T
 * @param {() => T} action
 */
export const attempt = (action) => {
  try {
    return action();
  } catch {}
};

export const isOff = () => attempt(() => navigator.globalPrivacyControl || localStorage[OPTED_OUT]);

/** Whatever a script keeps, it writes through this. @param {() => unknown} write */
export const ifTracked = (write) => isOff() || attempt(write);

/** Removes the keys of all our scripts, and none of the site's. It throws where storage does. */
export const clearIfOff = () => {
  for (const store of [localStorage, sessionStorage]) {
    for (const key in store)
      if (isOff() && /^footpath(:|$|-(tab|day|list|panel|privacy)$)/.test(key)) delete store[key];
  }
};

/** @param {Response} answer to a POST. A header of the same name says that the visitor is now not tracked. */
export const followAnswer = (answer) =>
  attempt(() => {
    if (answer.headers.has(OPTED_OUT)) localStorage[OPTED_OUT] = 1;
    else delete localStorage[OPTED_OUT];
    clearIfOff();
  });
