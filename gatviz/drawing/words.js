// The viewer's words. As in gatviz/messages, the English stands where it is used, and is looked up
// in the translations that come with the drawing's data.

const PLACEHOLDER = /\{(\w+)(?::([^{}|]+)\|([^{}]+)|:,)?\}/g;

/** @type {Record<string, string>} */
let translations = {};

/** A page has one language. @param {Record<string, string>} words each template's translation */
export function useWords(words) {
  translations = words;
}

/**
 * The template in the reader's language, with its values filled in.
 * @param {string} template one string literal, so that the catalogue's script finds it
 * @param {Record<string, any>} values
 */
export function tr(template, values = {}) {
  const text = translations[template] ?? template;
  return text.replace(PLACEHOLDER, (_, name, one, many) => {
    const value = values[name];
    if (!one) return value;
    return `${value.toLocaleString("en")} ${value === 1 ? one : many}`;
  });
}

/** What a focus view shows. @param {string} direction @param {string} name the focus's */
export function focusTitle(direction, name) {
  if (direction === "received") return tr("{name} listens to", { name });
  return tr("{name} is heard by", { name });
}
