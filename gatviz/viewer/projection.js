// A scene as marks, at a given size and zoom.
import { clamp, range, shorten } from "./dom.js";
import { toneColour, wedge } from "./geometry.js";
import { LabelPlacer, nodeMark } from "./marks.js";

/** @import { Mark, Theme } from "./marks.js" */
/** @import { Scene, SceneEdge } from "./scene.js" */
/** @import { Context } from "./viewer.js" */
/** @typedef {{zoom: number, x: number, y: number}} Camera */

const TONE_STEPS = 16;
const MAX_NAMED = 40;
const FOCUS_EXTENT = [
  [-0.8, 0.6],
  [0.8, -0.8],
];

/** A scene fitted into a panel of a given size. */
export class Projection {
  /**
   * @param {Context} context @param {Scene} scene
   * @param {number} width @param {number} height @param {Camera} camera @param {Theme} theme
   */
  constructor(context, scene, width, height, camera, theme) {
    this.context = context;
    this.scene = scene;
    this.width = width;
    this.height = height;
    this.theme = theme;
    const [side, count] = [Math.min(width, height), scene.nodes.length];
    this.hasNames = side >= 170 || (side >= 135 && width >= 240 && count <= 12);
    this.fontSize = clamp(
      Math.round(side / (count > 12 ? 30 : 24)),
      11,
      context.options.large ? 20 : 16,
    );
    const isWhole = scene.ring === null;
    // A focus keeps room above it for its self-loop, and a sparse circle is not blown up.
    const places = [...scene.nodes.map(({ at }) => at), ...(isWhole ? [] : FOCUS_EXTENT)];
    const [[left, right], [low, high]] = [0, 1].map((axis) => [
      places.reduce((least, at) => Math.min(least, at[axis]), Infinity),
      places.reduce((most, at) => Math.max(most, at[axis]), -Infinity),
    ]);
    const crowd = clamp((isWhole ? 0.33 : 0.24) / Math.sqrt(count), 0.008, 0.08);
    const loopRoom = isWhole ? side * crowd * 1.5 : 0;
    const margin = Math.max(
      loopRoom,
      !this.hasNames || (isWhole && count > 12) ? 10 : side * 0.045 + 1.3 * this.fontSize,
    );
    const sideRoom = this.hasNames && !scene.paired && (scene.ring ?? 0) > 10 ? width / 6 : margin;
    this.unit = Math.min(
      (width - 2 * sideRoom) / Math.max(right - left, 0.4),
      (height - 2 * margin) / Math.max(high - low, 0.4),
    );
    this.scale = this.unit * camera.zoom;
    // Marks grow more slowly than distances, so that zooming in pulls a tangle apart.
    this.markScale = Math.min(this.unit, side * 0.6) * Math.sqrt(camera.zoom);
    this.radius = Math.max(1.2, this.markScale * crowd);
    this.points = scene.nodes.map(({ at }) => [
      width / 2 + (at[0] - (left + right) / 2 - camera.x) * this.scale,
      height / 2 - (at[1] - (low + high) / 2 - camera.y) * this.scale,
    ]);
    const colours = context.overview.style[scene.signed ? "differenceColours" : "liftColours"];
    this.palette = range(2 * TONE_STEPS + 1).map((step) =>
      toneColour(step / TONE_STEPS - 1, colours),
    );
    this.edges = scene.edges.filter((edge) => Math.abs(edge.value) >= context.view.min);
  }

  /** @param {number} row */
  loopRadius(row) {
    return row === 0 && this.scene.ring !== null
      ? (this.markScale * this.scene.width) / 2
      : this.radius * 0.8;
  }

