// Packs, as drawing_data.py writes them: some nodes, and each layer's edges between them.
import { SIZES } from "./constants.js";
import { range } from "./util.js";

/** @import { Constants, Trace } from "./constants.js" */

/**
 * @typedef {number | "mean" | "uniform"} Head
 *
 * @typedef {object} Look how a group of nodes is drawn
 * @property {string} name
 * @property {string} colour
 * @property {string} symbol
 * @property {string} glyph the symbol as a letter
 * @property {number} order in a legend
 * @property {Trace} [scale] a marker's settings, if nodes take their colour from a number
 *
 * @typedef {object} Word as wording.py gives it
 * @property {string} text
 * @property {number} width
 * @property {string} tag its part of speech
 * @property {number} tagWidth
 *
 * @typedef {object} Letters a piece of an atom's label, as formula.py gives it
 * @property {number} atom
 * @property {number} x
 * @property {number} y
 * @property {string} text
 * @property {number} size
 * @property {string} colour
 *
 * @typedef {object} Side a layer's edges as a focus sees them, in one direction
 * @property {Int32Array} near each edge's end nearer the focus
 * @property {Int32Array} far
 * @property {number[][]} edgesAt for each node, the edges whose near end it is
 *
 * @typedef {object} Unnormalised what is known of a layer whose weights do not sum to 1
 * @property {Float32Array} sums [node, head], over all its senders, in or out of this pack
 * @property {number} fullWeight which is drawn as wide as an α of 1
 * @property {string} note
 *
 * @typedef {object} Layer
 * @property {number} heads
 * @property {boolean} isReadout then it has one loop for each node
 * @property {Int32Array} senders
 * @property {Int32Array} receivers
 * @property {Int32Array} degree each node's senders in the whole graph, in or out of this pack
 * @property {Float32Array} alpha [edge, head]
 * @property {Unnormalised | null} unnormalised
 * @property {Float32Array | undefined} weights
 * @property {Record<string, Side>} sides by direction: "received" or "given"
 * @property {string} name this and what follows are only in the overview
 * @property {string} title its number, and any name or relation
 * @property {string} leftOut a sentence, or ""
 * @property {string[] | null} verdicts one for each head
 *
 * @typedef {object} Epochs
 * @property {number[]} epochs those that have a frame
 * @property {number} kept
 * @property {"epoch" | "step"} unit
 * @property {string} metric
 * @property {boolean} isStored captured from another's training, so that none was chosen to keep
 * @property {string[]} scores
 * @property {string} outline of the loss, for a CSS polygon
 *
 * @typedef {object} EncodedColours each by colouring
 * @property {Record<string, string>} groups
 * @property {Record<string, string>} numbers
 * @property {Record<string, string[]>} said
 *
 * @typedef {object} Pack
 * @property {string[]} ids
 * @property {string[]} names
 * @property {Map<string, number>} indexOf by id
 * @property {Record<string, Uint16Array>} groups by colouring, each node's index into `looks`
 * @property {Record<string, Float32Array>} numbers by colouring, where it has a scale
 * @property {Record<string, string[]>} said and the same in words
 * @property {Layer[]} layers
 * @property {(EncodedColours & {alpha: string[], unnormalised: object[]})[]} frames one for each epoch
 * @property {Record<number, string[]>} [opens] by hops, the nodes whose edges are all here
 * @property {string} name this and what follows are only in the overview
 * @property {boolean} hasOwnIds whether the ids say more than the names, in any language
 * @property {boolean} isSet
 * @property {boolean} isText a sentence, whose nodes are its words in order
 * @property {Word[] | null} sentence those words; of a gallery, all its sentences'
 * @property {boolean} isOneGraph
 * @property {boolean} hasReadout as its last layer
 * @property {number[][] | null} strokes a molecule's bonds, as formula.py gives them
 * @property {Letters[]} [letters] its atoms' labels
 * @property {number[][]} [clearances] a sender, a receiver, and how far their bond's lines reach
 * @property {number[][]} positions
 * @property {number} edgeWidth in a whole graph
 * @property {Record<string, Look[]>} looks by colouring
 * @property {Look} restLook
 * @property {Record<"lift" | "magnified" | "difference", Trace>} scales
 * @property {number} nearlyUniform the share of attention that a plain average may have moved
 * @property {Constants} constants
 * @property {Record<string, string>} words each English template in the reader's language
 * @property {Epochs | null} timeline
 */

/**
 * @param {string | object} source a pack as JSON has it, or the address of one
 * @returns {Promise<Pack>}
 */
