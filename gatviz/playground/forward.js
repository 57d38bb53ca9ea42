// One attention layer and its read-out, on two features. A test holds it to model/layers/dense.py.
import { range, sum } from "../drawing/util.js";

/** @import { Head, Kind, Setup } from "./setup.js" */

/**
 * @typedef {object} Hearing one receiver's calculation in one head
 * @property {number[]} senders with the receiver itself
 * @property {number[]} scores
 * @property {number[]} alpha
 * @property {number[]} value Σ α z, before the activation
 *
 * @typedef {{z: number[][], hearings: Hearing[]}} HeadPass
 * @typedef {{heads: HeadPass[], logits: number[]}} Pass a logit is for purple against green
 */

const SLOPE = 0.2;

/** @type {(x: number, slope: number) => number} */
export const leakyRelu = (x, slope) => (x > 0 ? x : slope * x);
/** @type {(x: number) => number} */
export const elu = (x) => (x > 0 ? x : Math.expm1(x));
/** @type {(a: number[], b: number[]) => number} */
export const dot = (a, b) => sum(a.map((each, at) => each * b[at]));
/** @type {(matrix: number[], h: number[]) => number[]} the matrix is given row by row */
export const project = (matrix, h) => [dot(matrix.slice(0, 2), h), dot(matrix.slice(2), h)];

/**
 * @param {Setup} setup
 * @param {Kind} kind
 * @returns {Pass}
 */
export function forward(setup, kind = setup.kind) {
  const features = setup.nodes.map((node) => node.h);
  const senders = sendersOf(setup);
  const heads = setup.heads.map((head) => attend(kind, head, features, senders));
  const [bias, ...weights] = setup.readouts[kind];
  const logits = features.map((_, node) => {
    const activated = heads.flatMap((head) => head.hearings[node].value.map(elu));
    return bias + dot(weights, activated);
  });
  return { heads, logits };
}

/**
 * N(v) ∪ {v} for each node, in order.
 * @param {{nodes: unknown[], edges: number[][]}} graph
 */
export function sendersOf({ nodes, edges }) {
  const senders = range(nodes.length).map((node) => [node]);
  for (const [one, other] of edges) {
    senders[one].push(other);
    senders[other].push(one);
  }
  return senders.map((each) => each.sort((a, b) => a - b));
}

/**
 * @param {Kind} kind
 * @param {Head} head
 * @param {number[][]} features
 * @param {number[][]} sendersByNode
 * @returns {HeadPass}
 */
export function attend(kind, head, features, sendersByNode, slope = SLOPE) {
  const z = features.map((h) => project(head.W, h));

  /** @type {(v: number, u: number) => number} */
  function score(v, u) {
    if (kind === "gat") {
      return leakyRelu(dot(head.a_receiver, z[v]) + dot(head.a_sender, z[u]), slope);
    }
    if (kind !== "gatv2") return 0;
    const pair = project(head.W_receiver, features[v]).map((each, at) => each + z[u][at]);
    const activated = pair.map((each) => leakyRelu(each, slope));
    return dot(head.a, activated);
  }

  const hearings = sendersByNode.map((senders, v) => {
    const scores = senders.map((u) => score(v, u));
    const byDegree = senders.map((u) => 1 / Math.sqrt(senders.length * sendersByNode[u].length));
    const alpha = kind === "gcn" ? byDegree : softmax(scores);
    const value = [0, 1].map((axis) => sum(senders.map((u, at) => alpha[at] * z[u][axis])));
    return { senders, scores, alpha, value };
  });
  return { z, hearings };
}

/** @param {number[]} scores */
function softmax(scores) {
  const highest = Math.max(...scores);
  const powers = scores.map((score) => Math.exp(score - highest));
  const total = sum(powers);
  return powers.map((power) => power / total);
}
