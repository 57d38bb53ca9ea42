// The viewer's words. As in gatviz/messages, the English stands where it is used, and is looked up
// in the translations that come with the drawing's data.

// {name}, {name:,} or {name:singular|plural}
const PLACEHOLDER = /\{(\w+)(?::([^{}|]+)\|([^{}]+)|:,)?\}/g;

/** @type {Record<string, string>} */
const translations = {};

/**
 * A page has one language, and each of its parts brings its own words.
 * @param {Record<string, string>} words each template's translation
 */
export function useWords(words) {
  Object.assign(translations, words);
}

/**
 * The template in the reader's language, with its values filled in.
 * @param {string} template one string literal, so that the catalogue's script finds it
 * @param {Record<string, string | number>} values
 */
export function tr(template, values = {}) {
  const text = translations[template] ?? template;
  return text.replace(PLACEHOLDER, (_, name, singular, plural) => {
    const value = values[name];
    if (!singular) return String(value);
    return `${value.toLocaleString("en")} ${value === 1 ? singular : plural}`;
  });
}

/**
 * What a focus view shows.
 * @param {string} direction
 * @param {string} name the focus's
 */
export function focusTitle(direction, name) {
  if (direction === "received") return tr("{name} listens to", { name });
  return tr("{name} is heard by", { name });
}

/**
 * @param {string | undefined} unit of the timeline
 * @param {number} epoch
 */
export function epochTitle(unit, epoch) {
  return unit === "step" ? tr("Step {step}", { step: epoch }) : tr("Epoch {epoch}", { epoch });
}
