// What is typed and not dragged: a name, the matrices, and a teacher's problem.
import { element } from "../drawing/dom.js";
import { range } from "../drawing/util.js";
import { tr } from "../drawing/words.js";
import { MOST, tidy } from "./setup.js";

/** @import { Playground } from "./playground.js" */

export class Fields {
  /** @type {{input: HTMLInputElement, read: () => string | number}[]} */
  inputs = [];

  /** @param {Playground} playground */
  constructor(playground) {
    this.playground = playground;
    const chosen = () => playground.setup.nodes[playground.setup.focus];
    const name = this.field(
      { maxLength: MOST.name },
      () => chosen().name,
      (typed) => {
        chosen().name = typed.trim() || chosen().name;
      },
    );
    const task = this.field(
      { maxLength: MOST.task },
      () => playground.setup.task,
      (typed) => {
        playground.setup.task = typed;
      },
    );
    this.receiverMatrix = this.matrix("W_receiver", "Wᵣ");
    this.root = element(
      "details.pg-fields",
      {},
      element("summary", {}, tr("Name, W and problem")),
      element("label", {}, tr("This node's name"), name),
      this.matrix("W", "W"),
      this.receiverMatrix,
      element("label", {}, tr("A problem to show with the link"), task),
    );
  }

  /**
   * @param {Record<string, unknown>} properties
   * @param {() => string | number} read
   * @param {(typed: string) => void} write
   */
  field(properties, read, write) {
    const input = element("input", properties);
    input.oninput = () => this.playground.edit(() => write(input.value));
    input.onblur = () => (input.value = read());
    this.inputs.push({ input, read });
    return input;
  }

  /**
   * Of the head on view.
   * @param {"W" | "W_receiver"} key
   * @param {string} symbol
   */
  matrix(key, symbol) {
    const entries = () => this.playground.setup.heads[this.playground.setup.head][key];
    const limits = { type: "number", step: 0.1, min: -MOST.value, max: MOST.value };
    const inputs = range(4).map((at) => {
      const label = `${symbol} (${1 + (at >> 1)}, ${1 + (at % 2)})`;
      return this.field(
        { ...limits, "aria-label": label },
        () => entries()[at],
        (typed) => {
          if (typed) entries()[at] = tidy(Number(typed));
        },
      );
    });
    return element("div.pg-matrix", {}, element("b", {}, symbol), ...inputs);
  }

  update() {
    this.receiverMatrix.hidden = this.playground.setup.kind !== "gatv2";
    for (const { input, read } of this.inputs) {
      if (input !== document.activeElement) input.value = String(read());
    }
  }
}