  /** @param {SceneEdge} edge @param {number} [opacity] @param {number} [boost] @returns {Mark} */
  edgeMark(edge, opacity = 1, boost = 1) {
    const colour = this.palette[Math.round((edge.tone + 1) * TONE_STEPS)];
    const thinnest = this.scene.ring === null || edge.value === 0 ? 0 : 1;
    const width = Math.max(
      thinnest,
      Math.abs(edge.value) * this.scene.width * this.markScale * boost,
    );
    const [start, end] = [this.points[edge.from], this.points[edge.to]];
    if (edge.from !== edge.to) {
      return {
        kind: "polygon",
        points: wedge(start, end, width, this.radius, this.scene.paired),
        fill: colour,
        opacity,
      };
    }
    const r = this.loopRadius(edge.from);
    return {
      kind: "circle",
      x: start[0],
      y: start[1] - r - this.radius / 2,
      r,
      stroke: colour,
      width: width / 2,
      opacity,
    };
  }

  /** @param {number} row @param {number} [radius] @returns {Mark[]} */
  nodeMarks(row, radius = this.radius) {
    const [node, [x, y]] = [this.scene.nodes[row], this.points[row]];
    const marks = [nodeMark(node.look, x, y, radius)];
    if (node.id !== null && this.context.marked.has(node.id)) {
      marks.push({ kind: "circle", x, y, r: radius * 1.3 + 2, stroke: this.theme.text, width: 2 });
    }
    return marks;
  }

  /** @returns {Mark[]} */
  marks() {
    const isWhole = this.scene.ring === null;
    const isNear = (/** @type {SceneEdge} */ edge) => edge.from === 0 || edge.to === 0;
    const isInside = (/** @type {number[]} */ a, /** @type {number[]} */ b) =>
      Math.max(a[0], b[0]) > -20 &&
      Math.min(a[0], b[0]) < this.width + 20 &&
      Math.max(a[1], b[1]) > -20 &&
      Math.min(a[1], b[1]) < this.height + 20;
    const edges = this.edges.filter((edge) =>
      isInside(this.points[edge.from], this.points[edge.to]),
    );
    edges.sort((a, b) => a.tone - b.tone);
    const rows = range(this.points.length).filter((row) =>
      isInside(this.points[row], this.points[row]),
    );
    return [
      ...edges.map((edge) => this.edgeMark(edge, isWhole ? 0.7 : isNear(edge) ? 1 : 0.6)),
      ...rows.flatMap((row) => this.nodeMarks(row)),
      ...(isWhole ? this.overviewLabels(rows) : this.focusLabels()),
    ];
  }

  /** @param {number[]} rows the nodes in sight */
  overviewLabels(rows) {
    const placer = new LabelPlacer(this.width, this.height, this.theme);
    if (!this.hasNames || rows.length > (this.width * this.height) / 5000) return [];
    for (const row of rows) placer.reserve(this.points[row], this.radius);
    for (const row of rows) this.placeName(placer, row, false);
    if (this.scene.nodes.length <= 8 && this.unit > 170)
      for (const edge of this.edges) this.placeNumber(placer, edge);
    return placer.marks;
  }

  focusLabels() {
    const placer = new LabelPlacer(this.width, this.height, this.theme);
    const { nodes, ring } = this.scene;
    if (nodes.length <= MAX_NAMED)
      for (const point of this.points) placer.reserve(point, this.radius);
    const side = Math.min(this.width, this.height);
    const [near, byValue] = [
      this.context.view.direction === "received" ? "to" : "from",
      (/** @type {SceneEdge} */ e) => -Math.abs(e.value),
    ];
    const own = this.edges
      .filter((edge) => /** @type {any} */ (edge)[near] === 0)
      .sort((a, b) => byValue(a) - byValue(b));
    for (const edge of own.slice(
      0,
      this.hasNames ? Math.floor(this.scale / 12) + 4 : side > 85 ? 1 : 0,
    ))
      this.placeNumber(placer, edge);
    if (!this.hasNames) return placer.marks;
    const named = own.map((edge) => edge.from + edge.to);
    const rest = range(nodes.length).filter(
      (row) => row <= (ring ?? 0) || nodes.length <= MAX_NAMED,
    );
    for (const row of new Set([...named, ...rest]))
      if (row) this.placeName(placer, row, (ring ?? 0) > 10);
    return placer.marks;
  }

