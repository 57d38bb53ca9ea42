// The course: it turns the pages, loads each lesson's results, and keeps the address up to date.
import { useConstants } from "../drawing/constants.js";
import { element, refill } from "../drawing/dom.js";
import { tr, useWords } from "../drawing/words.js";
import { Desk } from "./desk.js";
import { averaging } from "./lessons/averaging.js";
import { explanations } from "./lessons/explanations.js";
import { maskAndSoftmax } from "./lessons/mask_and_softmax.js";
import { oneCoefficient } from "./lessons/one_coefficient.js";
import { staticAndDynamic } from "./lessons/static_and_dynamic.js";
import { learning, manyHeads } from "./lessons/two_clues.js";
import { whenItHelps } from "./lessons/when_it_helps.js";
import { whichAtoms } from "./lessons/which_atoms.js";
import { LESSON_COUNT, Place } from "./place.js";
import { Question } from "./question.js";

/** @import { Constants } from "../drawing/constants.js" */
/** @import { Plotly } from "../drawing/plotly.js" */
/** @import { Draw, Prose } from "./desk.js" */

/**
 * @typedef {object} Supplies from script.py
 * @property {Constants} constants
 * @property {Record<string, string>} words
 * @property {Prose[]} lessons
 * @property {Prose} calculation
 * @property {string} results the address of the folder that has 1.js to 9.js
 * @property {string} languageInLink or "" if the link need not name it
 *
 * @typedef {{desk: Desk, draw: Draw, question: Question}} Opened
 */

/** @type {((desk: Desk, results: any) => Draw)[]} */
const LESSONS = [
  averaging,
  oneCoefficient,
  maskAndSoftmax,
  learning,
  manyHeads,
  whenItHelps,
  staticAndDynamic,
  explanations,
  whichAtoms,
];
/** @type {Record<string, number>} a presenter's remote sends Page Down and Page Up */
const TURNS = { PageDown: 1, ArrowRight: 1, PageUp: -1, ArrowLeft: -1 };
const TAKES_ARROWS = "input:not([type=radio]), select"; // a vote leaves the focus on its option

export class Course {
  /** @type {Map<number, Promise<unknown>>} by lesson */
  results = new Map();
  /** @type {Map<number, Opened>} */
  opened = new Map();
  /** Counts redraws, so that one which is overtaken is dropped. */
  turn = 0;

  /**
   * @param {HTMLElement} parent
   * @param {Plotly} plotly
   * @param {Supplies} supplies
   * @param {Place} place where the reader was, if they have been here before
   */
  constructor(parent, plotly, supplies, place = new Place()) {
    useConstants(supplies.constants);
    useWords(supplies.words);
    this.plotly = plotly;
    this.supplies = supplies;
    this.place = place;
    this.path = location.pathname;
    place.follow(location.search);

    this.title = element("h1");
    this.buttons = element("nav.co-bar", { "aria-label": tr("Lesson") });
    this.prose = element("div.co-prose");
    this.workings = element("div.co-workings");
    this.notice = element("div.co-notice", { role: "alert" });
    const top = element("header", {}, this.title, this.buttons);
    this.root = element("div.course", { course: this }, top, this.prose, this.workings, this.notice);
    parent.append(this.root);

    this.listening = new AbortController();
    const { signal } = this.listening;
    // Captured, or a slider that was last touched would take the remote's keys for itself.
    addEventListener("keydown", (event) => this.takeKey(event), { capture: true, signal });
    addEventListener("resize", () => this.redraw(), { signal });
    this.redraw();
  }

  close() {
    this.listening.abort();
    this.turn++;
    this.root.remove();
  }

  /** @param {KeyboardEvent} event */
  takeKey(event) {
    const { key, altKey, ctrlKey, metaKey } = event;
    const target = /** @type {Element} */ (event.target);
    const isForControl = key.startsWith("Arrow") && target.closest(TAKES_ARROWS);
    const isTurn = key in TURNS && !(isForControl || altKey || ctrlKey || metaKey);
    if (!isTurn || !this.place.isPresenting || !this.root.isConnected) return;
    event.preventDefault();
    event.stopPropagation();
    this.change((place) => place.turn(TURNS[key]));
  }

  /** @param {(place: Place) => void} how */
  change(how) {
    how(this.place);
    this.redraw();
  }

