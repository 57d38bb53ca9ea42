// The part of a layer that a drawing shows, and each head's panel of it. cutout.py is its twin.
import { SIZES } from "./constants.js";
import { edgesAround } from "./geometry.js";
import { Panel, Scene } from "./scene.js";
import { liftTone, roundUp } from "./theme.js";
import { range, sum } from "./util.js";
import { tr } from "./words.js";

/** @import { Head, Layer, Pack } from "./data.js" */
/** @import { Arrangement } from "./geometry.js" */
/** @import { PanelSpec } from "./panels.js" */
/** @import { Context } from "./view.js" */

/** A scene together with the layer's edges that it draws. */
export class Cutout {
  /**
   * @param {Scene} scene
   * @param {Layer} layer
   * @param {number[]} edges
   * @param {number[]} summed the layer's edges that the scene's last one stands for, if any
   * @param {Cutout | null} readout the same nodes with the read-out's α, for halos
   */
  constructor(scene, layer, edges, summed = [], readout = null) {
    this.scene = scene;
    this.layer = layer;
    this.edges = edges;
    this.summed = summed;
    this.readout = readout;
  }

  /** @param {Head} head */
  values(head) {
    return this.drawn((edges) => headValues(this.layer, head, edges));
  }

  /**
   * A number for each of the scene's edges.
   * @param {(edges: number[]) => number[]} valuesOf some of the layer's edges
   */
  drawn(valuesOf) {
    const values = valuesOf(this.edges);
    if (this.summed.length) values.push(sum(valuesOf(this.summed)));
    return values;
  }

  /**
   * @param {PanelSpec} spec
   * @param {number} minAlpha
   * @param {number} magnify
   * @returns {Panel}
   */
  panel(spec, minAlpha, magnify) {
    const values = this.values(spec.head);
    if (spec.silent) values.fill(0);
    const equal = this.drawn((edges) => equalShares(this.layer, spec.head, edges));
    const fullWeight = this.layer.unnormalised?.fullWeight;
    const leastEqual = this.scene.own.reduce((least, edge) => Math.min(least, equal[edge]), 1);
    let digits = digitsFor(fullWeight ?? leastEqual);
    if (magnify > 1) digits += 1;
    const tones = values.map((value, edge) => liftTone(liftOf(value, equal[edge]), magnify));
    const halo = this.readout?.panel(spec, 0, magnify);
    const hideBelow = minAlpha;
    return new Panel(this, spec, { values, equal, tones, digits, fullWeight, hideBelow, halo });
  }

  /**
   * Of a read-out's heads, the halos; otherwise only the edges.
   * @param {Head} first
   * @param {Head} second
   * @param {PanelSpec} spec
   * @returns {Panel}
   */
  difference(first, second, spec) {
    if (this.readout && this.layer.isReadout) {
      const halo = this.readout.difference(first, second, spec);
      return new Panel(this, spec, { ...halo, values: [], tones: [], halo });
    }
    const less = this.values(second);
    const values = this.values(first).map((value, edge) => value - less[edge]);
    const full = roundUp(values.reduce((most, value) => Math.max(most, Math.abs(value)), 0));
    const tones = values.map((value) => value / full);
    const fullDifference = values.length ? full : 0; // the key needs no scale for no edges
    return new Panel(this, spec, { values, tones, digits: digitsFor(full), fullDifference });
  }
}

/**
 * @param {Layer} layer
 * @param {Head} head
 * @param {number[]} edges
 */
function headValues(layer, head, edges) {
  if (head === "uniform") return equalShares(layer, head, edges);
  return edges.map((edge) => ofHead(layer.alpha, layer.heads, edge, head));
}

/**
 * For each of these edges, its receiver's sum in this head over its degree: of a softmax, 1/d.
 * @param {Layer} layer
 * @param {Head} head
 * @param {number[]} edges
 */
function equalShares({ heads, degree, receivers, unnormalised }, head, edges) {
  return edges.map((edge) => {
    const receiver = receivers[edge];
    const total = unnormalised ? ofHead(unnormalised.sums, heads, receiver, head) : 1;
    // In 32 bits, like α, so that a plain average is exactly an equal share.
    return Math.fround(total / degree[receiver]);
  });
}

/**
 * One head's entry in a row of a table, or else the row's mean.
 * @param {Float32Array} table [row, head]
 * @param {number} heads
 * @param {number} row
 * @param {Head} head
 */
function ofHead(table, heads, row, head) {
  if (typeof head === "number") return table[row * heads + head];
  let total = 0;
  for (let each = 0; each < heads; each++) total += table[row * heads + each];
  return total / heads;
}

/**
 * How many equal shares a weight is. Where a receiver gives nothing, each sender has one.
 * @param {number} weight
 * @param {number} equal
 */
