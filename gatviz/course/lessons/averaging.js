// Lesson 1: a plain average, GCN's weights, and a node that counts itself more.
import { element, refill } from "../../drawing/dom.js";
import { sum } from "../../drawing/util.js";
import { tr } from "../../drawing/words.js";
import { dot } from "../../playground/forward.js";
import { Chart } from "../charts.js";
import { figureTable } from "../desk.js";
import { drawNetworks } from "../networks.js";
import { fixedText, glimpseText, numberText } from "../notation.js";
import { featuresOn, linksOn, passOn, wedgesInto } from "../paper.js";
import { Choice, Slider } from "../settings.js";

/** @import { Desk, Draw } from "../desk.js" */
/** @import { Paper } from "../paper.js" */

/** @typedef {{senders: number[], alpha: number[]}[]} Weights for each receiver */

const OWN_WEIGHTS = [1, 1.5, 2, 2.5, 3, 4, 6];
const TIE = -1;
const TIE_WITHIN = 1e-9;

/**
 * A plain average, except that the misled node counts itself this many times.
 * @param {Paper} paper
 * @param {number} ownWeight
 * @returns {Weights}
 */
export function weightedOn(paper, ownWeight) {
  const misled = paper.nodes.ids.indexOf(paper.misled);
  return passOn(paper, "uniform").hearings.map(({ senders }, receiver) => {
    const counts = senders.map((sender) => (sender === misled && receiver === misled ? ownWeight : 1));
    return { senders, alpha: counts.map((count) => count / sum(counts)) };
  });
}

/**
 * Each node's sums of sport and of music. The larger is its class.
 * @param {Paper} paper
 * @param {Weights} weights
 */
export function guessesOn(paper, weights) {
  const features = featuresOn(paper);
  return weights.map(({ senders, alpha }) => {
    const sums = [0, 1].map((axis) => dot(alpha, senders.map((sender) => features[sender][axis])));
    const [sport, music] = sums;
    return { sums, guess: Math.abs(sport - music) < TIE_WITHIN ? TIE : Number(music > sport) };
  });
}

/**
 * The weight on itself above which the misled node comes out right.
 * @param {Paper} paper
 */
export function tippingWeight(paper) {
  const misled = paper.nodes.ids.indexOf(paper.misled);
  const leads = featuresOn(paper).map(([sport, music]) => music - sport);
  const friends = weightedOn(paper, 1)[misled].senders.filter((sender) => sender !== misled);
  return -sum(friends.map((friend) => leads[friend])) / leads[misled];
}

/**
 * @param {Desk} desk
 * @param {Paper} paper
 * @returns {Draw}
 */
export function averaging(desk, paper) {
  const { nodes } = paper;
  const weight = new Slider(desk, "weight", tr("How many times C counts itself"), OWN_WEIGHTS);
  const receivers = nodes.ids.map((id) => /** @type {[string, string]} */ ([id, id]));
  const node = new Choice(desk, "node", tr("receiver v"), receivers, paper.misled);
  const chart = new Chart(desk);
  const table = element("div");
  desk.root.append(element("div.co-bar", {}, weight.root, node.root), chart.root, table);

  return () => {
    const weighted = weightedOn(paper, weight.value);
    const gcn = passOn(paper, "gcn").hearings;
    const columns = [weightedOn(paper, 1), gcn, weighted].map((each) => guessesOn(paper, each));
    const rightCounts = columns.map(
      (column) => column.filter(({ guess }, at) => guess === nodes.labels[at]).length,
    );
    const weightedTitle = tr("C counted {weight}×", { weight: numberText(weight.value) });
    refill(table, guessTable(paper, columns, rightCounts, weightedTitle));

    const focus = nodes.ids.indexOf(node.value);
    /** @type {(title: string, weights: Weights) => import("../networks.js").Network} */
    function network(title, weights) {
      const texts = weights[focus].alpha.map((alpha) => fixedText(alpha));
      return { title, wedges: wedgesInto(weights[focus], focus, texts) };
    }
    const networks = [network(weightedTitle, weighted), network("GCN", gcn)];
    drawNetworks(chart, { nodes, links: linksOn(paper), focus }, networks);

    const [sport, music] = columns[0][nodes.ids.indexOf(paper.misled)].sums.map(numberText);
    return {
      weight: numberText(weight.value),
      now: rightCounts[2],
      nodes: nodes.ids.length,
      sport,
      music,
      tipping: numberText(tippingWeight(paper)),
    };
  };
}

/**
 * @param {Paper} paper
 * @param {ReturnType<typeof guessesOn>[]} columns
 * @param {number[]} rightCounts
 * @param {string} weightedTitle
 */
function guessTable(paper, columns, rightCounts, weightedTitle) {
  const { ids, labels, looks } = paper.nodes;
  const rows = featuresOn(paper).map((features, node) => {
    const cells = columns.map((column) => {
      const { sums, guess } = column[node];
      if (guess === TIE) return `${glimpseText(sums)} ${tr("a tie")}`;
      return `${glimpseText(sums)} ${guess === labels[node] ? "✓" : "✗"}`;
    });
    return [`${ids[node]}, ${looks[labels[node]].name}`, glimpseText(features), ...cells];
  });
  const totals = [tr("Classed rightly"), "", ...rightCounts.map((count) => `${count} / ${ids.length}`)];
  const features = `${tr("sport")}, ${tr("music")}`;
  const header = [tr("Node"), features, tr("Plain average"), "GCN", weightedTitle];
  return figureTable(header, [...rows, totals], [header.length - 1]);
}
