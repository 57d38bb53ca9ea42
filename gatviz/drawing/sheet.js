// Panels in a grid as one Plotly figure, for the screen and for saved pictures.
import { PAGE, SIZES, traceOf } from "./constants.js";
import { addShape } from "./geometry.js";
import { cutTraces } from "./hits.js";
import { coordinatesOf, frameFor, panelTraces } from "./marks.js";
import { panelsOf, scopeOf } from "./panels.js";
import { Box, UNZOOMED } from "./scene.js";
import { clamp, range } from "./util.js";

/** @import { Trace } from "./constants.js" */
/** @import { PanelSpec } from "./panels.js" */
/** @import { Frame, Panel, Zoom } from "./scene.js" */
/** @import { Context, Scope } from "./view.js" */

/**
 * @typedef {Record<Scope, Zoom>} Zooms
 *
 * @typedef {object} Grid
 * @property {(PanelSpec | null)[]} specs null leaves a place empty
 * @property {number} columns
 * @property {number} width
 * @property {number} height
 *
 * @typedef {object} SheetCell
 * @property {Panel} panel
 * @property {Frame} frame in the pixels of the cell's axes
 * @property {number[]} origin of those axes, on the sheet
 * @property {Box} box on the sheet, without the title
 * @property {Scope} scope
 *
 * @typedef {object} Part what is drawn on one pair of axes
 * @property {string} id what follows "x" and "y" in the axes' names
 * @property {Box} box
 * @property {Scope} scope
 * @property {Trace[]} traces
 *
 * @typedef {object} Sheet
 * @property {SheetCell[]} cells
 * @property {Part[]} parts
 * @property {Record<string, any>} layout Plotly's
 * @property {boolean} isZoomed
 */

const CAPTION_HEIGHT = 18;
// For a projector, in panels that are high enough.
const LARGE_FONT = 18;
const HEIGHT_FOR_LARGE_FONT = 200;
// The diameter of a ring around a node is so many of its radii, and a few pixels.
export const RING_RADII = 2.6;
const MARKED_RING_PIXELS = 4;
export const WORD_RING_CORNER = 10;
const WORD_RING_INSET = 2;
const CORNER_STEPS = 4;

/** @returns {Zooms} */
export function unzoomed() {
  return { node: UNZOOMED, graph: UNZOOMED };
}

export function titleHeight() {
  return SIZES.titleHeight * SIZES.font;
}

/**
 * Panels share one pair of axes until they are zoomed. Then each needs its own, to be clipped.
 * @param {Context} context
 * @param {Grid} grid
 * @param {Zooms} zooms
 * @returns {Sheet}
 */
export function buildSheet(context, grid, zooms) {
  const { width, height } = grid;
  const isZoomed = grid.specs.some((spec) => spec && zooms[scopeOf(context, spec)].zoom > 1);
  const cells = placeCells(context, grid, zooms, isZoomed);
  const parts = isZoomed
    ? cells.map((cell, index) => partOf(context, [cell], cell.box, index))
    : [partOf(context, cells, new Box(0, 0, width, height), 0)];

  const layout = { ...PAGE, template: {}, width, height, dragmode: isZoomed ? "pan" : false };
  for (const part of parts) {
    const leader = parts.find((other) => other.scope === part.scope) ?? part;
    Object.assign(layout, axesOf(part, leader, grid, isZoomed));
  }
  return { cells, parts, layout, isZoomed };
}

/**
 * @param {Context} context
 * @param {Grid} grid
 * @param {Zooms} zooms
 * @param {boolean} hasOwnAxes
 * @returns {SheetCell[]}
 */
