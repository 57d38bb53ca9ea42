// What one panel shows: placed nodes and valued edges.
import { alphaReader } from "./data.js";
import { clamp, range } from "./dom.js";
import { arrange, liftTone } from "./geometry.js";

/** @import { Head, Look } from "./data.js" */
/** @import { Context } from "./viewer.js" */

/**
 * @typedef {object} PanelSpec
 * @property {number} layer
 * @property {Head} head
 * @property {string} title
 * @property {Head} [minus] show `head` less this head
 * @property {string} [scope] "node" or "graph"; by default the view's
 * @property {string} [hint]
 * @property {boolean} [silent] a head that has been switched off
 *
 * @typedef {{id: string | null, name: string, at: number[], look: Look}} SceneNode
 * @typedef {{from: number, to: number, value: number, equal: number, tone: number,
 *   weight?: number}} SceneEdge `equal` is its α under a plain average
 *
 * @typedef {object} Scene
 * @property {SceneNode[]} nodes with a focus, it is the first
 * @property {SceneEdge[]} edges
 * @property {number | null} ring the number of the focus's neighbours; null in a whole graph
 * @property {boolean} paired
 * @property {boolean} signed
 * @property {number} width of an edge whose value is 1
 */

const OTHERS_LOOK = { name: "", colour: "#9aa0aa", symbol: "square" };

/** @param {Context} context @param {PanelSpec} spec @returns {Scene} */
export function buildScene(context, spec) {
  const { overview, detail, view, say } = context;
  const isWhole = (spec.scope ?? view.scope) === "graph";
  const pack = isWhole ? overview : detail;
  const layer = pack.layers[spec.layer];
  const first = spec.silent ? () => 0 : alphaReader(layer, spec.head, context.frame);
  const equalOf = alphaReader(layer, "uniform", null);
  const signed = spec.minus !== undefined;
  const second = spec.minus === undefined ? () => 0 : alphaReader(layer, spec.minus, context.frame);
  const { fullDifference, fullLift, overviewWidth, focusWidth } = overview.style;

  /** @type {(from: number, to: number, value: number, equal: number) => SceneEdge} */
  const valued = (from, to, value, equal) => {
    const tone = signed
      ? clamp(value / fullDifference, -1, 1)
      : liftTone(value / equal, fullLift, view.magnify ? 10 : 1);
    return { from, to, value, equal, tone };
  };
  /** @type {(edge: number, from: number, to: number) => SceneEdge} */
  const sceneEdge = (edge, from, to) => valued(from, to, first(edge) - second(edge), equalOf(edge));
  const [groups, looks] = [pack.groups[context.colour], overview.looks[context.colour]];
  /** @type {(node: number, at: number[]) => SceneNode} */
  const sceneNode = (node, at) => ({
    id: pack.ids[node],
    name: pack.names[node],
    at,
    look: looks[groups[node]],
  });

  if (isWhole) {
    const nodes = pack.positions.map((at, node) => sceneNode(node, at));
    const edges = range(layer.senders.length).map((edge) =>
      sceneEdge(edge, layer.senders[edge], layer.receivers[edge]),
    );
    return { nodes, edges, ring: null, paired: true, signed, width: overviewWidth };
  }
  const around = arrange(pack.layers[view.layer], context.focus, view.hops, view.direction);
  const rowOf = new Map(around.nodes.map((node, row) => [node, row]));
  const { far, edgesAt } = layer.sides[view.direction];
  const nodes = around.nodes.map((node, row) => sceneNode(node, around.positions[row]));
  const row = (/** @type {number} */ node) => /** @type {number} */ (rowOf.get(node));
  const edges = around.nodes
    .slice(0, 1 + around.ring * (view.hops - 1))
    .flatMap((node) => edgesAt[node].filter((edge) => rowOf.has(far[edge])))
    .map((edge) => ({
      ...sceneEdge(edge, row(layer.senders[edge]), row(layer.receivers[edge])),
      weight: layer.weights?.[edge],
    }));
  // Senders can also be missing from the pack, so what is left is counted from the whole.
  const isReceived = view.direction === "received";
  const placed = edgesAt[context.focus].filter((edge) => rowOf.has(far[edge]));
  const unplaced = edgesAt[context.focus].filter((edge) => !rowOf.has(far[edge]));
  const missing = isReceived ? layer.degree[context.focus] - placed.length - unplaced.length : 0;
  if (unplaced.length + missing) {
    const sum = (/** @type {(edge: number) => number} */ read, /** @type {number[]} */ list) =>
      list.reduce((total, edge) => total + read(edge), 0);
    const rest = (/** @type {(edge: number) => number} */ read) =>
      missing ? 1 - sum(read, placed) : sum(read, unplaced);
    const [from, to] = isReceived ? [nodes.length, 0] : [0, nodes.length];
    edges.push({
      ...valued(from, to, rest(first) - (signed ? rest(second) : 0), rest(equalOf)),
      weight: undefined,
    });
    const name = say("others", (unplaced.length + missing).toLocaleString("en"));
    nodes.push({ id: null, name, at: around.othersAt ?? [0, 1], look: OTHERS_LOOK });
  }
  return {
    nodes,
    edges,
    ring: around.ring,
    paired: view.hops > 1,
    signed,
    width: focusWidth / view.hops,
  };
}
