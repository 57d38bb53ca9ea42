// The focus arrangement, the shape of an edge and its colour.
// geometry.py and theme.py do the same in Python; a browser test compares them.
import { range } from "./dom.js";

/** @import { Layer } from "./data.js" */

/**
 * New neighbours, each with the node that it hangs from: every head's strongest, then every head's
 * second, so that no head loses its best.
 * @param {Layer[]} layers @param {number[]} around @param {number[]} placed
 * @param {number} limit @param {string} direction
 */
function strongest(layers, around, placed, limit, direction) {
  const taken = new Set(placed);
  const ranked = layers.flatMap(({ sides, alpha, heads }) => {
    const { near, far, edgesAt } = sides[direction];
    const edges = around.flatMap((node) => edgesAt[node]).filter((edge) => !taken.has(far[edge]));
    const ranks = edges.map(() => Infinity);
    for (const head of range(heads))
      range(edges.length)
        .sort(
          (a, b) =>
            alpha[edges[b] * heads + head] - alpha[edges[a] * heads + head] || edges[a] - edges[b],
        )
        .forEach((at, rank) => (ranks[at] = Math.min(ranks[at], rank)));
    return edges.map((edge, at) => [ranks[at], far[edge], near[edge]]);
  });
  /** @type {Map<number, number>} */
  const parents = new Map();
  for (const [, node, parent] of ranked.sort((a, b) => a[0] - b[0] || a[1] - b[1] || a[2] - b[2])) {
    if (parents.has(node)) continue;
    if (parents.size === limit) return { parents, isCapped: true };
    parents.set(node, parent);
  }
  return { parents, isCapped: false };
}

/**
 * The focus first, then its ring, then the ring's neighbours.
 * @param {Layer[]} layers @param {number} focus @param {number} hops @param {string} direction @param {any} sizes
 */
export function arrange(layers, focus, hops, direction, sizes) {
  const ascending = (/** @type {Iterable<number>} */ nodes) => [...nodes].sort((a, b) => a - b);
  const limit = Math.max(
    sizes.ring,
    layers.reduce((sum, layer) => sum + layer.heads, 0),
  );
  const first = strongest(layers, [focus], [focus], limit, direction);
  const ring = ascending(first.parents.keys());
  const { parents: outer, isCapped } = strongest(
    layers,
    hops === 2 ? ring : [],
    [focus, ...ring],
    sizes.outer,
    direction,
  );
  const families = ring.map((parent) =>
    ascending(outer.keys()).filter((node) => outer.get(node) === parent),
  );
  // The first sector, at the top, is kept for the self-loop.
  const sectors = [[], ...families, ...(first.isCapped ? [[]] : [])];
  const shares = sectors.map((family) => family.length + 1 + outer.size / sectors.length);
  const total = shares.reduce((sum, size) => sum + size);
  const spans = shares.map((size) => (2 * Math.PI * size) / total);
  let turned = -spans[0] / 2;
  const angles = spans.map((span) => (turned += span) - span / 2);
  const slots = angles.map((angle) => onCircle(angle, outer.size ? sizes.innerRadius : 1));
  const outerPlaces = sectors.flatMap((family, at) =>
    range(family.length).map((order) => {
      const stagger = 0.09 * (order % (1 + Math.floor(outer.size / 120)));
      return onCircle(angles[at] + spans[at] * ((order + 0.5) / family.length - 0.5), 1 - stagger);
    }),
  );
  return {
    nodes: [focus, ...ring, ...families.flat()],
    positions: [[0, 0], ...slots.slice(1, 1 + ring.length), ...outerPlaces],
    ring: ring.length,
    othersAt: slots[slots.length - 1],
    isCapped,
  };
}

/** Clockwise from the top. @param {number} angle @param {number} radius */
const onCircle = (angle, radius) => [radius * Math.sin(angle), radius * Math.cos(angle)];

/**
 * A triangle, wide at the sender. A paired one keeps to one side of the line, beside its reverse.
 * @param {number[]} start @param {number[]} end
 * @param {number} width @param {number} gap @param {boolean} paired
 * @returns {number[]} x and y of its three corners
 */
export function wedge([x0, y0], [x1, y1], width, gap, paired) {
  const length = Math.max(Math.hypot(x1 - x0, y1 - y0), 1e-9);
  const [dx, dy] = [(x1 - x0) / length, (y1 - y0) / length];
  const inset = Math.min(gap, length / 3);
  const shift = paired ? 0 : width / 2;
  const [x, y] = [x0 + dx * inset - dy * shift, y0 + dy * inset + dx * shift];
  return [x, y, x + dy * width, y - dx * width, x1 - dx * inset, y1 - dy * inset];
}

/** @param {number} tone @param {string[]} colours low, middle and high */
export function toneColour(tone, colours) {
  const channels = [1, 3, 5].map((at) => {
    const [from, to] = [colours[1], colours[tone > 0 ? 2 : 0]].map((hex) =>
      parseInt(hex.slice(at, at + 2), 16),
    );
    return Math.round(from + (to - from) * Math.abs(tone))
      .toString(16)
      .padStart(2, "0");
  });
  return `#${channels.join("")}`;
}
