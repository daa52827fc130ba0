// Tells the site's other tabs of the visitor's choice.

/** A message says whether recording has just resumed after "Don't track me". */
export const choices = new BroadcastChannel("footpath");

/** @param {Response} answer to the request that saved the choice */
export const announce = (answer) => {
  const resumed = answer.headers.has("footpath-resumed");
  choices.postMessage(resumed);
  return resumed;
};
