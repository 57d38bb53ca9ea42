// One receiver's calculation on paper, as steps. A test holds them to Explore's, in lessons/steps.py.
import { sum } from "../drawing/util.js";
import { tr } from "../drawing/words.js";
import { dot, elu, leakyRelu, project } from "../playground/forward.js";
import { glimpseText, numberText, productsText, vectorText } from "./notation.js";
import { featuresOn, headOn, passOn } from "./paper.js";

/** @import { Paper } from "./paper.js" */

/**
 * @typedef {number | number[]} Cell
 * @typedef {{title: string, cells: Cell[], total?: Cell}} Column with a cell for each sender
 *
 * @typedef {object} Step
 * @property {Column[]} carried from earlier steps
 * @property {Column[]} added
 * @property {Cell[]} [onNodes] what the drawing has by each sender
 * @property {Cell[]} [onEdges]
 * @property {number[]} [onReceiver]
 * @property {string} [example] the arithmetic of the first sender's new number, or the receiver's
 * @property {boolean} [hasAlpha]
 */

const SHIFT_ABOVE = 15; // larger scores have their maximum subtracted before exp

/** @param {Cell} cell */
export function cellText(cell) {
  return Array.isArray(cell) ? vectorText(cell) : numberText(cell);
}

/** @param {Cell} cell */
export function cellGlimpse(cell) {
  return Array.isArray(cell) ? glimpseText(cell) : numberText(cell);
}

/**
 * @param {Paper} paper
 * @param {"gat" | "gatv2"} kind
 * @param {number} receiver
 */
export function workOut(paper, kind, receiver) {
  const pass = passOn(paper, kind);
  const hearing = pass.hearings[receiver];
  const { senders, scores, alpha, value } = hearing;
  const features = featuresOn(paper);
  const first = paper.nodes.ids[senders[0]];

  const h = { title: "hᵤ", cells: senders.map((sender) => features[sender]) };
  const z = { title: "zᵤ", cells: senders.map((sender) => pass.z[sender]) };
  const e = { title: "e", cells: scores };
  const terms = productsText(paper.W.slice(0, 2), h.cells[0]);
  const projecting = {
    onNodes: z.cells,
    example: `${first}: z₀ = ${terms} = ${numberText(z.cells[0][0])}`,
  };
  const scoring =
    kind === "gat"
      ? gatSteps(paper, { h, z, e, first, projecting }, pass.z[receiver])
      : gatv2Steps(paper, { h, z, e, first, projecting }, features[receiver]);

  const highest = Math.max(...scores);
  const shift = Math.abs(highest) > SHIFT_ABOVE ? highest : 0;
  const powers = scores.map((score) => Math.exp(score - shift));
  const expTitle = shift ? `exp(e − ${numberText(shift)})` : "exp e";
  const exps = { title: expTitle, cells: powers, total: sum(powers) };
  const shares = { title: "α", cells: alpha, total: sum(alpha) };
  const weighted = z.cells.map((message, at) => message.map((each) => alpha[at] * each));
  const messages = { title: "α zᵤ", cells: weighted, total: value };
  const fraction = `${numberText(powers[0])} / ${numberText(exps.total)}`;
  const addends = productsText(alpha, z.cells.map((message) => message[0]));
  const own = paper.nodes.ids[receiver];

  /** @type {Record<string, Step>} */
  const steps = {
    input: { carried: [], added: [h], onNodes: h.cells },
    ...scoring,
    exp: { carried: [e], added: [exps], onEdges: powers },
    normalise: {
      carried: [e, exps],
      added: [shares],
      onEdges: alpha,
      example: `${first}: α = ${fraction} = ${numberText(alpha[0])}`,
      hasAlpha: true,
    },
    sum: {
      carried: [shares, z],
      added: [messages],
      onEdges: alpha,
      onReceiver: value,
      example: `${own}: Σ α z₀ = ${addends} = ${numberText(value[0])}`,
      hasAlpha: true,
    },
    activate: {
      carried: [shares, messages],
      added: [],
      onReceiver: value.map(elu),
      example: `${own}: h′ = ELU${vectorText(value)} = ${vectorText(value.map(elu))}`,
      hasAlpha: true,
    },
  };
  return { hearing, steps, total: exps.total };
}

/**
 * @typedef {object} Shared what the two kinds have in common
 * @property {Column} h
 * @property {{title: string, cells: number[][]}} z
 * @property {{title: string, cells: number[]}} e
 * @property {string} first the first sender's id
 * @property {Partial<Step>} projecting
 */

/**
 * @param {Paper} paper
 * @param {Shared} shared
 * @param {number[]} receiversZ
 * @returns {Record<string, Step>}
 */
function gatSteps(paper, { h, z, e, first, projecting }, receiversZ) {
  const { a_receiver, a_sender } = headOn(paper);
  const ownHalf = dot(a_receiver, receiversZ);
  const halves = z.cells.map((message) => dot(a_sender, message));
  const receivers = { title: "aᵣ·zᵥ", cells: halves.map(() => ownHalf) };
  const senders = { title: "aₛ·zᵤ", cells: halves };
  const both = { title: tr("sum"), cells: halves.map((half) => ownHalf + half) };
  const terms = productsText(a_sender, z.cells[0]);
  return {
    project: { carried: [h], added: [z], ...projecting },
    halves: {
      carried: [z],
      added: [receivers, senders],
      onEdges: halves,
      example: `${first}: aₛ·zᵤ = ${terms} = ${numberText(halves[0])}`,
    },
    leaky: { carried: [receivers, senders, both], added: [e], onEdges: e.cells },
  };
}

/**
 * @param {Paper} paper
 * @param {Shared} shared
 * @param {number[]} receiversFeatures
 * @returns {Record<string, Step>}
 */
function gatv2Steps(paper, { z, e, first, projecting }, receiversFeatures) {
  const own = project(paper.Wr, receiversFeatures);
  const sums = z.cells.map((message) => message.map((each, axis) => each + own[axis]));
  const bent = sums.map((pair) => pair.map((each) => leakyRelu(each, paper.slope)));
  const receivers = { title: "Wᵣhᵥ", cells: sums.map(() => own) };
  const both = { title: tr("sum"), cells: sums };
  const activated = { title: "LeakyReLU", cells: bent };
  const terms = productsText(paper.a2, bent[0]);
  return {
    "project both": { carried: [], added: [z, receivers], ...projecting },
    add: { carried: [z, receivers], added: [both], onEdges: sums },
    "leaky vector": { carried: [both], added: [activated], onEdges: bent },
    score: {
      carried: [activated],
      added: [e],
      onEdges: e.cells,
      example: `${first}: e = ${terms} = ${numberText(e.cells[0])}`,
    },
  };
}

/**
 * @param {Step} step
 * @param {string[]} names of the senders
 */
export function stepTable({ carried, added }, names) {
  const columns = [...carried, ...added];
  const rows = names.map((name, at) => [name, ...columns.map(({ cells }) => cellText(cells[at]))]);
  const totals = columns.map(({ total }) => (total === undefined ? "" : cellText(total)));
  if (totals.some(Boolean)) rows.push(["Σ", ...totals]);
  const header = [tr("Sender"), ...columns.map(({ title }) => title)];
  return { header, rows, lit: added.map((_, at) => 1 + carried.length + at) };
}