function placeCells(context, { specs, columns, width, height }, zooms, hasOwnAxes) {
  const cellWidth = width / columns;
  const cellHeight = height / Math.ceil(specs.length / columns);
  const isLarge = context.options.large && cellHeight > HEIGHT_FOR_LARGE_FONT;
  const places = range(specs.length).filter((place) => specs[place]);
  const panels = panelsOf(context, specs.filter((spec) => spec !== null));

  return panels.map((panel, at) => {
    const left = (places[at] % columns) * cellWidth;
    const top = height - Math.floor(places[at] / columns) * cellHeight;
    const box = new Box(left, top - cellHeight, left + cellWidth, top - titleHeight());
    const [x, y] = hasOwnAxes ? [box.left, box.bottom] : [0, 0];
    const caption = CAPTION_HEIGHT * (panel.spec.caption?.split("\n").length ?? 0);
    const onAxes = new Box(box.left - x, box.bottom - y + caption, box.right - x, box.top - y);
    const scope = scopeOf(context, panel.spec);
    const frame = frameFor(panel.scene, onAxes, isLarge ? LARGE_FONT : undefined, zooms[scope]);
    return { panel, frame, origin: [x, y], box, scope };
  });
}

/**
 * @param {Context} context
 * @param {SheetCell[]} cells
 * @param {Box} box
 * @param {number} index
 * @returns {Part}
 */
function partOf({ marked }, cells, box, index) {
  const traces = [...panelTraces(cells), ...cutTraces(cells)];
  if (marked.size) traces.push(...cells.map(({ frame }) => markedTrace(frame, marked)));
  const id = index ? String(index + 1) : ""; // Plotly's axes are x, x2, x3, …
  if (id) {
    for (const trace of traces) Object.assign(trace, { xaxis: `x${id}`, yaxis: `y${id}` });
  }
  return { id, box, traces, scope: cells[0].scope };
}

/**
 * @param {Frame} frame
 * @param {Context["marked"]} marked
 */
function markedTrace(frame, marked) {
  const { scene, points, radius } = frame;
  const rows = range(points.length).filter((row) => marked.has(scene.ids[row]));
  if (!frame.sizeOf(0)) {
    const size = RING_RADII * radius + MARKED_RING_PIXELS;
    const ringed = rows.map((row) => points[row]);
    return traceOf("marked", { ...coordinatesOf(ringed), marker: { size } });
  }
  const outlines = { x: [], y: [] };
  for (const row of rows) addShape(outlines, roundedBox(points[row], frame.sizeOf(row) ?? []));
  return traceOf("boxed", outlines);
}

/**
 * A word's ring, which lies just inside the one that a focus has.
 * @param {number[]} centre
 * @param {number[]} size
 */
function roundedBox([x, y], [width, height]) {
  const radius = Math.min(WORD_RING_CORNER, width / 2, height / 2) - WORD_RING_INSET;
  const across = width / 2 - WORD_RING_INSET - radius;
  const up = height / 2 - WORD_RING_INSET - radius;
  const corners = [[1, 1], [-1, 1], [-1, -1], [1, -1]].flatMap(([right, top], quarter) =>
    range(CORNER_STEPS + 1).map((step) => {
      const turn = ((quarter + step / CORNER_STEPS) * Math.PI) / 2;
      return [x + right * across + radius * Math.cos(turn), y + top * up + radius * Math.sin(turn)];
    }),
  );
  return [...corners, corners[0]];
}

/**
 * @param {Part} part
 * @param {Part} leader the first of the same scope, which the others pan and zoom with
 * @param {Grid} grid
 * @param {boolean} isZoomed
 */
function axesOf({ id, box }, leader, { width, height }, isZoomed) {
  const follows = id !== leader.id;
  return {
    [`xaxis${id}`]: {
      visible: false,
      anchor: `y${id}`,
      domain: [clamp(box.left / width, 0, 1), clamp(box.right / width, 0, 1)],
      range: [0, box.width],
      matches: follows ? `x${leader.id}` : undefined,
      fixedrange: !isZoomed,
    },
    [`yaxis${id}`]: {
      visible: false,
      anchor: `x${id}`,
      domain: [clamp(box.bottom / height, 0, 1), clamp(box.top / height, 0, 1)],
      range: [0, box.height],
      matches: follows ? `y${leader.id}` : undefined,
      fixedrange: !isZoomed,
    },
  };
}

/**
 * The key has the colour bars.
 * @param {Trace} trace
 */
export function withoutColourBar(trace) {
  if (!trace.marker?.colorbar) return trace;
  return { ...trace, marker: { ...trace.marker, showscale: false } };
}
