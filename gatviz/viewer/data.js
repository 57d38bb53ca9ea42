// Packs, as packs.py writes them: some nodes, and each layer's edges between them.
import { range } from "./dom.js";

/**
 * @typedef {{name: string, colour: string, symbol: string}} Look
 * @typedef {{near: Int32Array, far: Int32Array, edgesAt: number[][]}} Side
 * @typedef {number | "mean" | "uniform"} Head
 *
 * @typedef {object} Layer
 * @property {number} heads
 * @property {Int32Array} senders
 * @property {Int32Array} receivers
 * @property {Int32Array} degree each node's senders in the whole graph, in or out of this pack
 * @property {Float32Array} alpha [edge, head]
 * @property {Uint16Array[]} frames α in 65,535ths at each epoch of the timeline
 * @property {Float32Array | undefined} weights
 * @property {Float32Array} strength each edge's α in its strongest head
 * @property {Record<string, Side>} sides by direction: "received" or "given"
 * @property {string} name
 * @property {string} leftOut
 * @property {string[]} verdicts
 *
 * @typedef {object} Pack the fields from `name` on, and a layer's last three, are the overview's
 * @property {string[]} ids
 * @property {string[]} names
 * @property {Map<string, number>} indexOf
 * @property {Record<string, Int32Array>} groups by colouring, each node's index into `looks`
 * @property {Layer[]} layers
 * @property {string} name
 * @property {number[][]} positions
 * @property {Record<string, Look[]>} looks
 * @property {Record<string, any>} style
 * @property {{epochs: number[], kept: number, curve: number[][]}} [timeline]
 */

/** @param {string} text */
function decodeBytes(text) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < binary.length; at++) bytes[at] = binary.charCodeAt(at);
  return bytes.buffer;
}

/** @param {string} text */
const integers = (text) => new Int32Array(decodeBytes(text));
/** @param {string} text */
const floats = (text) => new Float32Array(decodeBytes(text));

/** @param {Int32Array} near @param {Int32Array} far @param {number} size @returns {Side} */
function side(near, far, size) {
  /** @type {number[][]} */
  const edgesAt = range(size).map(() => []);
  near.forEach((node, edge) => edgesAt[node].push(edge));
  return { near, far, edgesAt };
}

/** @param {any} raw @param {number} size @returns {Layer} */
function decodeLayer(raw, size) {
  const [senders, receivers, alpha] = [
    integers(raw.senders),
    integers(raw.receivers),
    floats(raw.alpha),
  ];
  const strength = new Float32Array(senders.length);
  for (let at = 0; at < alpha.length; at++) {
    const edge = Math.floor(at / raw.heads);
    strength[edge] = Math.max(strength[edge], alpha[at]);
  }
  return {
    ...raw,
    senders,
    receivers,
    alpha,
    strength,
    degree: integers(raw.degree),
    frames: raw.frames.map((/** @type {string} */ frame) => new Uint16Array(decodeBytes(frame))),
    weights: raw.weights === undefined ? undefined : floats(raw.weights),
    sides: { received: side(receivers, senders, size), given: side(senders, receivers, size) },
  };
}

/** @param {any} source a pack, or the address of one @returns {Promise<Pack>} */
export async function loadPack(source) {
  const raw = typeof source === "string" ? await (await fetch(source)).json() : source;
  const flat = floats(raw.positions ?? "");
  return {
    ...raw,
    indexOf: new Map(raw.ids.map((/** @type {string} */ id, /** @type {number} */ at) => [id, at])),
    groups: Object.fromEntries(
      Object.entries(raw.groups).map(([by, text]) => [by, integers(text)]),
    ),
    layers: raw.layers.map((/** @type {any} */ layer) => decodeLayer(layer, raw.ids.length)),
    positions: range(flat.length / 2).map((at) => [flat[2 * at], flat[2 * at + 1]]),
  };
}

/**
 * @param {Layer} layer @param {Head} head
 * @param {number | null} frame a place on the timeline; null is the kept weights, exactly
 * @returns {(edge: number) => number}
 */
export function alphaReader(layer, head, frame) {
  if (head === "uniform") return (edge) => 1 / layer.degree[layer.receivers[edge]];
  const [values, unit] = frame === null ? [layer.alpha, 1] : [layer.frames[frame], 65535];
  if (head !== "mean") return (edge) => values[edge * layer.heads + head] / unit;
  return (edge) => {
    let sum = 0;
    for (let each = 0; each < layer.heads; each++) sum += values[edge * layer.heads + each];
    return sum / layer.heads / unit;
  };
}

/** Nodes whose id or name contains the text, the likeliest first. @param {Pack} pack @param {string} text */
export function searchNodes(pack, text) {
  const wanted = text.trim().toLowerCase();
  const has = (/** @type {string} */ word) => word.toLowerCase().includes(wanted);
  const rank = (/** @type {number} */ node) =>
    pack.names[node].toLowerCase() === wanted
      ? -2
      : pack.ids[node] === text.trim()
        ? -1
        : pack.names[node].length;
  const hits = range(pack.ids.length).filter(
    (node) => has(pack.names[node]) || has(pack.ids[node]),
  );
  return hits.sort((a, b) => rank(a) - rank(b) || a - b);
}
