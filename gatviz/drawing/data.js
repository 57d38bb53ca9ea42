// Packs, as drawing_data.py writes them: some nodes, and each layer's edges between them.
import { range } from "./dom.js";

/**
 * @typedef {{name: string, colour: string, symbol: string, glyph: string, order: number,
 *   scale?: any}} Look with a scale, nodes take their colour from a number
 * @typedef {{near: Int32Array, far: Int32Array, edgesAt: number[][]}} Side
 * @typedef {number | "mean" | "uniform"} Head
 *
 * @typedef {object} Layer
 * @property {number} heads
 * @property {boolean} isReadout then it has one loop for each node
 * @property {Int32Array} senders
 * @property {Int32Array} receivers
 * @property {Int32Array} degree each node's senders in the whole graph, in or out of this pack
 * @property {Float32Array} alpha [edge, head]
 * @property {Float32Array | undefined} weights
 * @property {Record<string, Side>} sides by direction: "received" or "given"
 * @property {string} name
 * @property {string} title its number, and any name or relation
 * @property {string} leftOut
 * @property {string[] | null} verdicts
 *
 * @typedef {object} Pack the fields from `name` on, and a layer's last three, are the overview's
 * @property {string[]} ids
 * @property {string[]} names
 * @property {Map<string, number>} indexOf
 * @property {Record<string, Int32Array>} groups by colouring, each node's index into `looks`
 * @property {Record<string, Float32Array>} numbers by colouring, where it has a scale
 * @property {Record<string, string[]>} said and the same in words
 * @property {Layer[]} layers
 * @property {any[]} frames one for each epoch
 * @property {Record<number, string[]>} [opens] by hops, the nodes whose edges are all here
 * @property {string} name
 * @property {boolean} hasOwnIds whether the ids say more than the names, in any language
 * @property {boolean} isSet
 * @property {boolean} hasReadout as its last layer
 * @property {number[][] | null} strokes a molecule's bonds: a node, two ends, and whether dashed
 * @property {number[][]} positions
 * @property {Record<string, Look[]>} looks
 * @property {Record<string, any>} style
 * @property {Record<string, string>} words each English template in the reader's language
 * @property {{epochs: number[], kept: number, metric: string, isStored: boolean,
 *   scores: string[], outline: string}} timeline if any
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
  const [senders, receivers] = [integers(raw.senders), integers(raw.receivers)];
  return {
    ...raw,
    senders,
    receivers,
    alpha: floats(raw.alpha),
    degree: integers(raw.degree),
    weights: raw.weights === undefined ? undefined : floats(raw.weights),
    sides: { received: side(receivers, senders, size), given: side(senders, receivers, size) },
  };
}

/** @param {any} raw */
function decodeNodes({ groups, numbers, said }) {
  const each = (/** @type {any} */ texts, /** @type {any} */ Kind) =>
    Object.fromEntries(
      Object.entries(texts).map(([by, text]) => [by, new Kind(decodeBytes(text))]),
    );
  return { groups: each(groups, Uint16Array), numbers: each(numbers, Float32Array), said };
}

/** @param {any} source a pack, or the address of one @returns {Promise<Pack>} */
export async function loadPack(source) {
  const raw = typeof source === "string" ? await (await fetch(source)).json() : source;
  const flat = floats(raw.positions ?? "");
  return {
    ...raw,
    indexOf: new Map(raw.ids.map((/** @type {string} */ id, /** @type {number} */ at) => [id, at])),
    ...decodeNodes(raw),
    layers: raw.layers.map((/** @type {any} */ layer) => decodeLayer(layer, raw.ids.length)),
    positions: range(flat.length / 2).map((at) => [flat[2 * at], flat[2 * at + 1]]),
  };
}

/** @type {Promise<any> | undefined} */
let plotlyLoaded;

/** The app's copy takes its own global name, as Streamlit has another. @param {string} [src] */
export function loadPlotly(src) {
  const page = /** @type {any} */ (window);
  return (plotlyLoaded ??= new Promise((resolve, onerror) => {
    if (!src) return resolve(page.Plotly);
    const onload = () => resolve(page.gatvizPlotly);
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
  }));
}

/** @param {Pack} pack @param {number} frame a place on the timeline; −1 is the kept epoch @returns {Pack} */
export function atEpoch(pack, frame) {
  if (frame < 0) return pack;
  const { alpha } = pack.frames[frame];
  const layers = pack.layers.map((layer, at) => {
    const stored = new Uint16Array(decodeBytes(alpha[at]));
    return { ...layer, alpha: new Float32Array(stored).map((value) => value / 65535) };
  });
  return { ...pack, layers, ...decodeNodes(pack.frames[frame]) };
}

/** @param {Layer} layer @param {Head} head @returns {(edge: number) => number} */
export function alphaReader({ alpha, heads, degree, receivers }, head) {
  if (head === "uniform") return (edge) => Math.fround(1 / degree[receivers[edge]]);
  if (head !== "mean") return (edge) => alpha[edge * heads + head];
  return (edge) =>
    alpha.subarray(edge * heads, (edge + 1) * heads).reduce((sum, value) => sum + value) / heads;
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