function liftOf(weight, equal) {
  return equal > 0 ? weight / equal : 1;
}

/**
 * Decimals that give a number of this size two significant digits.
 * @param {number} typical
 */
function digitsFor(typical) {
  const firstSignificant = Math.ceil(-Math.log10(typical) - SIZES.logSlack);
  return Math.max(SIZES.fewestDigits, firstSignificant + 1);
}

/**
 * A scene's fields for these nodes of a pack.
 * @param {Context} context
 * @param {Pack} pack
 * @param {number[]} nodes
 */
function nodeFields({ overview, view }, pack, nodes) {
  const looks = overview.looks[view.colour];
  const groups = pack.groups[view.colour];
  const numbers = pack.numbers[view.colour];
  return {
    ids: nodes.map((node) => pack.ids[node]),
    names: nodes.map((node) => pack.names[node]),
    looks: nodes.map((node) => looks[groups[node]]),
    numbers: numbers ? nodes.map((node) => numbers[node]) : [],
  };
}

/**
 * The cut edges that have both ends among these nodes, as places among them.
 * @param {Context} context
 * @param {Layer} layer
 * @param {(string | null)[]} ids
 */
function cutAmong({ options, overview, detail }, layer, ids) {
  const { cutIn } = options;
  const cutLayers = cutIn === undefined ? [layer] : [overview.layers[cutIn], detail.layers[cutIn]];
  if (!cutLayers.includes(layer)) return [];
  const rows = (options.cut ?? []).map((ends) => ends.map((id) => ids.indexOf(id)));
  return rows.filter(([sender, receiver]) => sender >= 0 && receiver >= 0 && sender !== receiver);
}

/**
 * Whether a whole graph is drawn as words on a line.
 * @param {Context} context
 */
export function isLineOfWords({ overview, view, options }) {
  const isOneInEachPanel = overview.isOneGraph || options.panels?.[0][0].nodes !== undefined;
  return overview.isText && view.layout !== "network" && isOneInEachPanel;
}

/**
 * Words have too many classes for a colour each to mean anything.
 * @param {Context} context
 */
export function hasPlainWords(context) {
  return isLineOfWords(context) && context.view.colour === "class";
}

/**
 * Whether the focus's arcs stand out among a sentence's.
 * @param {Context} context
 */
export function lightsFocus(context) {
  const { view, options } = context;
  const hasFocus = view.mode === "explore" && !options.unfocused && !options.gallery;
  return hasFocus && isLineOfWords(context);
}

/**
 * @param {Context} context
 * @param {Scene} scene
 * @param {Layer} layer
 * @param {number[]} nodes
 */
function asLineOfWords(context, scene, layer, nodes) {
  const { overview, view } = context;
  const sentence = overview.sentence ?? [];
  const line = new Scene({
    ...scene,
    words: nodes.map((node) => sentence[node]),
    width: SIZES.arcWidth,
    isColoured: !hasPlainWords(context),
  });
  const lit = scene.ids.indexOf(view.node);
  if (!lightsFocus(context) || lit < 0 || layer.isReadout) return line;
  const near = view.direction === "received" ? scene.receivers : scene.senders;
  const own = scene.own.filter((edge) => near[edge] === lit);
  return new Scene({ ...line, lit, own, hidden: aboutGiven(layer, view.direction) });
}

/**
 * These edges' ends, as places among `nodes`.
 * @param {Layer} layer
 * @param {number[]} edges
 * @param {number[]} nodes
 */
function pairs(layer, edges, nodes) {
  const rowOf = new Int32Array(layer.degree.length);
  for (let row = 0; row < nodes.length; row++) rowOf[nodes[row]] = row;
  return {
    senders: edges.map((edge) => rowOf[layer.senders[edge]]),
    receivers: edges.map((edge) => rowOf[layer.receivers[edge]]),
  };
}

/**
 * @param {Context} context
 * @param {number} layerIndex
 * @param {number[]} [span] where the nodes of one graph of a set start and end; by default all
 */
