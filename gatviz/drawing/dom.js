// Building elements. Text only ever becomes text nodes, so a user's names stay text.

/** @typedef {Node | string | false | null | undefined} Child the last three are left out */

/**
 * @param {string} tag an element name, with optional ".class" suffixes, which get the prefix "gv-"
 * @param {Record<string, unknown>} [properties] names with a dash, and `role`, are attributes
 * @param {...Child} children
 * @returns {any} whichever kind of element the tag names
 */
export function element(tag, properties = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const made = document.createElement(name);
  made.classList.add(...classes.map((word) => `gv-${word}`));
  for (const [key, value] of Object.entries(properties)) {
    if (key.includes("-") || key === "role") made.setAttribute(key, String(value));
    else Object.assign(made, { [key]: value });
  }
  made.append(...present(children));
  return made;
}

/**
 * Replace a container's children, keeping the keyboard on the control with the same `data-key`.
 * @param {HTMLElement} container
 * @param {...Child} children
 */
export function refill(container, ...children) {
  const active = document.activeElement;
  const key = container.contains(active) ? active?.getAttribute("data-key") : null;
  container.replaceChildren(...present(children));
  if (!key) return;
  /** @type {NodeListOf<HTMLElement>} */
  const controls = container.querySelectorAll("[data-key]");
  const successor = [...controls].find((control) => control.dataset.key === key);
  successor?.focus({ preventScroll: true });
}

/** @param {Child[]} children */
function present(children) {
  return /** @type {(Node | string)[]} */ (children.filter(Boolean));
}

/**
 * A style attribute.
 * @param {Record<string, number>} lengths in pixels
 */
export function inPixels(lengths) {
  const rules = Object.entries(lengths).map(([name, length]) => `${name}:${length}px`);
  return rules.join(";");
}