  /** With a new desk, so that a zoom, an enlarged panel and a playing timeline go too. */
  reset() {
    this.opened.delete(this.place.lesson);
    this.change((place) => place.settings.clear());
  }

  /** @param {string} words */
  notify(words) {
    this.notice.textContent = words;
  }

  async redraw() {
    const turn = ++this.turn;
    const { lesson } = this.place;
    delete this.root.dataset.ready;
    this.notify("");
    let results;
    try {
      results = await this.load(lesson);
    } catch {
      this.results.delete(lesson);
      if (turn === this.turn) this.showFailure();
      return;
    }
    if (turn !== this.turn) return;

    const { desk, draw, question } = this.open(lesson, results);
    this.drawTop();
    if (desk.root.parentElement !== this.workings) refill(this.workings, desk.root);
    const facts = await draw();
    if (turn !== this.turn) return;
    for (const setting of desk.settings) setting.update();
    refill(this.prose, ...question.parts(facts));
    this.writeAddress(desk.inLink);
    this.root.dataset.ready = `${lesson} ${desk.isRevealed ? "answer" : "question"}`;
    // The next lesson comes while this one is read. If that fails, it is tried again in its turn.
    if (lesson < LESSON_COUNT) this.load(lesson + 1).catch(() => this.results.delete(lesson + 1));
  }

  showFailure() {
    this.drawTop();
    refill(this.prose);
    refill(this.workings);
    this.writeAddress([]);
    this.notify(tr("The lesson could not be loaded. Reload the page."));
  }

  /** @param {number} lesson */
  load(lesson) {
    const loading =
      this.results.get(lesson) ??
      new Promise((resolve, reject) => {
        const script = element("script", { src: `${this.supplies.results}/${lesson}.js` });
        script.onload = () => resolve(script.results);
        script.onerror = reject;
        document.head.append(script);
      });
    this.results.set(lesson, loading);
    return loading;
  }

  /**
   * @param {number} lesson
   * @param {unknown} results
   */
  open(lesson, results) {
    let opened = this.opened.get(lesson);
    if (!opened) {
      const desk = new Desk(this, this.supplies.lessons[lesson - 1]);
      opened = { desk, draw: LESSONS[lesson - 1](desk, results), question: new Question(desk) };
      this.opened.set(lesson, opened);
    }
    return opened;
  }

  /** @param {[string, string][]} settings */
  writeAddress(settings) {
    const query = this.place.query(settings, this.supplies.languageInLink);
    const hasLeft = location.pathname !== this.path;
    if (!hasLeft && query !== location.search) history.replaceState(history.state, "", query);
  }

  drawTop() {
    const { lesson, isPresenting } = this.place;
    const drawnFor = `${lesson} ${isPresenting}`;
    if (drawnFor === this.buttons.dataset.for) return;
    this.buttons.dataset.for = drawnFor;
    this.root.classList.toggle("gv-co-presenting", isPresenting);
    const titles = this.supplies.lessons.map(({ title }, at) => `${at + 1}. ${title}`);
    this.title.textContent = titles[lesson - 1];

    /** @type {(key: string, words: string, onclick: () => void, more?: object) => HTMLElement} */
    const button = (key, words, onclick, more) =>
      element("button", { onclick, "data-key": key, ...more }, words);
    /** @param {number} to */
    const go = (to) => this.change((place) => place.go(to));
    const options = titles.map((title, at) => element("option", { selected: at + 1 === lesson }, title));
    const picker = element("select", { "aria-label": tr("Lesson"), "data-key": "lesson" }, ...options);
    picker.onchange = () => go(picker.selectedIndex + 1);
    const advice = tr(
      "Large type. Page Down shows the answer and then the next lesson; Page Up goes back.",
    );
    const present = () => this.change((place) => (place.isPresenting = !isPresenting));
    refill(
      this.buttons,
      button("previous", "‹", () => go(lesson - 1), {
        "aria-label": tr("Previous"),
        disabled: lesson === 1,
      }),
      !isPresenting && picker,
      button("next", "›", () => go(lesson + 1), {
        "aria-label": tr("Next"),
        disabled: lesson === LESSON_COUNT,
      }),
      button("reset", tr("Reset"), () => this.reset()),
      button("present", isPresenting ? tr("Leave") : tr("Present"), present, { title: advice }),
    );
  }
}
