// The focus arrangement, the shape of an edge and its colour.
// figures/geometry.py and figures/theme.py do the same in Python; a browser test compares them.
import { clamp, range } from "./dom.js";

/** @import { Layer } from "./data.js" */

const MAX_RING = 24;
export const MAX_OUTER = 400;
const INNER_RADIUS = 0.58;

/**
 * @typedef {object} Arrangement the focus first, then its ring, then the ring's neighbours
 * @property {number[]} nodes
 * @property {number[][]} positions
 * @property {number} ring
 * @property {number[] | null} othersAt where the neighbours that do not fit are drawn as one
 */

/**
 * @param {Layer} layer @param {number} focus @param {number} hops @param {string} direction
 * @returns {Arrangement}
 */
export function arrange(layer, focus, hops, direction) {
  const { near, far, edgesAt } = layer.sides[direction];

  /** @param {number[]} around @param {number[]} placed @param {number} limit */
  function strongest(around, placed, limit) {
    const taken = new Set(placed);
    const edges = around.flatMap((node) => edgesAt[node]).filter((edge) => !taken.has(far[edge]));
    edges.sort((a, b) => layer.strength[b] - layer.strength[a] || a - b);
    /** @type {Map<number, number>} */
    const parents = new Map();
    for (const edge of edges) {
      if (parents.has(far[edge])) continue;
      if (parents.size === limit) return { parents, hasOthers: true };
      parents.set(far[edge], near[edge]);
    }
    return { parents, hasOthers: false };
  }

  const ascending = (/** @type {Iterable<number>} */ nodes) => [...nodes].sort((a, b) => a - b);
  const { parents, hasOthers } = strongest([focus], [focus], MAX_RING);
  const ring = ascending(parents.keys());
  const outer = hops === 2 ? strongest(ring, [focus, ...ring], MAX_OUTER).parents : new Map();
  const families = ring.map((parent) =>
    ascending(outer.keys()).filter((node) => outer.get(node) === parent),
  );
  // The first sector, at the top, is kept for the self-loop.
  const sectors = [[], ...families, ...(hasOthers ? [[]] : [])];
  const sizes = sectors.map((family) => family.length + 1 + outer.size / sectors.length);
  const total = sizes.reduce((sum, size) => sum + size);
  const spans = sizes.map((size) => (2 * Math.PI * size) / total);
  let turned = -spans[0] / 2;
  const angles = spans.map((span) => (turned += span) - span / 2);
  const slots = angles.map((angle) => onCircle(angle, outer.size ? INNER_RADIUS : 1));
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
    othersAt: hasOthers ? slots[slots.length - 1] : null,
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

/** From −1 to 1, with 0 an equal share. @param {number} lift @param {number} full @param {number} magnify */
export const liftTone = (lift, full, magnify) =>
  clamp((magnify * Math.log(Math.max(lift, 1e-9))) / Math.log(full), -1, 1);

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
