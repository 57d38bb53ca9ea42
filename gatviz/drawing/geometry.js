// Where a focus's neighbours stand, and the shape of an edge. geometry.py is its twin.
import { SIZES } from "./constants.js";
import { ascending, range, sum } from "./util.js";

/** @import { Layer } from "./data.js" */

/**
 * @typedef {object} Arrangement the focus, its ring of neighbours in node order, their neighbours
 * @property {number[]} nodes
 * @property {number[][]} positions
 * @property {number} ring the number of the focus's neighbours
 * @property {number} hops
 * @property {string} direction
 * @property {number[]} othersAt where the neighbours that do not fit are drawn as one
 * @property {boolean} isCapped some of the second hop did not fit
 *
 * @typedef {{x: number[], y: number[]}} Outlines Plotly lifts its pen at the NaN after a shape
 */

/**
 * The edges that lead from the focus, or at two hops from its ring, to a placed node.
 * @param {Arrangement} around
 * @param {Layer} layer
 */
export function edgesAround({ nodes, ring, hops, direction }, layer) {
  const { far, edgesAt } = layer.sides[direction];
  const placed = new Set(nodes);
  const expanded = hops === 1 ? 1 : 1 + ring;
  const edges = nodes.slice(0, expanded).flatMap((node) => edgesAt[node]);
  return ascending(edges.filter((edge) => placed.has(far[edge])));
}

/**
 * One arrangement for all of these layers' heads.
 * @param {Layer[]} layers
 * @param {number} focus
 * @param {number} hops
 * @param {string} direction
 * @param {number[]} [pinned] neighbours that get a place however weak they are
 * @returns {Arrangement}
 */
export function arrange(layers, focus, hops, direction, pinned = []) {
  const limit = Math.max(SIZES.ring, sum(layers.map((layer) => layer.heads)));
  const [inner, hasOthers] = strongest(layers, [focus], [focus], limit, direction, pinned);
  const ring = ascending(inner.keys());
  const expanded = hops === 2 ? ring : [];
  const [outer, isCapped] = strongest(layers, expanded, [focus, ...ring], SIZES.outer, direction);
  const outerNodes = ascending(outer.keys());
  const families = ring.map((parent) => outerNodes.filter((node) => outer.get(node) === parent));

  // A sector holds one neighbour and its family. The first, at the top, is for the self-loop.
  const familySizes = [0, ...families.map((family) => family.length)];
  if (hasOthers) familySizes.push(0);
  const [angles, spans] = sectors(familySizes);
  const slots = angles.map((angle) => onCircle(angle, outer.size ? SIZES.innerRadius : 1));
  const circles = 1 + Math.floor(outer.size / SIZES.nodesPerCircle);
  const fans = familySizes.flatMap((size, at) => fan(size, angles[at], spans[at], circles));
  return {
    nodes: [focus, ...ring, ...families.flat()],
    positions: [[0, 0], ...slots.slice(1, 1 + ring.length), ...fans],
    ring: ring.length,
    hops,
    direction,
    othersAt: slots[slots.length - 1],
    isCapped,
  };
}

/**
 * New neighbours, each with the node that it hangs from, and whether any were left.
 * Every head's strongest come first, then every head's second, so that no head loses its best.
 * @param {Layer[]} layers
 * @param {number[]} around
 * @param {number[]} placed
 * @param {number} limit
 * @param {string} direction
 * @param {number[]} pinned which come before all others
 * @returns {[Map<number, number>, boolean]}
 */
function strongest(layers, around, placed, limit, direction, pinned = []) {
  const taken = new Set(placed);
  const candidates = layers.flatMap((layer) => {
    const { near, far, edgesAt } = layer.sides[direction];
    const edges = around.flatMap((node) => edgesAt[node]).filter((edge) => !taken.has(far[edge]));
    const ranks = bestRanks(layer, edges);
    return edges.map((edge, at) => {
      const rank = pinned.includes(far[edge]) ? -1 : ranks[at];
      return { rank, node: far[edge], parent: near[edge] };
    });
  });
  candidates.sort((a, b) => a.rank - b.rank || a.node - b.node || a.parent - b.parent);

  const parents = new Map();
  for (const { node, parent } of candidates) {
    if (parents.has(node)) continue;
    if (parents.size === limit) return [parents, true];
    parents.set(node, parent);
  }
  return [parents, false];
}

/**
 * Each edge's rank among these, in the head that ranks it highest. The strongest has rank 0.
 * @param {Layer} layer
 * @param {number[]} edges
 */
function bestRanks({ alpha, heads }, edges) {
  const ranks = edges.map(() => Infinity);
  for (let head = 0; head < heads; head++) {
    const values = edges.map((edge) => alpha[edge * heads + head]);
    const order = range(edges.length).sort((a, b) => values[b] - values[a] || edges[a] - edges[b]);
    order.forEach((at, rank) => {
      ranks[at] = Math.min(ranks[at], rank);
    });
  }
  return ranks;
}

/**
 * Each sector's middle and its width, as angles. A larger family gets a wider one.
 * @param {number[]} familySizes
 */
