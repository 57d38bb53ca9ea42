// The five pupils of lessons 1 to 3, computed by the playground's layer.
import { liftTone } from "../drawing/theme.js";
import { sum } from "../drawing/util.js";
import { attend, sendersOf } from "../playground/forward.js";

/** @import { Hearing } from "../playground/forward.js" */
/** @import { Head, Kind } from "../playground/setup.js" */
/** @import { Nodes, Wedge } from "./networks.js" */

/**
 * @typedef {object} Paper as five_nodes.py has it, or as the reader has changed it
 * @property {Nodes} nodes
 * @property {string} misled
 * @property {string[]} edges each by its two letters
 * @property {number[]} h node by node
 * @property {number[]} W row by row
 * @property {number[]} a the receiver's half, then the sender's
 * @property {number} slope
 * @property {number[]} Wr GATv2's, as is the next
 * @property {number[]} a2
 */

/** @param {Paper} paper */
export function linksOn({ nodes, edges }) {
  return edges.map((ends) => [...ends].map((id) => nodes.ids.indexOf(id)));
}

/** @param {Paper} paper */
export function featuresOn({ nodes, h }) {
  return nodes.ids.map((_, node) => h.slice(2 * node, 2 * node + 2));
}

/**
 * @param {Paper} paper
 * @returns {Head}
 */
export function headOn({ W, Wr, a, a2 }) {
  return { W, W_receiver: Wr, a_receiver: a.slice(0, 2), a_sender: a.slice(2), a: a2 };
}

/**
 * @param {Paper} paper
 * @param {Kind} kind
 */
export function passOn(paper, kind) {
  const senders = sendersOf({ nodes: paper.nodes.ids, edges: linksOn(paper) });
  return attend(kind, headOn(paper), featuresOn(paper), senders, paper.slope);
}

/**
 * @param {Pick<Hearing, "senders" | "alpha">} hearing
 * @param {number} receiver
 * @param {string[]} texts
 * @returns {Wedge[]}
 */
export function wedgesInto({ senders, alpha }, receiver, texts) {
  const equalShare = sum(alpha) / alpha.length;
  return senders.map((sender, at) => {
    const tone = liftTone(alpha[at] / equalShare, 1);
    return { sender, receiver, size: alpha[at], tone, text: texts[at] };
  });
}
