// The column of words: a lesson's idea, its question, and then its answer and takeaway.
import { element } from "../drawing/dom.js";
import { tr } from "../drawing/words.js";
import { filledIn } from "./desk.js";
import { oneOf, Setting } from "./settings.js";

/** @import { Desk, Facts } from "./desk.js" */

const NO_GUESS = -1;

export class Question {
  /** @param {Desk} desk */
  constructor(desk) {
    this.desk = desk;
    this.guess = new Setting(desk, "guess", NO_GUESS, oneOf([...desk.prose.options.keys()]));
  }

  /** @param {Facts} facts */
  parts(facts) {
    const { desk } = this;
    // On a projector the answer takes the idea's place, so that nothing has to scroll.
    const hasIdea = !(desk.isRevealed && desk.place.isPresenting);
    const question = desk.say("question", facts);
    question.firstElementChild?.prepend(element("b", {}, `${tr("Predict")}: `));
    const options = desk.prose.options.map((_, at) => this.option(at, facts));
    const guesses = { role: "radiogroup", "aria-label": tr("Predict") };
    return [
      hasIdea && element("div.co-idea", {}, desk.say("idea", facts)),
      element("div", {}, question),
      element("div.co-options", guesses, ...options),
      ...(desk.isRevealed ? this.answer(facts) : [this.revealButton()]),
    ];
  }

  /**
   * @param {number} at
   * @param {Facts} facts
   */
  option(at, facts) {
    const { html, isRight } = this.desk.prose.options[at];
    const input = element("input", {
      type: "radio",
      name: "guess",
      checked: at === this.guess.value,
      onchange: () => this.guess.set(at),
      "data-key": `guess ${at}`,
    });
    const isShownRight = isRight && this.desk.isRevealed;
    const words = element("span", {}, isShownRight && "✓ ", filledIn(html, facts));
    return element(isShownRight ? "label.co-right" : "label", {}, input, words);
  }

  revealButton() {
    const onclick = () => this.desk.course.change((place) => place.reveal());
    return element("button.co-primary", { onclick, "data-key": "reveal" }, tr("Reveal"));
  }

  /** @param {Facts} facts */
  answer(facts) {
    const { desk } = this;
    const answer = desk.say("answer", facts);
    const guessed = desk.prose.options[this.guess.value];
    if (guessed) {
      const verdict = guessed.isRight ? tr("Right.") : tr("Not quite.");
      answer.firstElementChild?.prepend(element("b", {}, `${verdict} `));
    }
    // It has the button's key, so that the keyboard and a screen reader go on from there.
    return [
      element("div.co-answer", { tabIndex: -1, "data-key": "reveal" }, answer),
      element("div.co-takeaway", {}, desk.say("takeaway", facts)),
    ];
  }
}
