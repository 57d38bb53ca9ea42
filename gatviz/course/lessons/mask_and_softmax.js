// Lesson 3: all the scores in one matrix, beside the reference layer's own code.
import { element, refill } from "../../drawing/dom.js";
import { sum } from "../../drawing/util.js";
import { tr } from "../../drawing/words.js";
import { attend } from "../../playground/forward.js";
import { Chart } from "../charts.js";
import { figureTable } from "../desk.js";
import { fixedText } from "../notation.js";
import { featuresOn, headOn, passOn } from "../paper.js";
import { Choice } from "../settings.js";

/** @import { Desk, Draw } from "../desk.js" */
/** @import { Paper } from "../paper.js" */

/**
 * Each as [receiver, sender].
 * @param {Paper} paper
 * @returns {Record<string, number[][]>}
 */
export function matricesOn(paper) {
  const everyone = paper.nodes.ids.map((_, node) => node);
  const allPairs = everyone.map(() => everyone);
  const unmasked = attend("gat", headOn(paper), featuresOn(paper), allPairs, paper.slope);
  const { hearings } = passOn(paper, "gat");
  /** @type {(part: "scores" | "alpha", elsewhere: number) => number[][]} */
  const spread = (part, elsewhere) =>
    hearings.map((row) => everyone.map((node) => row[part][row.senders.indexOf(node)] ?? elsewhere));
  return {
    scores: unmasked.hearings.map((hearing) => hearing.scores),
    mask: spread("scores", -Infinity),
    softmax: spread("alpha", 0),
  };
}

/**
 * @param {Desk} desk
 * @param {{paper: Paper, scores: string, attend: string}} results with the code of both functions
 * @returns {Draw}
 */
export function maskAndSoftmax(desk, results) {
  const { ids } = results.paper.nodes;
  const matrices = matricesOn(results.paper);
  /** @type {[string, string][]} */
  const stages = [["scores", tr("Scores")], ["mask", tr("Mask")], ["softmax", tr("Softmax")]];
  const stage = new Choice(desk, "stage", tr("Step"), stages);
  const chart = new Chart(desk);
  const equation = element("div.co-column.co-equation");
  const code = element("pre.co-code", { tabIndex: 0 });
  desk.root.append(stage.root, element("div.co-pair.co-even", {}, chart.root, equation), code);

  const ends = [ids.indexOf("C"), ids.indexOf("D")];
  const ways = [ends, ends.toReversed()];
  const alphas = ways.map(([receiver, sender]) => fixedText(matrices.softmax[receiver][sender]));
  const counts = ends.map((receiver) => matrices.mask[receiver].filter(Number.isFinite).length);
  const rows = ways.map(([receiver, sender], at) => {
    const score = fixedText(matrices.scores[receiver][sender]);
    return [`${ids[receiver]}, ${ids[sender]}`, score, counts[at], alphas[at]];
  });

  return () => {
    stage.first = desk.isRevealed ? "softmax" : "scores";
    const bothWays = desk.isRevealed && figureTable(["v, u", "e", tr("v's senders"), "α"], rows, [3]);
    refill(equation, desk.say(stage.value), bothWays);
    refill(code, ...codeLines(stage.value === "scores" ? results.scores : results.attend));

    const values = matrices[stage.value];
    const reach = Math.max(...values.flat().filter(Number.isFinite).map(Math.abs));
    const tones = values.map((row) => row.map((each) => (Number.isFinite(each) ? each / reach : 0)));
    const texts = values.map((row) => row.map((each) => (Number.isFinite(each) ? fixedText(each) : "−∞")));
    const columns = [...ids];
    if (stage.value === "softmax") {
      columns.push("Σ");
      values.forEach((row, at) => texts[at].push(fixedText(sum(row))));
      tones.forEach((row) => row.push(0));
    }
    const axes = { rows: ids, columns, down: tr("receiver v"), across: tr("sender u") };
    chart.drawMatrix({ tones, texts, ...axes, outlined: desk.isRevealed ? ways : [] });
    return { forward: alphas[0], backward: alphas[1], first: counts[0], second: counts[1] };
  };
}

/** @param {string} source */
function codeLines(source) {
  return source.split(/(#.*)/).map((part) => (part.startsWith("#") ? element("i", {}, part) : part));
}
