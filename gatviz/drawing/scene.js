// What a panel shows, and where that falls in pixels. scene.py and network.py do the same.
import { alphaReader } from "./data.js";
import { clamp, range } from "./dom.js";
import { arrange } from "./geometry.js";
import { tr } from "./words.js";

/** @import { Head, Layer, Look } from "./data.js" */
/** @import { Context } from "./viewer.js" */

/**
 * @typedef {object} PanelSpec
 * @property {number} layer
 * @property {Head} head
 * @property {string} title
 * @property {Head} [minus] show `head` less this head
 * @property {string} [scope] "node" or "graph"; by default the view's
 * @property {string} [hint]
 * @property {string} [caption]
 * @property {number} [item] in a gallery, the graph that the panel shows
 * @property {number[]} [nodes] and where its nodes start and end
 * @property {boolean} [silent] a head that has been switched off
 *
 * @typedef {object} Scene with a focus, it is row 0 and its ring follows
 * @property {Layer} layer
 * @property {(string | null)[]} ids null for the summed rest
 * @property {string[]} names
 * @property {number[][]} positions
 * @property {Look[]} looks
 * @property {number[]} numbers for looks that have a scale
 * @property {number[][] | null} strokes a molecule's bonds; positions are then in bond lengths
 * @property {Scene | null} readout the same nodes with the read-out's α, for halos
 * @property {number[]} senders rows
 * @property {number[]} receivers
 * @property {number[]} edges the layer's edge for each of these
 * @property {number[]} summed the layer's edges that the last one stands for
 * @property {number[]} own the edges that may show their number
 * @property {number | null} ring the number of the focus's neighbours; null in a whole graph
 * @property {boolean} paired
 * @property {boolean} hasRest
 * @property {number} width of an edge whose size is 1
 * @property {string[]} hidden sentences on what is left out
 *
 * @typedef {ReturnType<typeof measure>} Measured
 * @typedef {Measured & {halo: Measured | null}} Panel
 * @typedef {{zoom: number, x: number, y: number}} Zoom x and y are shares of the panel, from its centre
 */

/** @param {Context} context @param {PanelSpec} spec */
export const scopeOf = ({ view, overview }, spec) =>
  overview.layers[spec.layer].isReadout ? "graph" : (spec.scope ?? view.scope);

/** One panel for each spec, with the nodes placed alike. @param {Context} context @param {PanelSpec[]} specs */
export function panelsOf(context, specs) {
  const { detail, view, focus, overview } = context;
  const isWhole = (/** @type {PanelSpec} */ spec) => scopeOf(context, spec) === "graph";
  const layers = [...new Set(specs.map((spec) => detail.layers[spec.layer]))].filter(
    (layer) => !layer.isReadout,
  );
  const around = specs.every(isWhole)
    ? null
    : arrange(layers, focus, view.hops, view.direction, overview.style.sizes);
  /** @type {Record<string, Scene>} */
  const scenes = {};
  return specs.map((spec) => {
    const scene = (scenes[`${isWhole(spec)} ${spec.layer} ${spec.item}`] ??= cutOut(
      context,
      spec,
      isWhole(spec) ? null : around,
    ));
    // A difference shows a read-out's halos or a layer's edges, never both.
    const hasHalo = scene.readout && (spec.minus === undefined || scene.layer.isReadout);
    const halo = hasHalo && scene.readout ? measure(context, scene.readout, spec) : null;
    const edges = measure(context, scene, spec);
    return { ...edges, halo, fullDifference: halo?.fullDifference || edges.fullDifference };
  });
}