function sectors(familySizes) {
  const meanSize = sum(familySizes) / familySizes.length;
  const shares = familySizes.map((size) => size + 1 + meanSize);
  const total = sum(shares);
  const spans = shares.map((share) => (2 * Math.PI * share) / total);
  const angles = [];
  let turned = -spans[0] / 2;
  for (const span of spans) {
    turned += span;
    angles.push(turned - span / 2);
  }
  return [angles, spans];
}

/**
 * A family's places, spread over its sector and taking the outer circles in turn.
 * @param {number} size
 * @param {number} angle
 * @param {number} span
 * @param {number} circles
 */
function fan(size, angle, span, circles) {
  return range(size).map((order) => {
    const across = (order + 0.5) / size - 0.5;
    const radius = 1 - SIZES.circleSpacing * (order % circles);
    return onCircle(angle + span * across, radius);
  });
}

/**
 * Clockwise from the top.
 * @param {number} angle
 * @param {number} radius
 */
function onCircle(angle, radius) {
  return [radius * Math.sin(angle), radius * Math.cos(angle)];
}

/**
 * A triangle, wide at the sender and stopping `gap` short of each end.
 * A paired wedge keeps to one side of the line, beside its reverse.
 * @param {Outlines} outlines written to in place, since this runs for every edge
 * @param {number[]} start
 * @param {number[]} end
 * @param {number} width
 * @param {number} gap
 * @param {boolean} paired
 */
export function addWedge(outlines, start, end, width, gap, paired) {
  const length = Math.max(Math.hypot(end[0] - start[0], end[1] - start[1]), SIZES.shortestWedge);
  const dx = (end[0] - start[0]) / length;
  const dy = (end[1] - start[1]) / length;
  const inset = Math.min(gap, length / SIZES.lengthPerInset);
  const toTheLeft = paired ? 0 : width / 2;
  const cornerX = start[0] + dx * inset - dy * toTheLeft;
  const cornerY = start[1] + dy * inset + dx * toTheLeft;
  outlines.x.push(cornerX, cornerX + dy * width, end[0] - dx * inset, NaN);
  outlines.y.push(cornerY, cornerY - dx * width, end[1] - dy * inset, NaN);
}

/**
 * A ring above its node: round the outside, then back round the hole.
 * @param {Outlines} outlines
 * @param {number[]} node
 * @param {number} hole its radius
 * @param {number} width
 * @param {number} nodeRadius
 */
export function addLoop(outlines, node, hole, width, nodeRadius) {
  const sides = nodeRadius < SIZES.speck ? SIZES.speckLoopSides : SIZES.loopSides;
  addRing(outlines, [node[0], node[1] + hole + nodeRadius / 2], hole, width, sides);
}

/**
 * One self-loop around this point.
 * @param {Outlines} outlines
 * @param {number[]} centre
 * @param {number} hole its radius
 * @param {number} width
 */
export function addRing(outlines, [x, y], hole, width, sides = SIZES.loopSides) {
  addCircle(outlines, x, y, hole + width / 2, sides, 1);
  addCircle(outlines, x, y, hole, sides, -1);
  outlines.x.push(NaN);
  outlines.y.push(NaN);
}

/**
 * A wedge that follows these points: out along its right side, and back along its left.
 * @param {Outlines} outlines
 * @param {number[][]} course
 * @param {number} width
 */
export function addTapered(outlines, course, width) {
  const last = course.length - 1;
  const travelled = [0];
  for (let at = 1; at <= last; at++) {
    const step = Math.hypot(course[at][0] - course[at - 1][0], course[at][1] - course[at - 1][1]);
    travelled.push(travelled[at - 1] + step);
  }
  /** @param {1 | -1} side 1 is the right */
  const edgeOn = (side) =>
    course.map(([x, y], at) => {
      const before = course[Math.max(at - 1, 0)];
      const after = course[Math.min(at + 1, last)];
      const dx = after[0] - before[0];
      const dy = after[1] - before[1];
      const halfWidth = (width / 2) * (1 - travelled[at] / travelled[last]);
      const reach = (side * halfWidth) / Math.hypot(dx, dy);
      return [x + dy * reach, y - dx * reach];
    });
  addShape(outlines, [...edgeOn(1), ...edgeOn(-1).reverse()]);
}

/**
 * @param {Outlines} outlines
 * @param {number[][]} corners
 */
export function addShape(outlines, corners) {
  outlines.x.push(...corners.map(([x]) => x), NaN);
  outlines.y.push(...corners.map(([, y]) => y), NaN);
}

/**
 * From the bottom and back to it.
 * @param {Outlines} outlines
 * @param {number} x
 * @param {number} y
 * @param {number} radius
 * @param {number} sides
 * @param {1 | -1} way 1 is anticlockwise
 */
function addCircle(outlines, x, y, radius, sides, way) {
  for (let corner = 0; corner <= sides; corner++) {
    const turn = (2 * Math.PI * corner * way) / sides;
    outlines.x.push(x + radius * Math.sin(turn));
    outlines.y.push(y - radius * Math.cos(turn));
  }
}
