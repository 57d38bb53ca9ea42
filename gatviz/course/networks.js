// Small graphs side by side, with the viewer's own wedges and nodes.
import { SIZES } from "../drawing/constants.js";
import { element, inPixels, refill } from "../drawing/dom.js";
import { edgeTraces } from "../drawing/marks.js";
import { Box, Frame, Panel, Scene } from "../drawing/scene.js";
import { inert } from "../drawing/theme.js";
import { clamp } from "../drawing/util.js";
import { lineTrace, markerTrace, PEN_UP, textTrace } from "../playground/surface.js";

/** @import { Look } from "../drawing/data.js" */
/** @import { Chart } from "./charts.js" */

/**
 * @typedef {object} Nodes as results.py gives them
 * @property {string[]} ids
 * @property {string[]} names
 * @property {number[]} labels
 * @property {number[][]} positions from −1 to 1
 * @property {Look[]} looks by label
 *
 * @typedef {{sender: number, receiver: number, size: number, tone: number, text?: string}} Wedge
 *
 * @typedef {object} Network
 * @property {string} title
 * @property {Wedge[]} wedges
 * @property {boolean} [isSigned] then the tones are on the scale of differences
 * @property {string[]} [captions] one for each node, beneath it
 */

const WEDGE_WIDTH = 0.12; // of the panel's shorter side, at a size of 1
const NUMBER_AT = 0.42; // of the way from the sender
const FAINT_LINE = { color: "#9aa0aa88", width: 1 };
const GREY_LOOK = { name: "", colour: "#737a87", symbol: "circle", glyph: "", order: 0 };
const FOCUS_HALO = { color: "#e0b000", opacity: 0.35 };
const WIDTH_FOR_A_ROW = 500; // in a narrower chart the panels are stacked
const NODES_ALONG_A_SIDE = 30; // at most

/** Positions from −1 to 1 are stretched to fill the box, and nodes are large enough for their ids. */
class FilledFrame extends Frame {
  /**
   * @param {Scene} scene
   * @param {Box} box
   * @param {number} font
   * @param {boolean} hasWords then they need room around the nodes
   */
  constructor(scene, box, font, hasWords) {
    super(scene, box, font);
    this.markScale = box.side;
    this.radius = hasWords ? 0.9 * font : clamp(box.side / NODES_ALONG_A_SIDE, 0.7 * font, font);
    const [beside, above] = hasWords ? [2.6 * font, 3.6 * font] : [2 * this.radius, 2 * this.radius];
    this.points = scene.positions.map(([x, y]) => [
      box.middle[0] + x * (box.width / 2 - beside),
      box.middle[1] + y * (box.height / 2 - above),
    ]);
  }
}

/**
 * @param {Chart} chart
 * @param {{nodes: Nodes, links: number[][], focus: number}} graph
 * @param {Network[]} networks
 */
export function drawNetworks(chart, { nodes, links, focus }, networks) {
  const { font } = chart;
  const cells = networks.map((network, at) => {
    const box = boxOf(chart.box, at, networks.length, network.title ? 1.5 * font : 0);
    const panel = panelOf(nodes, network);
    const hasWords = Boolean(network.captions || network.wedges[0]?.text);
    return { network, panel, frame: new FilledFrame(panel.scene, box, font, hasWords) };
  });
  const frames = cells.map((cell) => cell.frame);
  const { radius } = frames[0];

  const halos = frames.map(({ points }) => points[focus]);
  const lines = frames.flatMap(({ points }) =>
    links.flatMap(([one, other]) => [points[one], points[other], PEN_UP]),
  );
  const looks = networks.flatMap(({ isSigned }) =>
    nodes.labels.map((label) => (isSigned ? GREY_LOOK : nodes.looks[label])),
  );
  const dots = {
    size: 2 * radius,
    color: looks.map((look) => look.colour),
    symbol: looks.map((look) => look.symbol),
  };
  const words = cells.flatMap(({ network, frame }) => wordsOn(network, frame));
  const traces = [
    markerTrace(halos, { size: 3.6 * radius, ...FOCUS_HALO }),
    lineTrace(lines, FAINT_LINE),
    ...edgeTraces(cells),
    markerTrace(frames.flatMap((frame) => frame.points), dots),
    textTrace(words, font),
  ];
  chart.drawInPixels(traces, networks.map((network) => network.title).join("; "));
  const ids = frames.flatMap(({ points }) =>
    points.map(([left, bottom], node) => {
      const style = inPixels({ left, bottom, "font-size": Math.round(1.15 * radius) });
      return element("span.co-id", { style }, nodes.ids[node]);
    }),
  );
  refill(chart.words, ...ids);
}

/**
 * @param {Box} whole
 * @param {number} index
 * @param {number} count
 * @param {number} titleRoom
 */
function boxOf({ width, height }, index, count, titleRoom) {
  if (width >= WIDTH_FOR_A_ROW) {
    return new Box((index * width) / count, 0, ((index + 1) * width) / count, height - titleRoom);
  }
  const top = height - (index * height) / count;
  return new Box(0, top - height / count, width, top - titleRoom);
}

/**
 * @param {Nodes} nodes
 * @param {Network} network
 */
function panelOf(nodes, { wedges, isSigned }) {
  const scene = new Scene({
    positions: nodes.positions,
    names: nodes.ids,
    senders: wedges.map((wedge) => wedge.sender),
    receivers: wedges.map((wedge) => wedge.receiver),
    width: WEDGE_WIDTH,
  });
  const measures = {
    values: wedges.map((wedge) => wedge.size),
    tones: wedges.map((wedge) => wedge.tone),
    digits: 2,
    fullDifference: isSigned ? 1 : 0,
  };
  return new Panel(/** @type {any} */ ({ scene }), /** @type {any} */ ({}), measures);
}

/**
 * The title, the captions, and the numbers on the wedges.
 * @param {Network} network
 * @param {Frame} frame
 */
function wordsOn({ title, captions = [], wedges }, { box, points, radius, font }) {
  const labels = [{ at: [box.middle[0], box.top + 0.75 * font], text: title }];
  for (const [node, text] of captions.entries()) {
    labels.push({ at: [points[node][0], points[node][1] - radius - 0.7 * font], text });
  }
  for (const { sender, receiver, text = "" } of wedges) {
    const [x, y] = points[sender].map((from, axis) => from + NUMBER_AT * (points[receiver][axis] - from));
    labels.push({ at: [x, sender === receiver ? y + 3.2 * radius : y], text });
  }
  const written = labels.filter(({ text }) => text);
  return written.map(({ at: [x, y], text }) => {
    const half = (SIZES.letterWidth * font * text.length) / 2;
    const isTooWide = 2 * half > box.width;
    const within = isTooWide ? x : clamp(x, box.left + half, box.right - half);
    return { at: [within, y], text: inert(text) };
  });
}
