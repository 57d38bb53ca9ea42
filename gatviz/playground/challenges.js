// Five problems, each judged from α alone.
import { sum } from "../drawing/util.js";
import { tr } from "../drawing/words.js";
import { forward } from "./forward.js";
import { firstSetup, setHeadCount } from "./setup.js";

/** @import { HeadPass } from "./forward.js" */
/** @import { Kind, Setup } from "./setup.js" */

/**
 * @typedef {object} Challenge
 * @property {() => string} ask
 * @property {() => string} hint
 * @property {() => string} moral
 * @property {Kind[]} kinds those that count; it starts with the first
 * @property {boolean} [allowsEdges] otherwise a changed graph does not count
 * @property {(setup: Setup) => void} [prepare]
 * @property {(shown: HeadPass, heads: HeadPass[]) => {readings: number[], isMet: boolean}} judge
 */

const [A, B, C, D] = [0, 1, 2, 3];

/** @type {(head: HeadPass, receiver: number, sender: number) => number} */
function alphaOf(head, receiver, sender) {
  const { senders, alpha } = head.hearings[receiver];
  return alpha[senders.indexOf(sender)];
}

/** @type {Challenge[]} */
export const CHALLENGES = [
  {
    ask: () => tr("Make C listen to D alone: give D an α above 0.9."),
    hint: () => tr("Point the sender's arrow at D, and make it longer."),
    moral: () => tr("The further apart the scores, the more the softmax gives to the highest."),
    kinds: ["gat", "gatv2"],
    judge(shown) {
      const alpha = alphaOf(shown, C, D);
      return { readings: [alpha], isMet: alpha > 0.9 };
    },
  },
  {
    ask: () => tr("Make attention a plain average: bring each of C's α between 0.22 and 0.28."),
    hint: () => tr("What are the scores when the sender's arrow has no length?"),
    moral: () => tr("Equal scores give equal shares, so a plain average is one case of attention."),
    kinds: ["gat", "gatv2"],
    judge(shown) {
      const { alpha } = shown.hearings[C];
      return { readings: alpha, isMet: alpha.every((each) => 0.22 < each && each < 0.28) };
    },
  },
  {
    ask: () => tr("Change the edges until C's weights in GCN sum to more than 1.3."),
    hint: () => tr("Give C many neighbours that have few of their own."),
    moral: () => tr("GCN has no softmax: the degrees alone fix its weights, whatever their sum."),
    kinds: ["gcn"],
    allowsEdges: true,
    judge(shown) {
      const total = sum(shown.hearings[C].alpha);
      return { readings: [total], isMet: total > 1.3 };
    },
  },
  {
    ask: () => tr("Make C give A an α above 0.6 in head 0, and B an α above 0.6 in head 1."),
    hint: () => tr("Each head has its own arrows. Choose the head above the plane."),
    moral: () => tr("One head has only 1 to share out. Two heads can each have a favourite."),
    kinds: ["gat", "gatv2"],
    prepare: (setup) => setHeadCount(setup, 2),
    judge(_, [first, second]) {
      const readings = [alphaOf(first, C, A), second ? alphaOf(second, C, B) : 0];
      return { readings, isMet: readings.every((alpha) => alpha > 0.6) };
    },
  },
  {
    ask: () => tr("Make A prefer C to D, and B prefer D to C, each by more than 0.1 of α."),
    hint: () => tr("GAT cannot. In GATv2, drag A to the bottom right and B to the top left."),
    moral: () =>
      tr("GAT ranks senders alike for every receiver. GATv2 lets each have its own order."),
    kinds: ["gat", "gatv2"],
    prepare(setup) {
      setup.nodes = [
        { name: "A", at: [-0.9, 0], h: [-1, -0.4], label: 0 },
        { name: "B", at: [0.9, 0], h: [-2.1, -1.5], label: 1 },
        { name: "C", at: [0, 0.8], h: [2, -1], label: 0 },
        { name: "D", at: [0, -0.9], h: [-1, 2], label: 1 },
      ];
      setup.edges = [
        [A, C],
        [A, D],
        [B, C],
        [B, D],
      ];
      setup.heads[0].a = [1, 1];
      setup.focus = A;
    },
    judge(shown) {
      const leadInA = alphaOf(shown, A, C) - alphaOf(shown, A, D);
      const leadInB = alphaOf(shown, B, D) - alphaOf(shown, B, C);
      return { readings: [leadInA, leadInB], isMet: leadInA > 0.1 && leadInB > 0.1 };
    },
  },
];

/** @param {number} number from 1 */
export function challengeSetup(number) {
  const challenge = CHALLENGES[number - 1];
  const setup = { ...firstSetup(), challenge: number, kind: challenge.kinds[0] };
  challenge.prepare?.(setup);
  return setup;
}

/**
 * @param {Setup} setup with a challenge
 * @returns {{readings: number[], isMet: boolean, objection?: string}}
 */
export function verdictOf(setup) {
  const challenge = CHALLENGES[setup.challenge - 1];
  /** @param {Setup} each */
  function shapeOf({ nodes, edges }) {
    const counted = challenge.allowsEdges ? [] : edges.map(String).sort();
    return JSON.stringify([nodes.map((node) => node.name), counted]);
  }
  if (shapeOf(setup) !== shapeOf(challengeSetup(setup.challenge))) {
    const objection = tr(
      "This is no longer the challenge's graph. Press its number to start again.",
    );
    return { readings: [], isMet: false, objection };
  }
  if (!challenge.kinds.includes(setup.kind)) {
    const objection = tr("This kind of layer does not count in this challenge.");
    return { readings: [], isMet: false, objection };
  }
  const { heads } = forward(setup);
  return challenge.judge(heads[setup.head], heads);
}
