// The view: what the reader has chosen to see, and what follows from that without drawing.
import { SIZES } from "./constants.js";
import { atEpoch } from "./data.js";
import { range } from "./util.js";

/** @import { Head, Pack } from "./data.js" */
/** @import { PanelSpec } from "./panels.js" */

/**
 * @typedef {"node" | "graph"} Scope the focus's neighbourhood, or the whole graph
 *
 * @typedef {object} View
 * @property {"explore" | "grid"} mode one head in depth, or heads side by side
 * @property {number} layer
 * @property {Head} head
 * @property {string} node the focus's id
 * @property {number} hops
 * @property {string} direction "received" or "given"
 * @property {string} colour what nodes are coloured by
 * @property {"arcs" | "network"} layout of a whole sentence
 * @property {number} min weaker edges are hidden
 * @property {boolean} magnify
 * @property {number | null} epoch null is the kept one
 * @property {Scope} scope
 * @property {"heads" | "layers"} grid one layer's heads, or a row for each layer. This and what
 *   follows are the grid's
 * @property {number[] | null} heads null is as many as fit
 * @property {boolean} uniform a panel for the plain average
 * @property {boolean} table numbers instead of drawings
 * @property {number} [item] the graph that was chosen from a gallery
 *
 * @typedef {object} Options what the page around the viewer asks for
 * @property {PanelSpec[][]} [panels] rows of panels, instead of a layer's heads
 * @property {string[]} [controls] which to offer; by default all
 * @property {string[]} [marked] ids of nodes to ring
 * @property {string[][]} [cut] the sender's and the receiver's id of each edge that was cut
 * @property {number} [cutIn] the one layer that shows them, where another stands for "before"
 * @property {number[][]} [levelled] the layer and the head of each that was made uniform
 * @property {boolean} [canTouch] the server can cut an edge, and make a head uniform
 * @property {number} [height] of the drawings, at least
 * @property {number} [leave] grow until only this many pixels of the window are left beneath
 * @property {boolean} [standalone] offer both modes, and pictures
 * @property {boolean} [exports] answer the page's buttons that have `data-gatviz-picture`
 * @property {boolean} [unfocused] do not ring the focus in a whole graph
 * @property {boolean} [bare] not even the table button
 * @property {boolean} [large]
 * @property {{chosen: number | null}} [gallery] each panel is one graph of a set, to choose from
 *
 * @typedef {object} Given
 * @property {Pack} overview
 * @property {Pack} detail for focus views; the overview itself, if that is the whole graph
 * @property {Options} options
 *
 * @typedef {object} Context everything that a drawing depends on
 * @property {Pack} overview at the view's epoch
 * @property {Pack} detail
 * @property {number} focus the focused node's index in `detail`
 * @property {Head} head the view's, if this layer has it
 * @property {View} view
 * @property {Options} options
 * @property {Set<string | null>} marked
 */

/** @type {View} */
export const DEFAULT_VIEW = {
  mode: "explore",
  layer: 0,
  head: 0,
  node: "",
  hops: 1,
  direction: "received",
  colour: "class",
  layout: "arcs",
  min: 0,
  magnify: false,
  epoch: null,
  scope: /** @type {never} */ (null), // until the pack says whether it is one graph of a set
  grid: "heads",
  heads: null,
  uniform: false,
  table: false,
};

/**
 * The context of a view, which is first brought within what the packs hold.
 * @param {Given} given
 * @param {View} wanted
 * @returns {Context}
 */
export function contextOf(given, wanted) {
  const { options } = given;
  const epochs = given.overview.timeline?.epochs ?? [];
  const frame = wanted.epoch === null ? -1 : epochs.indexOf(wanted.epoch);
  const overview = atEpoch(given.overview, frame);
  const detail = given.detail === given.overview ? overview : atEpoch(given.detail, frame);
  const focus = detail.indexOf.get(wanted.node) ?? 0;
  // An early capture may have no predictions to colour by.
  const hasColour = wanted.colour in overview.looks && wanted.colour in overview.groups;
  const view = {
    ...wanted,
    layer: Math.min(wanted.layer, overview.layers.length - 1),
    node: detail.ids[focus],
    scope: wanted.scope ?? (overview.isSet || overview.isText ? "graph" : "node"),
    colour: hasColour ? wanted.colour : DEFAULT_VIEW.colour,
    epoch: frame < 0 ? null : wanted.epoch,
  };
  // The view keeps its head, so that the choice outlasts a visit to a layer with fewer.
  const { heads } = overview.layers[view.layer];
  const hasHead = typeof view.head === "number" ? view.head < heads : heads > 1;
  const head = hasHead ? view.head : 0;
  return { overview, detail, focus, head, view, options, marked: new Set(options.marked) };
}

/**
 * One graph of a set is small, so Explore needs no overview of it.
 * @param {Context} context
 */
export function isExploringSet({ view, overview }) {
  return view.mode === "explore" && (overview.isSet || overview.isText);
}

/** @param {View} view */
export function showsWholeGraph(view) {
  return view.scope === "graph";
}

/**
 * @param {Context} context
 * @param {Head} head of the view's layer
 */
export function isLevelled({ options, view }, head) {
  return Boolean(options.levelled?.some((each) => each[0] === view.layer && each[1] === head));
}

/**
 * The heads of a layer that a grid shows.
 * @param {Context} context
 * @param {number} layer
 */
export function shownHeads({ overview, view }, layer) {
  const { heads } = overview.layers[layer];
  const chosen = view.heads?.filter((head) => head < heads) ?? [];
  return (chosen.length ? chosen : range(heads)).slice(0, SIZES.panels);
}

/**
 * Whether the detail pack has all that this view draws.
 * @param {Pack} detail
 * @param {View} view
 */
export function canOpen({ opens, indexOf }, { node, hops }) {
  return opens ? opens[hops].includes(node) : indexOf.has(node);
}

/**
 * The node to focus on in another layer. In a relation that sends the focus nothing, it is one of
 * the focus's own receivers, or else any that has more than one sender.
 * @param {Context} context
 * @param {number} layer
 * @returns {string | null} null if the focus can stay
 */
export function focusForLayer({ overview, view }, layer) {
  const { sides, receivers, degree } = overview.layers[layer];
  const focus = overview.indexOf.get(view.node);
  if (focus === undefined || view.direction !== "received") return null;
  if (degree[focus] > 0 || !receivers.length) return null;
  const [ownEdge] = sides.given.edgesAt[focus];
  if (ownEdge !== undefined) return overview.ids[receivers[ownEdge]];
  const busy = receivers.find((receiver) => degree[receiver] > 1);
  return overview.ids[busy ?? receivers[0]];
}
