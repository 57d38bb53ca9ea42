// Small things that Python has built in, or in gatviz.messages.

/** @param {number} length */
export function range(length) {
  return Array.from({ length }, (_, index) => index);
}

/** @param {number[]} values */
export function sum(values) {
  return values.reduce((total, value) => total + value, 0);
}

/** @param {Iterable<number>} values */
export function ascending(values) {
  return [...values].sort((a, b) => a - b);
}

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
export function clamp(value, low, high) {
  return Math.min(high, Math.max(low, value));
}

/**
 * One line of at most `length` letters.
 * @param {string} text
 * @param {number} length
 * @param {number} [tail] letters kept from the end, which often tell names apart
 */
export function shorten(text, length, tail = 0) {
  const tidy = text.replace(/\s+/g, " ").trim();
  if (tidy.length <= length) return tidy;
  const letters = [...tidy]; // a string's length counts some letters twice
  if (letters.length <= length) return tidy;
  const start = letters.slice(0, length - 1 - tail).join("");
  const end = letters.slice(letters.length - tail).join("");
  return `${start}…${end}`;
}
