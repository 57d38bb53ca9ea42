// What one panel shows (a scene), and that scene as marks at a given size and zoom.
import { alphaReader } from "./data.js";
import { clamp, range, shorten } from "./dom.js";
import { arrange, liftTone, toneColour, wedge } from "./geometry.js";
import { LabelPlacer, nodeMark } from "./marks.js";

/** @import { Head, Look, Pack } from "./data.js" */
/** @import { Mark, Theme } from "./marks.js" */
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
 *
 * @typedef {{zoom: number, x: number, y: number}} Camera
 */

const TONE_STEPS = 16;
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
    this.hasNames = side >= 170;
    this.fontSize = clamp(Math.round(side / 24), 11, context.options.large ? 20 : 16);
    const reach = (/** @type {number} */ axis) =>
      scene.nodes.reduce((most, node) => Math.max(most, Math.abs(node.at[axis])), 0.2);
    const isWhole = scene.ring === null;
    const margin = !this.hasNames ? 8 : isWhole && count > 12 ? 14 : 16 + 1.7 * this.fontSize;
    const sideRoom = this.hasNames && (scene.ring ?? 0) > 10 ? width / 6 : margin;
    this.unit = Math.min(
      (width / 2 - sideRoom) / (isWhole ? reach(0) : 1),
      (height / 2 - margin) / (isWhole ? reach(1) : 1),
    );
    this.scale = this.unit * camera.zoom;
    // Marks grow more slowly than distances, so that zooming in pulls a tangle apart.
    this.markScale = Math.min(this.unit, side * 0.6) * Math.sqrt(camera.zoom);
    this.radius = Math.max(1.2, this.markScale * clamp(0.36 / Math.sqrt(count), 0.008, 0.09));
    this.points = scene.nodes.map(({ at }) => [
      width / 2 + (at[0] - camera.x) * this.scale,
      height / 2 - (at[1] - camera.y) * this.scale,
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
    for (const row of rows) this.placeName(placer, row, false);
    if (this.scene.nodes.length <= 8) for (const edge of this.edges) this.placeNumber(placer, edge);
    return placer.marks;
  }

  focusLabels() {
    const placer = new LabelPlacer(this.width, this.height, this.theme);
    const { nodes, ring } = this.scene;
    const side = Math.min(this.width, this.height);
    const [near, byValue] = [
      this.context.view.direction === "received" ? "to" : "from",
      (/** @type {SceneEdge} */ e) => -Math.abs(e.value),
    ];
    const own = this.edges
      .filter((edge) => /** @type {any} */ (edge)[near] === 0)
      .sort((a, b) => byValue(a) - byValue(b));
    for (const edge of own.slice(0, this.hasNames ? undefined : side > 85 ? 1 : 0))
      this.placeNumber(placer, edge);
    if (!this.hasNames) return placer.marks;
    const named = own.map((edge) => edge.from + edge.to);
    const rest = range(nodes.length).filter((row) => row <= (ring ?? 0) || nodes.length <= 40);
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
    const spots = isCrowded && Math.abs(at[0]) > 0.2 ? [beside, outward] : [outward, beside];
    placer.place(shorten(name, isCrowded ? 14 : 22), size, false, spots);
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
