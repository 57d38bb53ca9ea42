// What a lesson works with: its part of the page, its settings and its text.
import { element } from "../drawing/dom.js";

/** @import { Course } from "./course.js" */
/** @import { Setting } from "./settings.js" */

/**
 * @typedef {Record<string, string | number | Node>} Facts what a text can quote, by name
 * @typedef {() => Facts | Promise<Facts>} Draw brings a lesson's drawings in line with its settings
 *
 * @typedef {object} Prose a Markdown file, as prose.py gives it
 * @property {string} title
 * @property {Record<string, string>} sections as HTML
 * @property {{html: string, isRight: boolean}[]} options
 */

export class Desk {
  /** @type {Setting<any>[]} */
  settings = [];

  /**
   * @param {Course} course
   * @param {Prose} prose
   */
  constructor(course, prose) {
    this.course = course;
    this.place = course.place;
    this.prose = prose;
    this.root = element("div.co-desk");
  }

  get isRevealed() {
    return this.place.isRevealed;
  }

  /** @returns {[string, string][]} */
  get inLink() {
    const changed = this.settings.filter((setting) => setting.isChanged);
    return changed.map((setting) => [setting.name, String(setting.value)]);
  }

  redraw() {
    this.course.redraw();
  }

  /** @param {string} words */
  notify(words) {
    this.course.notify(words);
  }

  /**
   * A section of the lesson's file.
   * @param {string} section
   * @param {Facts} [facts]
   */
  say(section, facts) {
    return filledIn(this.prose.sections[section], facts);
  }

  /**
   * The same as plain text, for a title or a button.
   * @param {string} section
   * @param {Facts} [facts]
   */
  words(section, facts) {
    return this.say(section, facts).textContent.trim();
  }
}

/**
 * @param {string} html made by prose.py, in which whatever a lecturer wrote is escaped
 * @param {Facts} facts
 * @returns {DocumentFragment}
 */
export function filledIn(html, facts = {}) {
  const { content } = element("template", { innerHTML: html });
  for (const slot of content.querySelectorAll("[data-fact]")) {
    const fact = facts[slot.dataset.fact] ?? `{{${slot.dataset.fact}}}`;
    slot.append(fact instanceof Node ? fact.cloneNode(true) : String(fact));
  }
  return content;
}

/**
 * The first cell of each row is its heading.
 * @param {string[]} header
 * @param {(string | number)[][]} rows
 * @param {number[]} lit the columns that stand out
 */
export function figureTable(header, rows, lit = []) {
  /** @type {(tag: string, cell: string | number, column: number, scope?: string) => HTMLElement} */
  function cellOf(tag, cell, column, scope) {
    const name = lit.includes(column) ? `${tag}.co-lit` : tag;
    return element(name, scope ? { scope } : {}, String(cell));
  }
  const titles = header.map((title, column) => cellOf("th", title, column, "col"));
  const lines = rows.map((row) => {
    const cells = row.map((cell, at) => (at ? cellOf("td", cell, at) : cellOf("th", cell, 0, "row")));
    return element("tr", {}, ...cells);
  });
  const head = element("thead", {}, element("tr", {}, ...titles));
  return element("div.co-table", {}, element("table", {}, head, element("tbody", {}, ...lines)));
}
