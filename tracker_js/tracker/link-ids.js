// The ids of recommender/markup/link_ids.py, for links that the proxy never saw.

/** @param {Element} link */
const target = (link) =>
  /** @type {string} */ (link.getAttribute("href"))
    .trim()
    .replace(/^(https?:)?\/\/([^/?#]*?)(:80|:443)?(?![^/?#])/i, (all, _, host) =>
      host.toLowerCase() === location.host ? "" : all,
    );

/**
 * @param {HTMLElement} link
 * @param {boolean} stamped whether `data-fp` still holds: frameworks reuse a link's element from route to route
 */
export const linkId = (link, stamped) => {
  if (stamped && link.dataset.fp) return link.dataset.fp;
  const wanted = target(link);
  let crc = -1;
  let number = 0;
  let passed = false;
  for (const byte of new TextEncoder().encode(wanted)) {
    crc ^= byte;
    for (let bit = 8; bit--; ) crc = (crc >>> 1) ^ (crc & 1 && 0xedb88320);
  }
  // Links that a script added are numbered after the stamped ones, so that no two share an id.
  for (const other of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("a[href]"))) {
    passed ||= other === link;
    if ((!passed || (stamped && other.dataset.fp)) && target(other) === wanted) number++;
  }
  return `${hex(~crc >>> 0)}-${number}`;
};

/** @param {number} word */
export const hex = (word) => word.toString(16).padStart(8, "0");