/** @param {Context} context @param {PanelSpec} spec @param {ReturnType<typeof arrange> | null} around @returns {Scene} */
function cutOut({ overview, detail, view }, spec, around) {
  const pack = around ? detail : overview;
  const [layer, { sizes, rest, overviewWidth }] = [pack.layers[spec.layer], overview.style];
  const { near, far, edgesAt } = layer.sides[view.direction];
  const [first, end] = spec.nodes ?? [0, pack.ids.length];
  const nodes = around?.nodes ?? range(end - first).map((at) => first + at);
  const strokes = around ? null : overview.strokes;
  const rowOf = new Int32Array(pack.ids.length).fill(-1);
  nodes.forEach((node, row) => (rowOf[node] = row));
  const edges = around
    ? nodes
        .slice(0, 1 + around.ring * (view.hops - 1))
        .flatMap((node) => edgesAt[node].filter((edge) => rowOf[far[edge]] >= 0))
        .sort((a, b) => a - b)
    : // A molecule has no room for loops, and a read-out has only its halos.
      range(layer.isReadout ? 0 : near.length).filter(
        (edge) => rowOf[near[edge]] >= 0 && !(strokes && near[edge] === far[edge]),
      );
  const summed = around ? edgesAt[nodes[0]].filter((edge) => rowOf[far[edge]] < 0) : [];
  /** @type {Scene} */
  const scene = {
    layer,
    edges,
    summed,
    ids: nodes.map((node) => pack.ids[node]),
    names: nodes.map((node) => pack.names[node]),
    positions: around ? [...around.positions] : overview.positions.slice(first, end),
    numbers: nodes.map((node) => pack.numbers[view.colour]?.[node]),
    strokes: strokes && strokes.filter(([node]) => rowOf[node] >= 0),
    readout: null,
    looks: nodes.map((node) => overview.looks[view.colour][pack.groups[view.colour][node]]),
    senders: edges.map((edge) => rowOf[layer.senders[edge]]),
    receivers: edges.map((edge) => rowOf[layer.receivers[edge]]),
    own: range(edges.length).filter((at) => !around || near[edges[at]] === nodes[0]),
    ring: around && around.ring,
    paired: !around || view.hops > 1,
    hasRest: summed.length > 0,
    width: around
      ? sizes.focusWidth / (view.direction === "received" ? view.hops : 3)
      : strokes
        ? sizes.bondWidth
        : overviewWidth,
    hidden: [
      around && view.direction === "given" && tr("Each α is a share of its own receiver's attention, so these do not sum to 1."),
      around?.isCapped && tr("The outer circle shows only the strongest {count:node|nodes}.", { count: sizes.outer }),
    ].filter((text) => typeof text === "string"),
  };
  const readout = layer.isReadout ? layer : overview.hasReadout && overview.layers.at(-1);
  if (!around && readout && readout.heads === layer.heads)
    scene.readout = { ...scene, layer: readout, edges: nodes, own: [] };
  if (around && summed.length) {
    const others = tr("{count:other|others}", { count: summed.length });
    scene.own.push(edges.length);
    scene.senders.push(view.direction === "received" ? nodes.length : 0);
    scene.receivers.push(view.direction === "received" ? 0 : nodes.length);
    scene.ids.push(null);
    scene.names.push(others);
    scene.positions.push(around.othersAt);
    scene.looks.push(rest);
    scene.hidden.push(tr("Every head's strongest are drawn; “{others}” sums the rest.", { others }));
  }
  return scene;
}

/** Decimals that give a number of this size two significant digits. @param {number} typical */
const digitsFor = (typical) => Math.max(2, Math.ceil(-Math.log10(typical) - 1e-6) + 1);

/** The next of 1, 2, 5, 10, … or their tenths, for the end of a scale. @param {number} value */
export const roundUp = (value) =>
  range(13)
    .flatMap((power) => [1, 2, 5].map((step) => Number(`${step}e${power - 4}`)))
    .find((end) => value <= end) ?? value;

/** @param {Context} context @param {Scene} scene @param {PanelSpec} spec */
function measure({ view, overview }, scene, spec) {
  const valuesOf = (/** @type {Head} */ head) => {
    const alpha = alphaReader(scene.layer, head);
    const rest = scene.hasRest ? [scene.summed.reduce((sum, edge) => sum + alpha(edge), 0)] : [];
    return scene.edges.map(alpha).concat(rest);
  };
  const [equal, magnify] = [valuesOf("uniform"), view.magnify ? 10 : 1];
  const less = spec.minus === undefined ? [] : valuesOf(spec.minus);
  const values = valuesOf(spec.head).map((value, at) =>
    spec.silent ? 0 : value - (less[at] ?? 0),
  );
  const full =
    less.length && roundUp(values.reduce((most, value) => Math.max(most, Math.abs(value)), 0));
  const smallest = scene.own.reduce((least, edge) => Math.min(least, equal[edge]), 1);
  const perTone = Math.log(overview.style.fullLift) / magnify;
  return {
    spec,
    scene,
    values,
    equal,
    fullDifference: full,
    digits: full ? digitsFor(full) : digitsFor(smallest) + +view.magnify,
    sizes: values.map((value) => Math.abs(value) / (2 * full || 1)),
    isShown: values.map((value) => full > 0 || value >= view.min),
    tones: values.map((value, at) =>
      full ? value / full : clamp(Math.log(Math.max(value / equal[at], 1e-9)) / perTone, -1, 1),
    ),
  };
}

