/**
 * A language's locale, in the visitor's own variety of it where the tag names none. A bad tag gives the visitor's.
 * @param {string} language
 */
export const localeOf = (language) => {
  try {
    const page = new Intl.Locale(language.replace("_", "-"));
    const own = navigator.languages.find((tag) => tag.startsWith(`${page.language}-`));
    return page.region || page.script || !own ? page.baseName : own;
  } catch {
    return navigator.language;
  }
};