export function wholeGraph(context, layerIndex, span) {
  const { overview } = context;
  const { strokes } = overview;
  const layer = overview.layers[layerIndex];
  const { senders, receivers } = layer;
  const [first, end] = span ?? [0, overview.ids.length];
  const nodes = range(end - first).map((row) => first + row);
  /** @param {number} node */
  const isShown = (node) => first <= node && node < end;

  // A read-out has only its halos, and a molecule has no room for self-loops.
  let edges = layer.isReadout ? [] : range(senders.length).filter((at) => isShown(receivers[at]));
  if (strokes) edges = edges.filter((edge) => senders[edge] !== receivers[edge]);
  let scene = new Scene({
    ...nodeFields(context, overview, nodes),
    ...pairs(layer, edges, nodes),
    positions: overview.positions.slice(first, end),
    width: strokes ? SIZES.arrowWidth : overview.edgeWidth,
    own: range(edges.length),
    formula: formulaBetween(overview, first, end),
    isColoured: !(strokes && overview.isSet), // by element, which the letters say
  });
  if (!layer.isReadout) scene.cut = cutAmong(context, layer, scene.ids);
  if (isLineOfWords(context)) scene = asLineOfWords(context, scene, layer, nodes);
  const readout = readoutBeside(overview, layer);
  const halos = readout && new Cutout(new Scene({ ...scene, own: [] }), readout, nodes);
  return new Cutout(scene, layer, edges, [], halos);
}

/**
 * Of the molecule whose atoms start and end there.
 * @param {Pack} overview
 * @param {number} first
 * @param {number} end
 */
function formulaBetween({ strokes, letters = [], clearances = [] }, first, end) {
  if (!strokes) return null;
  /** @param {number} atom */
  const isShown = (atom) => first <= atom && atom < end;
  const byRows = new Map();
  for (const [sender, receiver, clearance] of clearances) {
    if (isShown(sender)) byRows.set(`${sender - first} ${receiver - first}`, clearance);
  }
  return {
    strokes: strokes.filter(([atom]) => isShown(atom)),
    letters: letters.filter(({ atom }) => isShown(atom)),
    clearances: byRows,
  };
}

/**
 * The read-out whose heads are drawn as halos with this layer's, if there is one.
 * @param {Pack} overview
 * @param {Layer} layer
 */
export function readoutBeside({ layers, hasReadout }, layer) {
  const last = layers[layers.length - 1];
  return hasReadout && last.heads === layer.heads ? last : null;
}

/**
 * @param {Context} context
 * @param {number} layerIndex
 * @param {Arrangement} around
 */
export function neighbourhood(context, layerIndex, around) {
  const layer = context.detail.layers[layerIndex];
  const edges = edgesAround(around, layer);
  const { near, edgesAt } = layer.sides[around.direction];
  const [focus] = around.nodes;
  const drawn = new Set(edges);
  const summed = edgesAt[focus].filter((edge) => !drawn.has(edge));
  const narrowing = around.direction === "received" ? around.hops : SIZES.givenNarrowing;
  let scene = new Scene({
    ...nodeFields(context, context.detail, around.nodes),
    ...pairs(layer, edges, around.nodes),
    positions: around.positions,
    width: SIZES.focusWidth / narrowing,
    paired: around.hops > 1,
    ring: around.ring,
    own: range(edges.length).filter((at) => near[edges[at]] === focus),
    hidden: caveats(layer, around),
    isColoured: !hasPlainWords(context),
  });
  // Only those that this view would draw: from the focus, or at two hops from its ring.
  const expanded = around.hops === 1 ? 1 : 1 + around.ring;
  const nearEnd = around.direction === "received" ? 1 : 0;
  scene.cut = cutAmong(context, layer, scene.ids).filter((ends) => ends[nearEnd] < expanded);
  if (summed.length) scene = withRest(context, scene, summed.length, around);
  return new Cutout(scene, layer, edges, summed);
}

/**
 * @param {Layer} layer
 * @param {string} direction
 */
function aboutGiven(layer, direction) {
  if (direction !== "given" || layer.unnormalised) return [];
  return [tr("Each α is a share of its own receiver's attention, so these do not sum to 1.")];
}

/**
 * @param {Layer} layer
 * @param {Arrangement} around
 */
function caveats(layer, around) {
  const sentences = aboutGiven(layer, around.direction);
  if (around.isCapped) {
    const count = SIZES.outer;
    sentences.push(tr("The outer circle shows only the strongest {count:node|nodes}.", { count }));
  }
  return sentences;
}

/**
 * One more node and edge, which stand for the neighbours that do not fit.
 * @param {Context} context
 * @param {Scene} scene
 * @param {number} count
 * @param {Arrangement} around
 */
function withRest({ overview }, scene, count, around) {
  const others = tr("{count:other|others}", { count });
  const caveat = tr("Every head's strongest are drawn; “{others}” sums the rest.", { others });
  const row = scene.names.length;
  const [sender, receiver] = around.direction === "received" ? [row, 0] : [0, row];
  return new Scene({
    ...scene,
    positions: [...scene.positions, around.othersAt],
    ids: [...scene.ids, null],
    names: [...scene.names, others],
    looks: [...scene.looks, overview.restLook],
    senders: [...scene.senders, sender],
    receivers: [...scene.receivers, receiver],
    own: [...scene.own, scene.senders.length],
    hasRest: true,
    hidden: [...scene.hidden, caveat],
  });
}
