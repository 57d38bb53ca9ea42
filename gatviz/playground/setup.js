// All that a student can change, which is also all that a link holds, and the ways to change it.
import { clamp, range } from "../drawing/util.js";

/**
 * @typedef {"uniform" | "gcn" | "gat" | "gatv2"} Kind
 * @typedef {"a_sender" | "a_receiver" | "a"} Arrow
 * @typedef {Record<Arrow | "W" | "W_receiver", number[]>} Head a matrix is given row by row
 *
 * @typedef {object} Dot a node
 * @property {string} name
 * @property {number[]} at its place in the network, from −1 to 1
 * @property {number[]} h its features
 * @property {number} label 0 is green, 1 is purple
 *
 * @typedef {object} Setup
 * @property {Kind} kind
 * @property {Dot[]} nodes
 * @property {number[][]} edges each runs both ways, and names its lower node first
 * @property {Head[]} heads
 * @property {Record<Kind, number[]>} readouts the bias, then two weights for each head
 * @property {number} head the one on view
 * @property {number} focus
 * @property {number} step of the calculation, from 1; 0 shows its result
 * @property {number} challenge from 1; 0 is free play
 * @property {boolean} isSideBySide
 * @property {string} task a teacher's own words
 */

/** @type {Kind[]} */
export const KINDS = ["uniform", "gcn", "gat", "gatv2"];
/** @type {Record<Kind, Arrow[]>} */
export const ARROWS = { uniform: [], gcn: [], gat: ["a_receiver", "a_sender"], gatv2: ["a"] };
export const NO_LABEL = -1;
export const STEP_COUNT = 5;
// handover.py has the same limits.
export const MOST = { nodes: 12, heads: 4, value: 3, readout: 10, name: 12, task: 200 };

// Each head starts in another direction, or training would keep them alike.
const FIRST_DIRECTIONS = [
  [0.2, 0.7],
  [-0.7, 0.2],
  [-0.2, -0.7],
  [0.7, -0.2],
];
const FIRST_READOUT = [0.2, -0.6];

/** @returns {Setup} */
export function firstSetup() {
  const readout = () => [0, ...FIRST_READOUT];
  return {
    kind: "gat",
    nodes: [
      { name: "A", at: [-0.9, 0.7], h: [-1.8, 1.4], label: 0 },
      { name: "B", at: [-0.9, -0.8], h: [-1.6, -1.6], label: 0 },
      { name: "C", at: [-0.3, 0], h: [1.2, -1.5], label: 0 },
      { name: "D", at: [0.4, 0], h: [1.7, 1.1], label: 1 },
      { name: "E", at: [0.9, -0.8], h: [2.5, -0.6], label: 1 },
      { name: "F", at: [0.9, 0.7], h: [-0.3, 2.4], label: 1 },
    ],
    edges: [
      [0, 1],
      [0, 2],
      [1, 2],
      [2, 3],
      [3, 4],
      [3, 5],
      [4, 5],
    ],
    heads: [firstHead(0)],
    readouts: { uniform: readout(), gcn: readout(), gat: readout(), gatv2: readout() },
    head: 0,
    focus: 2,
    step: 0,
    challenge: 0,
    isSideBySide: false,
    task: "",
  };
}

/**
 * @param {number} index
 * @returns {Head}
 */
function firstHead(index) {
  const [x, y] = FIRST_DIRECTIONS[index];
  const identity = () => [1, 0, 0, 1];
  return {
    W: identity(),
    W_receiver: identity(),
    a_sender: [x, y],
    a_receiver: [y, -x],
    a: [x, y],
  };
}

/**
 * Within its limit and short, so that a link holds exactly what is on view.
 * @param {number} value
 */
export function tidy(value, limit = MOST.value, digits = 2) {
  return Number(clamp(value, -limit, limit).toFixed(digits)) || 0;
}

/**
 * @param {Setup} setup
 * @param {number} count
 */
export function setHeadCount(setup, count) {
  setup.heads = range(count).map((index) => setup.heads[index] ?? firstHead(index));
  setup.head = Math.min(setup.head, count - 1);
  for (const kind of KINDS) {
    const kept = setup.readouts[kind];
    setup.readouts[kind] = range(1 + 2 * count).map(
      (at) => kept[at] ?? FIRST_READOUT[1 - (at % 2)],
    );
  }
}

/**
 * The graph stays, and the weights are as before any training.
 * @param {Setup} setup
 */
export function resetWeights(setup) {
  const { head, heads } = setup;
  Object.assign(setup, { heads: [], readouts: firstSetup().readouts });
  setHeadCount(setup, heads.length);
  setup.head = head;
}

/**
 * @param {Setup} setup
 * @param {number} one
 * @param {number} other
 */
export function toggleEdge(setup, one, other) {
  if (one === other) return; // every node has its self-loop
  const ends = [Math.min(one, other), Math.max(one, other)];
  const others = setup.edges.filter((edge) => String(edge) !== String(ends));
  setup.edges = others.length < setup.edges.length ? others : [...others, ends];
}

/**
 * Where there is most room, in both drawings.
 * @param {Setup} setup
 */
export function addNode(setup) {
  const { nodes } = setup;
  const name = [..."ABCDEFGHIJKL"].find((letter) => nodes.every((node) => node.name !== letter));
  if (nodes.length >= MOST.nodes || !name) return;
  const at = emptiestSpot(
    nodes.map((node) => node.at),
    0.9,
  );
  const h = emptiestSpot([[0, 0], ...nodes.map((node) => node.h)], 2.4);
  nodes.push({ name, at, h, label: NO_LABEL });
}

/**
 * @param {number[][]} taken
 * @param {number} reach
 */
function emptiestSpot(taken, reach) {
  const stops = range(7).map((stop) => tidy((stop / 3 - 1) * reach));
  const spots = stops.flatMap((x) => stops.map((y) => [x, y]));
  const rooms = spots.map(([x, y]) => Math.min(...taken.map(([u, v]) => Math.hypot(u - x, v - y))));
  return spots[rooms.indexOf(Math.max(...rooms))];
}

/**
 * The last node stays.
 * @param {Setup} setup
 * @param {number} gone
 */
export function removeNode(setup, gone) {
  if (setup.nodes.length === 1) return;
  /** @param {number} node */
  const renumbered = (node) => (node > gone ? node - 1 : node);
  setup.nodes.splice(gone, 1);
  setup.edges = setup.edges
    .filter((edge) => !edge.includes(gone))
    .map((edge) => edge.map(renumbered));
  setup.focus = setup.focus === gone ? 0 : renumbered(setup.focus);
}
