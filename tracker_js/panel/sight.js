// What the visitor can see.

/** @type {IntersectionObserver | undefined} */
let sight;

/**
 * From now on, a section's id is added to `shown` once one of its watched links is on the screen.
 * @param {string[]} shown
 */
export const resetSight = (shown) => {
  sight?.disconnect();
  sight = new IntersectionObserver(
    (entries) => {
      for (const { target, intersectionRatio } of entries) {
        const id = target.getAttribute("data-fp-section");
        if (id && intersectionRatio >= 0.5 && !shown.includes(id)) shown.push(id);
      }
    },
    { threshold: 0.5 },
  );
};

/** @param {HTMLElement} body */
export const watchLinks = (body) => {
  for (const link of body.querySelectorAll("a")) sight?.observe(link);
};