  /** @param {LabelPlacer} placer @param {SceneEdge} edge */
  placeNumber(placer, edge) {
    const digits = this.context.view.magnify || edge.equal < 0.03 ? 3 : 2;
    const size = Math.abs(edge.value).toFixed(digits);
    const text = this.scene.signed && Number(size) ? `${edge.value > 0 ? "+" : "−"}${size}` : size;
    const [[x0, y0], [x1, y1]] = [this.points[edge.from], this.points[edge.to]];
    const loopTop =
      y0 -
      2 * this.loopRadius(edge.from) -
      this.radius / 2 -
      (Math.abs(edge.value) * this.scene.width * this.markScale) / 4;
    const isOutward = edge.from === 0 && this.scene.ring !== null;
    const along = (this.scene.ring === null ? [0.3] : [0.42, 0.25, 0.58]).map((t) =>
      isOutward ? 1 - t : t,
    );
    const spots =
      edge.from === edge.to
        ? [[x0, loopTop - this.fontSize * 0.7, 0.5]]
        : along.map((t) => [x0 + (x1 - x0) * t, y0 + (y1 - y0) * t, 0.5]);
    placer.place(
      text,
      this.fontSize,
      Math.abs(edge.value) >= edge.equal * 1.1 || !this.hasNames,
      spots,
      true,
    );
  }

  /** @param {LabelPlacer} placer @param {number} row @param {boolean} isCrowded */
  placeName(placer, row, isCrowded) {
    const [{ name, at }, [x, y]] = [this.scene.nodes[row], this.points[row]];
    const size = this.fontSize - 1;
    const gap = this.radius * 1.3 + size * 0.7;
    const [above, below] = [
      [x, y - gap, 0.5],
      [x, y + gap, 0.5],
    ];
    const beside = at[0] > 0 ? [x + this.radius + 5, y, 0] : [x - this.radius - 5, y, 1];
    const outward = at[1] > 0.01 && this.scene.ring !== null ? above : below;
    const spots =
      (isCrowded || this.width > 1.7 * this.height) && Math.abs(at[0]) > 0.2
        ? [beside, outward]
        : [outward, beside];
    // A name that does not fit is tried shorter, and then left to the hover text.
    [22, 14, 9].some((length) => placer.place(shorten(name, length), size, false, spots));
  }

  /**
   * Marks that dim the drawing and bring out one node with its edges.
   * @param {string} id @param {number} dimming @returns {Mark[]}
   */
  spotlight(id, dimming) {
    const row = this.scene.nodes.findIndex((node) => node.id === id);
    if (row < 0) return [];
    const isWhole = this.scene.ring === null;
    const near = this.context.view.direction === "received" ? "to" : "from";
    const own = this.edges.filter((edge) =>
      isWhole ? edge[near] === row : edge.from === row || edge.to === row,
    );
    const [x, y] = this.points[row];
    const placer = new LabelPlacer(this.width, this.height, this.theme);
    const radius = Math.max(this.radius, 3);
    if (isWhole && this.hasNames)
      placer.place(shorten(this.scene.nodes[row].name, 24), this.fontSize, true, [
        [x, y + radius + 16, 0.5],
        [x, y - radius - 16, 0.5],
      ]);
    if (!isWhole && row) for (const edge of own.slice(0, 8)) this.placeNumber(placer, edge);
    const { width, height } = this;
    return [
      {
        kind: "polygon",
        points: [0, 0, width, 0, width, height, 0, height],
        fill: this.theme.background,
        opacity: dimming,
      },
      ...own.map((edge) => this.edgeMark(edge)),
      ...[...new Set([...own.flatMap((edge) => [edge.from, edge.to]), row])].flatMap((each) =>
        this.nodeMarks(each, radius),
      ),
      { kind: "circle", x, y, r: radius * 1.3 + 4, stroke: this.theme.text, width: 2 },
      ...placer.marks,
    ];
  }

  /** The node under a point, if any. @param {number} x @param {number} y */
  nodeAt(x, y) {
    let [best, nearest] = [-1, this.radius * 1.2 + 5];
    this.points.forEach(([px, py], row) => {
      const distance = Math.hypot(px - x, py - y);
      if (distance < nearest) [best, nearest] = [row, distance];
    });
    return best;
  }
}
