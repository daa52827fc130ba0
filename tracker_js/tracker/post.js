// Sending to the proxy.

/** From the origin, since a `<base>` may name another site. */
export const endpoint = `${location.origin}/_footpath/`;

/**
 * @param {string} path
 * @param {unknown} body
 */
export const post = async (path, body) => {
  // Unlike a beacon, this has an answer, and names its true origin under any referrer policy.
  const answer = await fetch(endpoint + path, { method: "POST", body: JSON.stringify(body), keepalive: true });
  if (!answer.ok) throw Error(answer.url);
  return answer;
};
