// A lesson's controls. Each keeps its value as text in the link, and ignores text that is not valid.
import { element } from "../drawing/dom.js";
import { tr } from "../drawing/words.js";
import { numberText } from "./notation.js";

/** @import { Desk } from "./desk.js" */

const HIGHEST_NUMBER = 9;
const NOTHING_CHOSEN = "none";

/** @template Value */
export class Setting {
  /** @type {Value[]} all that it can be, where they are few */
  stops = [];

  /**
   * @param {Desk} desk
   * @param {string} name in the link
   * @param {Value} first
   * @param {(text: string) => Value | undefined} parse
   */
  constructor(desk, name, first, parse) {
    this.desk = desk;
    this.name = name;
    this.first = first;
    this.parse = parse;
    desk.settings.push(this);
  }

  get value() {
    const text = this.desk.place.settings.get(this.name);
    return (text === undefined ? undefined : this.parse(text)) ?? this.first;
  }

  get isChanged() {
    return String(this.value) !== String(this.first);
  }

  /** @param {Value} value */
  set(value) {
    this.desk.place.settings.set(this.name, String(value));
    this.desk.redraw();
  }

  /** Bring the control in line with the value. */
  update() {}
}

/**
 * @template Value
 * @param {Value[]} stops
 * @returns {(text: string) => Value | undefined}
 */
export function oneOf(stops) {
  return (text) => stops.find((stop) => String(stop) === text);
}

/**
 * Buttons side by side.
 * @template Value
 * @extends {Setting<Value>}
 */
export class Choice extends Setting {
  /**
   * @param {Desk} desk
   * @param {string} name
   * @param {string} label
   * @param {[Value, string][]} options each value with its words
   * @param {Value} first
   */
  constructor(desk, name, label, options, first = options[0][0]) {
    const stops = options.map(([value]) => value);
    super(desk, name, first, oneOf(stops));
    this.stops = stops;
    /** @type {HTMLElement[]} */
    this.buttons = options.map(([value, words]) =>
      element("button", { onclick: () => this.set(value) }, words),
    );
    this.label = element("span", { "aria-hidden": true }, label);
    const group = element("div.co-buttons", {}, ...this.buttons);
    const properties = { role: "group", "aria-label": label, "data-setting": name };
    this.root = element("div.co-control", properties, this.label, group);
  }

  update() {
    for (const [at, button] of this.buttons.entries()) {
      button.setAttribute("aria-pressed", String(this.stops[at] === this.value));
    }
  }
}

/** @extends {Setting<number>} */
export class Slider extends Setting {
  /**
   * @param {Desk} desk
   * @param {string} name
   * @param {string} label
   * @param {number[]} stops
   * @param {number} first
   */
  constructor(desk, name, label, stops, first = stops[0]) {
    super(desk, name, first, oneOf(stops));
    this.stops = stops;
    this.input = element("input", { type: "range", max: stops.length - 1, "aria-label": label });
    this.input.oninput = () => this.set(stops[this.input.valueAsNumber]);
    const ticks = stops.map((stop) => element("span", {}, numberText(stop)));
    const scale = element("span.co-ticks", { "aria-hidden": true }, ...ticks);
    this.root = element("label.co-slider", { "data-setting": name }, label, this.input, scale);
  }

  update() {
    this.input.value = this.stops.indexOf(this.value);
    this.input.setAttribute("aria-valuetext", numberText(this.value));
  }
}

/**
 * Boxes in a row. One that is emptied, or given too much, keeps its value.
 * @extends {Setting<number[]>}
 */
export class NumberBoxes extends Setting {
  /**
   * @param {Desk} desk
   * @param {string} name
   * @param {string[]} labels
   * @param {number[]} first
   */
  constructor(desk, name, labels, first, { step = 0.5, low = -HIGHEST_NUMBER } = {}) {
    /** @param {number} value */
    const isAllowed = (value) => low <= value && value <= HIGHEST_NUMBER;
    super(desk, name, first, (text) => {
      const values = text.split(",").map((part) => (part.trim() ? Number(part) : NaN));
      return values.length === first.length && values.every(isAllowed) ? values : undefined;
    });
    const ends = { low: numberText(low), high: HIGHEST_NUMBER };
    const advice = tr("Type a number from {low} to {high}.", ends);
    /** @type {HTMLInputElement[]} */
    this.inputs = labels.map((_, at) => {
      const limits = { type: "number", step, min: low, max: HIGHEST_NUMBER };
      // The title takes the place of the browser's own advice, which is in the browser's language.
      const input = element("input", { ...limits, title: advice });
      // Each key counts at once, so the 2 of a refused 25 has to be taken back.
      let before = first[at];
      input.onfocus = () => (before = this.value[at]);
      input.oninput = () => {
        const typed = input.valueAsNumber;
        if (isAllowed(typed)) this.set(this.value.with(at, typed));
        else if (input.value) desk.notify(advice);
      };
      input.onchange = () => {
        if (isAllowed(input.valueAsNumber)) {
          before = input.valueAsNumber;
          return;
        }
        this.set(this.value.with(at, before));
        desk.notify(advice);
      };
      return input;
    });
    this.captions = labels.map((label) => element("span", {}, label));
    const boxes = this.inputs.map((input, at) => element("label", {}, this.captions[at], input));
    this.root = element("div.co-boxes", { "data-setting": name }, ...boxes);
  }

  update() {
    for (const [at, input] of this.inputs.entries()) {
      // What is being typed, such as "1.", stays as it is.
      if (input.valueAsNumber !== this.value[at]) input.value = String(this.value[at]);
    }
  }
}

/**
 * Buttons that each switch one thing on or off.
 * @extends {Setting<string[]>}
 */
export class Subset extends Setting {
  /**
   * @param {Desk} desk
   * @param {string} name
   * @param {string} label
   * @param {string[]} options
   * @param {string[]} first
   */
  constructor(desk, name, label, options, first) {
    /** @param {(option: string) => boolean} isWanted */
    function those(isWanted) {
      const wanted = options.filter(isWanted);
      return wanted.length ? wanted : [NOTHING_CHOSEN];
    }
    super(desk, name, first, (text) => {
      const parts = text.split(",");
      const isValid = parts.every((part) => part === NOTHING_CHOSEN || options.includes(part));
      return isValid ? those((option) => parts.includes(option)) : undefined;
    });
    this.options = options;
    /** @type {HTMLElement[]} */
    this.buttons = options.map((option) => {
      const onclick = () =>
        this.set(those((each) => this.value.includes(each) !== (each === option)));
      return element("button", { onclick }, option);
    });
    const properties = { role: "group", "aria-label": label, "data-setting": name };
    this.root = element("div.co-buttons", properties, ...this.buttons);
  }

  get chosen() {
    return this.value.filter((each) => each !== NOTHING_CHOSEN);
  }

  update() {
    for (const [at, button] of this.buttons.entries()) {
      button.setAttribute("aria-pressed", String(this.value.includes(this.options[at])));
    }
  }
}
