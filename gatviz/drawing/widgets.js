// The kinds of control that the toolbar is made of. Each has a `data-key`, by which `refill` keeps
// the keyboard on it.
import { element, refill } from "./dom.js";

/**
 * @template Value
 * @typedef {object} Choice
 * @property {string} key
 * @property {[Value, string][]} options each value with its words
 * @property {Value} current
 * @property {(value: Value) => void} pick
 * @property {string} [label]
 * @property {string} [help]
 */

export const MAX_BUTTONS = 9;

/**
 * @param {string} text
 * @param {() => void} onclick
 * @param {Record<string, unknown>} [properties]
 */
export function button(text, onclick, properties = {}) {
  return element("button", { onclick, "data-key": text, ...properties }, text);
}

/** @param {HTMLElement[]} buttons */
export function buttonGroup(buttons, label = "", help = "") {
  const group = element("div.group", { role: "group", title: help });
  if (label) group.append(element("span.quiet", {}, label));
  group.append(element("div.buttons", {}, ...buttons));
  return group;
}

/**
 * Buttons, or a list if there are many.
 * @template Value
 * @param {Choice<Value>} choice
 */
export function chooser(choice) {
  const { key, options, current, pick, label, help } = choice;
  if (options.length > MAX_BUTTONS) return dropDown(choice);
  const buttons = options.map(([value, text]) => {
    const state = { "aria-pressed": value === current, "data-key": `${key} ${value}` };
    return button(text, () => pick(value), state);
  });
  return buttonGroup(buttons, label, help);
}

/**
 * @template Value
 * @param {Choice<Value>} choice
 */
export function dropDown({ key, options, current, pick, label = "" }, { showsLabel = true } = {}) {
  const select = element("select", { "data-key": key, ariaLabel: label });
  for (const [value, text] of options) {
    select.append(element("option", { selected: value === current }, text));
  }
  select.onchange = () => {
    const [value] = options[select.selectedIndex];
    pick(value);
  };
  const caption = showsLabel ? element("span.quiet", {}, label) : null;
  return element("label.group", {}, caption, select);
}

/**
 * @param {string} label
 * @param {boolean} checked
 * @param {() => void} onchange
 */
export function checkbox(label, checked, onchange) {
  const box = element("input", { type: "checkbox", checked, onchange, "data-key": label });
  return element("label.group", {}, box, label);
}

/** Controls behind a button. Escape closes it, and so does a press anywhere else. */
export class Menu {
  constructor() {
    this.summary = element("summary");
    this.items = element("div.menu");
    this.root = element("details.display", {}, this.summary, this.items);
    addEventListener("keydown", ({ key }) => {
      if (key === "Escape") this.root.open = false;
    });
    addEventListener("pointerdown", ({ target }) => {
      if (!this.root.contains(target)) this.root.open = false;
    });
  }

  /**
   * @param {string} title
   * @param {HTMLElement[]} items with none, the menu is hidden
   */
  fill(title, items) {
    this.root.hidden = !items.length;
    this.summary.textContent = title;
    refill(this.items, ...items);
  }
}
