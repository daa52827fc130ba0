// A reason that a whole list shares is said once, above it.

/**
 * The reason of every item in a list of two or more, or else "".
 * @param {{ reason: string }[]} items
 */
export const sharedReason = (items) =>
  items[1] && items.every((item) => item.reason === items[0].reason) ? items[0].reason : "";
