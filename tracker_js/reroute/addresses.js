// Recognising the origin's address. The tag holds only the CRC-32 of its host, which a site may not want in its pages.

export const tag = /** @type {HTMLScriptElement} */ (document.currentScript);

const origin = Number(tag.dataset.from);

/** @param {string} host */
const checksum = (host) => {
  let crc = -1;
  for (const letter of host) {
    crc ^= letter.charCodeAt(0);
    for (let bit = 8; bit--; ) crc = (crc >>> 1) ^ (crc & 1 && 0xedb88320);
  }
  return ~crc >>> 0;
};

/**
 * The same address at the proxy if it names the origin, and otherwise the very value that was given.
 * @template T
 * @param {T} address
 * @returns {T | string}
 */
export const rerouted = (address) => {
  if (typeof address !== "string" && !(address instanceof URL)) return address;
  try {
    const url = new URL(address, document.baseURI);
    if (/^(http|ws)s?:/.test(url.protocol) && checksum(url.host) === origin) {
      const base = url.protocol.startsWith("ws") ? location.origin.replace("http", "ws") : location.origin;
      return base + url.pathname + url.search + url.hash;
    }
  } catch {} // the browser reports a bad address in its own words
  return address;
};

/**
 * Reroutes the quoted addresses in a style rule or an import map.
 * @param {string} text
 */
export const reroutedIn = (text) =>
  text.replace(/"((?:https?:)?\\?\/\\?\/[^"]*)"/g, (quoted, written) => {
    const address = written.replaceAll("\\/", "/");
    return rerouted(address) === address ? quoted : `"${rerouted(address)}"`;
  });
