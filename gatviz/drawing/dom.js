// Building elements. Text only ever becomes text nodes, so a user's names stay text.

/**
 * @param {string} tag an element name, with optional ".class" suffixes
 * @param {Record<string, any>} [properties] names with a dash, and `role`, are attributes
 * @param {...(Node | string | false | null | undefined)} children
 * @returns {any}
 */
export function element(tag, properties = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const made = document.createElement(name);
  made.classList.add(...classes.map((word) => `gv-${word}`));
  for (const [key, value] of Object.entries(properties)) {
    if (key.includes("-") || key === "role") made.setAttribute(key, value);
    else Object.assign(made, { [key]: value });
  }
  made.append(.../** @type {(Node | string)[]} */ (children.filter(Boolean)));
  return made;
}

/**
 * Replace a container's children, keeping the keyboard on the control with the same `data-key`.
 * @param {HTMLElement} container
 * @param {...(Node | string | false | null | undefined)} children
 */
export function refill(container, ...children) {
  const active = /** @type {HTMLElement | null} */ (document.activeElement);
  const key = container.contains(active) ? active?.dataset.key : undefined;
  container.replaceChildren(.../** @type {(Node | string)[]} */ (children.filter(Boolean)));
  const controls = /** @type {NodeListOf<HTMLElement>} */ (
    container.querySelectorAll("[data-key]")
  );
  if (key)
    [...controls].find((control) => control.dataset.key === key)?.focus({ preventScroll: true });
}

/** @param {number} length */
export const range = (length) => Array.from({ length }, (_, index) => index);

/** @param {number} value @param {number} low @param {number} high */
export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

/** @param {string} text @param {number} length @param {number} [tail] letters kept from the end */
export function shorten(text, length, tail = 0) {
  const tidy = text.replace(/\s+/g, " ").trim();
  const letters = tidy.length > length ? [...tidy] : [];
  if (letters.length <= length) return tidy;
  return [
    ...letters.slice(0, length - 1 - tail),
    "…",
    ...letters.slice(letters.length - tail),
  ].join("");
}

/** @type {Record<string, string>} */
const ESCAPES = { "&": "&amp;", "<": "&lt;", ">": "&gt;", $: "&#36;", "%": "&#37;" };
/** A user's text, made inert for Plotly. @param {string} text */
export const plain = (text) => text.replace(/[&<>$%]/g, (letter) => ESCAPES[letter]);