/** @param {Measured} panel @param {number} edge */
export function edgeText({ values, digits, fullDifference }, edge, moreDigits = 0) {
  const unit = 10 ** (digits + moreDigits);
  const rounded = Math.floor(Math.abs(values[edge]) * unit + 0.5) / unit;
  const sign = fullDifference && rounded ? (values[edge] < 0 ? "−" : "+") : "";
  return sign + rounded.toFixed(digits + moreDigits);
}

/** A scene fitted into a box of left, bottom, right and top. */
export class Frame {
  /** @param {Scene} scene @param {number[]} box @param {any} sizes @param {Zoom} seen @param {number} [font] */
  constructor(scene, box, sizes, seen, font) {
    this.scene = scene;
    this.box = box;
    this.sizes = sizes;
    const [width, height, nodes] = [box[2] - box[0], box[3] - box[1], scene.names.length];
    const [side, isWhole] = [Math.min(width, height), scene.ring === null];
    this.hasNames = side >= 170 || (side >= 120 && width >= 240);
    this.font = font ?? clamp(Math.floor(side / (nodes > 12 ? 28 : 22)), 12, 16);
    let crowd = Math.min(0.08, (isWhole ? 0.3 : 0.24) / Math.sqrt(nodes));
    /** @type {number[][]} */
    const places = [...scene.positions, ...(isWhole ? [] : sizes.focusExtent)];
    const [low, high] = [Math.min, Math.max].map((pick) =>
      [0, 1].map((axis) => pick(...places.map((at) => at[axis]))),
    );
    const isNamed = this.hasNames && (!isWhole || nodes <= 12);
    const margin = Math.max(
      isNamed ? side * 0.065 + 1.3 * this.font : 8,
      side * crowd * (isWhole ? 1.4 : 0.8),
    );
    const longest = Math.max(
      ...scene.names.slice(1, 1 + (scene.ring ?? 0)).map((name) => name.length),
    );
    const across =
      isNamed && (scene.ring ?? 0) > sizes.crowdedRing
        ? Math.min(width / 3.7, 0.56 * this.font * (longest + 8))
        : margin;
    const spans = [0, 1].map((axis) => Math.max(high[axis] - low[axis], 0.4));
    let unit = Math.min((width - 2 * across) / spans[0], (height - 2 * margin) / spans[1]);
    if (scene.strokes)
      [unit, crowd] = [
        Math.min(width / (spans[0] + 1.7), height / (spans[1] + 1.7), sizes.longestBond),
        0.25,
      ];
    // Marks grow more slowly than distances, so that zooming in pulls a tangle apart.
    this.markScale = Math.min(unit, side * 0.6) * Math.sqrt(seen.zoom);
    this.radius = Math.max(0.5, this.markScale * crowd);
    this.place = (/** @type {number[]} */ [x, y]) => [
      (box[0] + box[2]) / 2 + ((x - (low[0] + high[0]) / 2) * unit - seen.x * width) * seen.zoom,
      (box[1] + box[3]) / 2 + ((y - (low[1] + high[1]) / 2) * unit - seen.y * height) * seen.zoom,
    ];
    this.points = scene.positions.map(this.place);
  }

  /** The area outside the node is the read-out's α. @param {number} size */
  haloRadius(size) {
    return Math.sqrt(
      this.radius ** 2 + size * (this.markScale * (this.scene.strokes ? 0.85 : 0.3)) ** 2,
    );
  }

  /** @param {number} size */
  widthOf(size) {
    return size * this.scene.width * this.markScale;
  }

  /** @param {number} row */
  loopRadius(row) {
    return row === 0 && this.scene.ring !== null ? this.widthOf(0.5) : this.radius * 0.8;
  }

  /** @param {number} start @param {number} end */
  direction(start, end) {
    const [dx, dy] = [0, 1].map((axis) => this.points[end][axis] - this.points[start][axis]);
    const length = Math.hypot(dx, dy);
    return length ? [dx / length, dy / length] : [0, -1];
  }

  /** @param {number} row */
  isInside(row) {
    const [[x, y], box] = [this.points[row], this.box];
    return box[0] <= x && x <= box[2] && box[1] <= y && y <= box[3];
  }
}
