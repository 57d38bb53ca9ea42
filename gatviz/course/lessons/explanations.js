// Lesson 8: how far a node hears, and whether the edges that it attends to are those that help.
import { element, refill } from "../../drawing/dom.js";
import { tr } from "../../drawing/words.js";
import { Chart } from "../charts.js";
import { figureTable } from "../desk.js";
import { drawNetworks } from "../networks.js";
import { fixedText, signedText } from "../notation.js";
import { Choice } from "../settings.js";

/** @import { Desk, Draw } from "../desk.js" */
/** @import { Network, Nodes } from "../networks.js" */

/** @typedef {{sender: number, receiver: number, attribution: number, effect: number}} Reaching */

const LISTED_EDGES = 6;
const FIRST_MEMBER = "24";
const FIRST_LAYERS = 2;
const RING_TWIST = 0.2; // in radians, so that no edge runs straight through a node

/**
 * Whether an edge supports the prediction more than any with the most attribution does.
 * @param {Reaching[]} edges the most attribution first
 */
export function isMisleading(edges) {
  const mostAttended = edges.filter((edge) => edge.attribution === edges[0].attribution);
  return mostSupporting(edges).effect > mostSupporting(mostAttended).effect;
}

/** @param {Reaching[]} edges */
function mostSupporting(edges) {
  return edges.reduce((best, edge) => (edge.effect > best.effect ? edge : best));
}

/**
 * @param {Desk} desk
 * @param {{nodes: Nodes, links: number[][], byLayers: Record<number, number[][][]>}} results
 * @returns {Draw}
 */
export function explanations(desk, { nodes, links, byLayers }) {
  const { ids } = nodes;
  const depths = Object.keys(byLayers).map((each) => /** @type {[number, string]} */ ([+each, each]));
  const layers = new Choice(desk, "layers", tr("Layers"), depths, FIRST_LAYERS);
  const members = ids.map((id) => /** @type {[string, string]} */ ([id, id]));
  const node = new Choice(desk, "node", tr("Node"), members, FIRST_MEMBER);
  node.root.classList.add("gv-co-members");
  node.label.hidden = true;
  const tally = element("div.co-caption");
  const chart = new Chart(desk);
  const table = element("div");
  desk.root.append(element("div.co-bar", {}, layers.root, tally), node.root, chart.root, table);

  return () => {
    const byNode = byLayers[layers.value].map((rows) =>
      rows.map(([sender, receiver, attribution, effect]) => ({ sender, receiver, attribution, effect })),
    );
    const misled = byNode.map(isMisleading);
    for (const [member, button] of node.buttons.entries()) {
      button.classList.toggle("gv-co-marked", desk.isRevealed && misled[member]);
    }
    const focus = ids.indexOf(node.value);
    const edges = byNode[focus];
    const rings = ringsAround(focus, edges);
    const field = rings.flat();
    const facts = {
      layers: layers.value,
      node: nodes.names[focus],
      field: field.length,
      nodes: ids.length,
      disagreements: misled.filter(Boolean).length,
    };
    refill(tally, desk.isRevealed && desk.say("marked", facts));
    refill(table, edgeTable(edges, ids, desk.isRevealed));
    const graph = fieldGraph(nodes, rings, links);
    const drawn = edges.map((edge) => ({
      ...edge,
      sender: field.indexOf(edge.sender),
      receiver: field.indexOf(edge.receiver),
    }));
    drawNetworks(chart, graph, [ofAttribution(drawn), ...(desk.isRevealed ? [ofEffects(drawn)] : [])]);
    return facts;
  };
}

/**
 * The node, then those one hop away, and so on. Each stands near the first that it sends to.
 * @param {number} focus
 * @param {Reaching[]} edges
 */
export function ringsAround(focus, edges) {
  const rings = [];
  for (let ring = [focus]; ring.length; ) {
    rings.push(ring);
    const placed = rings.flat();
    const heard = ring.flatMap((receiver) => edges.filter((edge) => edge.receiver === receiver));
    ring = [...new Set(heard.map((edge) => edge.sender))].filter((node) => !placed.includes(node));
  }
  return rings;
}

/**
 * The receptive field alone, with a circle for each hop.
 * @param {Nodes} nodes
 * @param {number[][]} rings
 * @param {number[][]} links
 */
function fieldGraph(nodes, rings, links) {
  const field = rings.flat();
  const positions = rings.flatMap((ring, hops) => {
    // The inner circles are widened, since they have the least room.
    const radius = (hops / (rings.length - 1)) ** 0.7;
    const angles = ring.map((_, at) => (2 * Math.PI * (at + 0.5)) / ring.length + RING_TWIST * hops);
    return angles.map((angle) => [radius * Math.sin(angle), radius * Math.cos(angle)]);
  });
  const ids = field.map((node) => nodes.ids[node]);
  const labels = field.map((node) => nodes.labels[node]);
  const rows = links.map((ends) => ends.map((node) => field.indexOf(node)));
  const within = rows.filter((ends) => !ends.includes(-1));
  return { nodes: { ...nodes, ids, labels, positions }, links: within, focus: 0 };
}

/**
 * @param {Reaching[]} edges
 * @returns {Network}
 */
function ofAttribution(edges) {
  const full = 2 * edges[0].attribution;
  const wedges = edges.map((edge) => ({ ...edge, size: edge.attribution / full, tone: 1 }));
  return { title: tr("attribution"), wedges };
}

/**
 * @param {Reaching[]} edges
 * @returns {Network}
 */
function ofEffects(edges) {
  const full = Math.max(...edges.map((edge) => Math.abs(edge.effect))) || 1;
  const wedges = edges.map((edge) => ({
    ...edge,
    size: Math.abs(edge.effect) / full,
    tone: Math.sign(edge.effect),
  }));
  return { title: tr("effect: pink for, teal against"), wedges, isSigned: true };
}

/**
 * The edges with most attribution. The one that supports most is always among them, and lit.
 * @param {Reaching[]} edges
 * @param {string[]} ids
 * @param {boolean} hasEffects
 */
function edgeTable(edges, ids, hasEffects) {
  const listed = edges.slice(0, LISTED_EDGES);
  const best = mostSupporting(edges);
  if (hasEffects && !listed.includes(best)) listed[listed.length - 1] = best;
  const header = [tr("Edge"), ...listed.map((edge) => `${ids[edge.sender]}→${ids[edge.receiver]}`)];
  const rows = [[tr("attribution"), ...listed.map((edge) => fixedText(edge.attribution))]];
  if (!hasEffects) return figureTable(header, rows);
  rows.push([tr("effect"), ...listed.map((edge) => signedText(edge.effect))]);
  return figureTable(header, rows, [1 + listed.indexOf(best)]);
}
