// Lesson 2: one receiver's coefficients, step by step, with every number open to change.
import { element, refill } from "../../drawing/dom.js";
import { tr } from "../../drawing/words.js";
import { Chart } from "../charts.js";
import { figureTable, filledIn } from "../desk.js";
import { drawNetworks } from "../networks.js";
import { numberText } from "../notation.js";
import { linksOn, wedgesInto } from "../paper.js";
import { Choice, NumberBoxes, Subset } from "../settings.js";
import { cellGlimpse, stepTable, workOut } from "../worked.js";

/** @import { Hearing } from "../../playground/forward.js" */
/** @import { Desk, Draw } from "../desk.js" */
/** @import { Paper } from "../paper.js" */
/** @import { Step } from "../worked.js" */

/** @typedef {"gat" | "gatv2"} Scored */

const MATRIX_PLACES = ["₀₀", "₀₁", "₁₀", "₁₁"];
const SIZE_BEFORE_ALPHA = 0.1;

/**
 * @param {Desk} desk
 * @param {{paper: Paper, steps: Record<Scored, Record<string, string>>}} results with each formula
 * @returns {Draw}
 */
export function oneCoefficient(desk, { paper, steps }) {
  const { ids } = paper.nodes;
  const { sections } = desk.course.supplies.calculation;
  const receivers = ids.map((id) => /** @type {[string, string]} */ ([id, id]));
  const node = new Choice(desk, "node", tr("receiver v"), receivers, paper.misled);
  /** @type {[Scored, string][]} */
  const kinds = [["gat", "GAT"], ["gatv2", "GATv2"]];
  const kind = new Choice(desk, "attention", tr("Model"), kinds);
  const step = stepChoice(desk, steps);
  const editor = new Editor(desk, paper);
  const numbers = element("div.co-column.co-worked");
  const chart = new Chart(desk);
  const bar = element("div.co-bar", {}, node.root, kind.root);
  desk.root.append(bar, step.root, element("div.co-pair", {}, numbers, chart.root), editor.root);

  return () => {
    const formulas = steps[kind.value];
    step.parse = (text) => Object.keys(formulas).find((key) => key === text);
    step.buttons.forEach((button, at) => (button.hidden = !(step.stops[at] in formulas)));
    const edited = editor.paperFor(kind.value);
    const focus = ids.indexOf(node.value);
    const { hearing, steps: worked, total } = workOut(edited, kind.value, focus);
    const shown = worked[step.value];

    const senders = hearing.senders.length;
    const facts = { node: node.value, senders, equal: numberText(1 / senders) };
    const sizes = { inputs: 2, width: 2, slope: numberText(edited.slope), total: numberText(total) };
    const words = filledIn(sections[step.value], { ...facts, ...sizes });
    words.querySelector("h3")?.remove();
    const names = hearing.senders.map((each) =>
      each === focus ? `${ids[each]} (${tr("itself")})` : ids[each],
    );
    const { header, rows, lit } = stepTable(shown, names);
    const example = shown.example && element("p", {}, shown.example);
    refill(numbers, filledIn(formulas[step.value]), words, figureTable(header, rows, lit), example);

    const title = desk.isRevealed ? tr("Equal share: 1/{senders} = {equal}", facts) : "";
    const graph = { nodes: paper.nodes, links: linksOn(edited), focus };
    drawNetworks(chart, graph, [{ title, ...litStep(shown, hearing, focus, ids.length) }]);
    return facts;
  };
}

/**
 * The steps of both kinds, in an order that suits each.
 * @param {Desk} desk
 * @param {Record<Scored, Record<string, string>>} steps
 */