export async function loadPack(source) {
  if (typeof source !== "string") return decodePack(source);
  const response = await fetch(source);
  return decodePack(await response.json());
}

/**
 * @param {any} raw as JSON has it, with arrays in base 64
 * @returns {Pack}
 */
function decodePack(raw) {
  /** @type {{ids: string[], layers: object[]}} */
  const { ids, layers } = raw;
  const coordinates = decodeFloats(raw.positions ?? "");
  return {
    ...raw,
    ...decodeColours(raw),
    indexOf: new Map(ids.map((id, node) => [id, node])),
    layers: layers.map((layer) => decodeLayer(layer, ids.length)),
    positions: range(coordinates.length / 2).map((node) => [
      coordinates[2 * node],
      coordinates[2 * node + 1],
    ]),
  };
}

/**
 * @param {any} raw
 * @param {number} nodeCount
 * @returns {Layer}
 */
function decodeLayer(raw, nodeCount) {
  const senders = decodeIntegers(raw.senders);
  const receivers = decodeIntegers(raw.receivers);
  return {
    ...raw,
    senders,
    receivers,
    alpha: decodeFloats(raw.alpha),
    unnormalised: decodeUnnormalised(raw.unnormalised),
    degree: decodeIntegers(raw.degree),
    weights: raw.weights === undefined ? undefined : decodeFloats(raw.weights),
    sides: {
      received: sideOf(receivers, senders, nodeCount),
      given: sideOf(senders, receivers, nodeCount),
    },
  };
}

/**
 * @param {any} raw
 * @returns {Unnormalised | null}
 */
function decodeUnnormalised(raw) {
  return raw ? { ...raw, sums: decodeFloats(raw.sums) } : null;
}

/**
 * @param {Int32Array} near
 * @param {Int32Array} far
 * @param {number} nodeCount
 * @returns {Side}
 */
function sideOf(near, far, nodeCount) {
  /** @type {number[][]} */
  const edgesAt = range(nodeCount).map(() => []);
  near.forEach((node, edge) => edgesAt[node].push(edge));
  return { near, far, edgesAt };
}

/** @param {EncodedColours} raw */
function decodeColours(raw) {
  /** @type {Pack["groups"]} */
  const groups = {};
  /** @type {Pack["numbers"]} */
  const numbers = {};
  for (const by in raw.groups) groups[by] = new Uint16Array(decodeBytes(raw.groups[by]));
  for (const by in raw.numbers) numbers[by] = decodeFloats(raw.numbers[by]);
  return { groups, numbers, said: raw.said };
}

/** @param {string} base64 */
function decodeBytes(base64) {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < binary.length; at++) bytes[at] = binary.charCodeAt(at);
  return bytes.buffer;
}

/** @param {string} base64 */
function decodeIntegers(base64) {
  return new Int32Array(decodeBytes(base64));
}

/** @param {string} base64 */
function decodeFloats(base64) {
  return new Float32Array(decodeBytes(base64));
}

/**
 * The pack with one epoch's α and predictions.
 * @param {Pack} pack
 * @param {number} frame a place on the timeline; −1 is the kept epoch
 * @returns {Pack}
 */
export function atEpoch(pack, frame) {
  if (frame < 0) return pack;
  const stored = pack.frames[frame];
  const one = SIZES.storedAlphaOne;
  const layers = pack.layers.map((layer, index) => {
    const unnormalised = decodeUnnormalised(stored.unnormalised[index]);
    if (unnormalised) return { ...layer, unnormalised, alpha: decodeFloats(stored.alpha[index]) };
    const shares = new Uint16Array(decodeBytes(stored.alpha[index]));
    return { ...layer, unnormalised, alpha: new Float32Array(shares).map((share) => share / one) };
  });
  return { ...pack, layers, ...decodeColours(stored) };
}

/**
 * Nodes whose id or name contains the text: first that name, then that id, then the shortest names.
 * @param {Pack} pack
 * @param {string} text
 */
export function searchNodes({ ids, names }, text) {
  const typed = text.trim();
  const wanted = typed.toLowerCase();
  /** @param {string} word */
  const matches = (word) => word.toLowerCase().includes(wanted);
  const hits = range(ids.length).filter((node) => matches(names[node]) || matches(ids[node]));
  /** @param {number} node */
  function rank(node) {
    if (names[node].toLowerCase() === wanted) return -2;
    if (ids[node] === typed) return -1;
    return names[node].length;
  }
  return hits.sort((a, b) => rank(a) - rank(b));
}
