// Names and numbers placed where they cover nothing. labels.py does the same.
import { plain, range, shorten } from "./dom.js";
import { edgeText } from "./scene.js";

/** @import { Frame, Measured, Panel } from "./scene.js" */

export class Placer {
  /** @param {Frame} frame @param {Panel} panel */
  constructor(frame, panel) {
    this.frame = frame;
    this.panel = panel;
    /** @type {number[][]} */
    this.taken = [];
    /** @type {Record<string, [number, number, string][]>} */
    this.labels = { names: [], values: [] };
  }

  /** The first free place. @param {string} text @param {number[][]} spots a point, a direction and a gap */
  beside(text, spots) {
    const { font, box } = this.frame;
    const letters = [...text].reduce((sum, letter) => sum + (letter > "\u2e80" ? 1 : 0.56), 0);
    const [w, h] = [(letters * font) / 2 + 1, font * 0.55];
    for (const [x0, y0, dx, dy, gap] of spots) {
      const reach = Math.max(Math.abs(dx), Math.abs(dy));
      const x = Math.max(box[0] + w, Math.min(box[2] - w, x0 + dx * (gap + w / reach)));
      const y = y0 + dy * (gap + h / reach);
      if (y - h < box[1] || y + h > box[3]) continue;
      if (this.taken.some(([a, b, c, d]) => Math.abs(x - a) < w + c && Math.abs(y - b) < h + d))
        continue;
      this.taken.push([x, y, w, h]);
      return [x, y];
    }
  }

  /** @param {number} row */
  name(row, number = "") {
    const { frame } = this;
    const { scene } = frame;
    if (!frame.isInside(row)) return;
    const [dx, dy] = scene.ring !== null && row ? frame.direction(0, row) : [0, -1];
    const up = dy > 0.01 ? 1 : -1;
    const [across, gap] = [dx >= -0.01 ? 1 : -1, 1.3 * frame.radius + 2];
    // On a crowded ring, a name anywhere but outwards would seem to be its neighbour's.
    const ways = number
      ? [Math.abs(dx) > 0.5 ? [across, 0, gap] : [dx, dy, gap], [dx, dy, gap + frame.font]]
      : [
          [dx, dy, gap],
          [0, up, gap],
          [across, 0, gap],
          [0, -up, gap],
        ];
    const spots = ways.map((way) => [...frame.points[row], ...way]);
    for (const length of frame.sizes.nameLengths) {
      const name = shorten(scene.names[row], length, 3);
      const at = this.beside(`${name} ${number}`.trim(), spots);
      if (at)
        return this.labels.names.push([
          at[0],
          at[1],
          plain(name) + (number && ` <b>${number}</b>`),
        ]);
    }
  }

  /** @param {number} edge */
  number(edge) {
    const { frame, panel } = this;
    const { paired, senders, receivers } = frame.scene;
    const [sender, receiver] = [senders[edge], receivers[edge]];
    if (!frame.isInside(sender) || !frame.isInside(receiver)) return;
    const [[x, y], [x1, y1]] = [frame.points[sender], frame.points[receiver]];
    const width = frame.widthOf(panel.sizes[edge]);
    const [dx, dy] = frame.direction(sender, receiver);
    const sides = paired ? [1] : dx < -0.01 ? [1, -1] : [-1, 1];
    const spread = width * (paired ? 1 : 0.5);
    const spots =
      sender === receiver
        ? [[x, y, 0, 1, 2 * frame.loopRadius(sender) + frame.radius / 2 + width / 2]]
        : [0.5, 0.35, 0.65].flatMap((t) =>
            sides.map((side) => [
              x + (x1 - x) * t,
              y + (y1 - y) * t,
              dy * side,
              -dx * side,
              spread * (1 - t),
            ]),
          );
    const text = edgeText(panel, edge);
    const at = this.beside(text, spots);
    if (at) this.labels.values.push([at[0], at[1], text]);
  }

  /** On the few nodes that stand out most. @param {Measured} halo */
  haloNumbers(halo) {
    const { points, radius, sizes } = this.frame;
    for (const point of points) this.taken.push([...point, radius, radius]);
    for (const row of range(points.length)
      .sort((a, b) => halo.sizes[b] - halo.sizes[a])
      .slice(0, 3)) {
      const spots = sizes.compass.map((/** @type {number[]} */ way) => [
        ...points[row],
        ...way,
        radius + 1,
      ]);
      const standsOut =
        Math.abs(halo.tones[row]) > 0.25 && halo.sizes[row] > 0.08 && this.frame.isInside(row);
      const at = standsOut && this.beside(edgeText(halo, row), spots);
      if (at) this.labels.values.push([at[0], at[1], edgeText(halo, row)]);
    }
  }

  placeAll() {
    const { frame, panel } = this;
    const { scene, box, sizes, hasNames } = frame;
    const inside = range(scene.names.length).filter((row) => frame.isInside(row));
    const [isWhole, isCrowded] = [scene.ring === null, (scene.ring ?? 0) > sizes.crowdedRing];
    const area = (box[2] - box[0]) * (box[3] - box[1]);
    const isRoomy = hasNames && inside.length * sizes.roomPerName <= area;
    if (panel.halo && frame.radius >= sizes.lettered) this.haloNumbers(panel.halo);
    if (isWhole && (!isRoomy || scene.strokes)) return this;
    const usual = isRoomy ? inside : range(1 + (scene.ring ?? 0));
    for (const row of usual) this.taken.push([...frame.points[row], frame.radius, frame.radius]);
    const isRest = (/** @type {number} */ edge) =>
      +(scene.hasRest && edge === scene.senders.length - 1);
    // The summed rest comes first, so that it is never a number without a name.
    const edges = (!isWhole || scene.own.length * sizes.roomPerNumber <= area ? scene.own : [])
      .filter((edge) => panel.isShown[edge])
      .sort((a, b) => isRest(b) - isRest(a) || panel.sizes[b] - panel.sizes[a]);
    if (!hasNames) {
      for (const edge of edges.filter((each) => !isRest(each)).slice(0, isCrowded ? 0 : 1))
        this.number(edge);
      return this;
    }
    const named = new Set(isWhole ? [] : [0]);
    for (const edge of edges) {
      const row = scene.senders[edge] + scene.receivers[edge];
      if (!isWhole && row) {
        this.name(row, isCrowded ? edgeText(panel, edge) : "");
        named.add(row);
      }
      if (!(isCrowded && row)) this.number(edge);
    }
    for (const row of usual) if (!named.has(row)) this.name(row);
    return this;
  }
}