function stepChoice(desk, { gat, gatv2 }) {
  const [input, ...others] = Object.keys(gat);
  const keys = [input, ...others.filter((key) => !(key in gatv2)), ...Object.keys(gatv2).slice(1)];
  const { sections } = desk.course.supplies.calculation;
  const options = keys.map((key) => {
    const heading = filledIn(sections[key]).querySelector("h3")?.textContent ?? key;
    return /** @type {[string, string]} */ ([key, heading]);
  });
  const choice = new Choice(desk, "step", tr("Step"), options);
  choice.label.hidden = true;
  return choice;
}

/**
 * Edges are thin and grey until α is known.
 * @param {Step} step
 * @param {Hearing} hearing
 * @param {number} focus
 * @param {number} nodeCount
 */
function litStep({ onNodes, onEdges, onReceiver, hasAlpha }, { senders, alpha }, focus, nodeCount) {
  const sizes = hasAlpha ? alpha : alpha.map(() => SIZE_BEFORE_ALPHA);
  const wedges = wedgesInto({ senders, alpha: sizes }, focus, onEdges?.map(cellGlimpse) ?? []);
  const captions = Array(nodeCount).fill("");
  onNodes?.forEach((cell, at) => (captions[senders[at]] = cellGlimpse(cell)));
  if (onReceiver) captions[focus] = cellGlimpse(onReceiver);
  return { wedges, captions };
}

/** The weights, the features and the edges, one at a time. */
class Editor {
  /**
   * @param {Desk} desk
   * @param {Paper} paper
   */
  constructor(desk, paper) {
    const { ids } = paper.nodes;
    /** @param {string} symbol */
    const entries = (symbol) => MATRIX_PLACES.map((place) => symbol + place);
    const features = ids.flatMap((id) => [`${id} ${tr("sport")}`, `${id} ${tr("music")}`]);
    const pairs = ids.flatMap((one, at) => ids.slice(at + 1).map((other) => one + other));
    this.paper = paper;
    this.W = new NumberBoxes(desk, "W", entries("W"), paper.W);
    this.Wr = new NumberBoxes(desk, "Wr", entries("Wᵣ"), paper.Wr);
    this.a = new NumberBoxes(desk, "a", ["aᵣ₀", "aᵣ₁", "aₛ₀", "aₛ₁"], paper.a);
    this.a2 = new NumberBoxes(desk, "a2", ["a₀", "a₁"], paper.a2);
    this.slope = new NumberBoxes(desk, "slope", [tr("Slope")], [paper.slope], { step: 0.1, low: 0 });
    this.h = new NumberBoxes(desk, "h", features, paper.h, { step: 1 });
    this.edges = new Subset(desk, "edges", tr("Edges"), pairs, paper.edges);

    const weights = [this.W, this.Wr, this.a, this.a2, this.slope].map((boxes) => boxes.root);
    this.parts = { weights: element("div.co-boxes", {}, ...weights), h: this.h.root, edges: this.edges.root };
    /** @type {[string, string][]} */
    const titles = [["weights", tr("W, a, slope")], ["h", tr("Features")], ["edges", tr("Edges")]];
    this.open = new Choice(desk, "edit", tr("Change"), titles);
    this.root = element("div.co-editor", {}, this.open.root, ...Object.values(this.parts));
  }

  /**
   * Show this kind's boxes, and give what they hold.
   * @param {Scored} kind
   * @returns {Paper}
   */
  paperFor(kind) {
    const isV2 = kind === "gatv2";
    for (const [name, part] of Object.entries(this.parts)) part.hidden = name !== this.open.value;
    this.a.root.hidden = isV2;
    this.Wr.root.hidden = !isV2;
    this.a2.root.hidden = !isV2;
    for (const [at, caption] of this.W.captions.entries()) {
      caption.textContent = (isV2 ? "Wₛ" : "W") + MATRIX_PLACES[at];
    }
    return {
      ...this.paper,
      W: this.W.value,
      Wr: this.Wr.value,
      a: this.a.value,
      a2: this.a2.value,
      slope: this.slope.value[0],
      h: this.h.value,
      edges: this.edges.chosen,
    };
  }
}
