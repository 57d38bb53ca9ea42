// A setup as the end of an address: "#v1=", then its JSON in URL-safe base 64.
import { CHALLENGES } from "./challenges.js";
import { KINDS, MOST, NO_LABEL, STEP_COUNT } from "./setup.js";

/** @import { Setup } from "./setup.js" */

const LINK_START = "#v1=";
export const LONGEST_LINK = 8000;

/** @param {Setup} setup */
export function linkOf(setup) {
  const bytes = new TextEncoder().encode(JSON.stringify(setup));
  const base64 = btoa(String.fromCharCode(...bytes));
  return LINK_START + base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/**
 * @param {string} link
 * @returns {Setup | null} null unless every part is there and within its limits
 */
export function setupOf(link) {
  if (!link.startsWith(LINK_START) || link.length > LONGEST_LINK) return null;
  try {
    const binary = atob(link.slice(LINK_START.length).replaceAll("-", "+").replaceAll("_", "/"));
    const bytes = Uint8Array.from(binary, (letter) => letter.charCodeAt(0));
    return checkedSetup(JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes)));
  } catch {
    return null;
  }
}

/**
 * Built afresh, so that nothing else that the link holds comes along.
 * @param {any} raw
 * @returns {Setup}
 */
function checkedSetup(raw) {
  insist(KINDS.includes(raw.kind));
  const nodes = list(raw.nodes, 1, MOST.nodes).map((node) => ({
    name: text(node.name, 1, MOST.name),
    at: numbers(node.at, 2, 1),
    h: numbers(node.h, 2),
    label: whole(node.label, NO_LABEL, 1),
  }));
  const edges = list(raw.edges, 0, MOST.nodes ** 2).map((edge) => {
    const [lower, higher] = list(edge, 2, 2);
    return [whole(lower, 0, higher - 1), whole(higher, 1, nodes.length - 1)];
  });
  insist(new Set(edges.map(String)).size === edges.length);
  const heads = list(raw.heads, 1, MOST.heads).map((head) => ({
    W: numbers(head.W, 4),
    W_receiver: numbers(head.W_receiver, 4),
    a_sender: numbers(head.a_sender, 2),
    a_receiver: numbers(head.a_receiver, 2),
    a: numbers(head.a, 2),
  }));
  const [uniform, gcn, gat, gatv2] = KINDS.map((kind) =>
    numbers(raw.readouts[kind], 1 + 2 * heads.length, MOST.readout),
  );
  return {
    kind: raw.kind,
    nodes,
    edges,
    heads,
    readouts: { uniform, gcn, gat, gatv2 },
    head: whole(raw.head, 0, heads.length - 1),
    focus: whole(raw.focus, 0, nodes.length - 1),
    step: whole(raw.step, 0, STEP_COUNT),
    challenge: whole(raw.challenge, 0, CHALLENGES.length),
    isSideBySide: raw.isSideBySide === true,
    task: text(raw.task, 0, MOST.task),
  };
}

/** @param {boolean} isSound */
function insist(isSound) {
  if (!isSound) throw new RangeError("a damaged link");
}

/** @type {(value: any, fewest: number, most: number) => any[]} */
function list(value, fewest, most) {
  insist(Array.isArray(value) && fewest <= value.length && value.length <= most);
  return value;
}

/** @type {(value: any, shortest: number, longest: number) => string} */
function text(value, shortest, longest) {
  insist(typeof value === "string" && shortest <= value.length && value.length <= longest);
  return value;
}

/** @type {(value: any, lowest: number, highest: number) => number} */
function whole(value, lowest, highest) {
  insist(Number.isInteger(value) && lowest <= value && value <= highest);
  return value;
}

/** @type {(value: any, count: number, limit?: number) => number[]} */
function numbers(value, count, limit = MOST.value) {
  insist(
    list(value, count, count).every((each) => Number.isFinite(each) && Math.abs(each) <= limit),
  );
  return value;
}
