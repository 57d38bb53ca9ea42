// Rings around the hovered node and the focus. They are elements over the figure, so that linked
// hover asks nothing of Plotly.
import { SIZES } from "./constants.js";
import { element, inPixels } from "./dom.js";
import { RING_RADII, WORD_RING_CORNER } from "./sheet.js";
import { shorten } from "./util.js";

/** @import { Figure } from "./figure.js" */
/** @import { Frame } from "./scene.js" */
/** @import { SheetCell } from "./sheet.js" */
/** @import { Context } from "./view.js" */

const RING_PIXELS = 8;
const SMALLEST_RINGED_RADIUS = 2;
const RING_NAME_LENGTH = 24;

/**
 * Around the hovered node, with its α, and in a whole graph around the focus.
 * @param {Figure} figure
 * @param {SheetCell} cell
 * @returns {HTMLElement[]}
 */
export function ringsOf(figure, cell) {
  const { hovered, context } = figure.viewer;
  const { panel, frame } = cell;
  const ringsFocus =
    cell.scope === "graph" && !context.options.unfocused && !panel.cutout.layer.isReadout;
  const focus = ringsFocus ? context.view.node : null;

  const rings = [];
  for (const id of new Set([hovered, focus])) {
    const row = id === null ? -1 : panel.scene.ids.indexOf(id);
    if (row < 0 || !frame.isInside(row)) continue;
    let text = id === hovered ? hoveredText(cell, row) : "";
    if (!text && id === focus) text = focusText(context, cell, row);
    const hasRoomForText = frame.hasNames || panel.halo !== null;

    const [left, top] = figure.placeOf(cell, row);
    const tag = id === hovered ? "div.ring.hovered" : "div.ring";
    const ring = element(tag, { style: inPixels({ left, top, ...ringSize(frame, row) }) });
    if (text && hasRoomForText) ring.append(element("span", {}, text));
    rings.push(ring);
  }
  return rings;
}

/**
 * @param {Frame} frame
 * @param {number} row
 * @returns {Record<string, number>}
 */
function ringSize(frame, row) {
  const size = frame.sizeOf(row);
  if (size) return { width: size[0], height: size[1], "border-radius": WORD_RING_CORNER };
  return { width: RING_RADII * Math.max(frame.radius, SMALLEST_RINGED_RADIUS) + RING_PIXELS };
}

/**
 * The node's α in the read-out, or on its edge with the focus.
 * @param {SheetCell} cell
 * @param {number} row
 */
function hoveredText({ panel }, row) {
  const { scene, halo } = panel;
  if (halo) return `${scene.names[row]}: ${halo.text(row, 1)}`;
  if (scene.isWhole) return "";
  const edge = scene.own.find((each) => scene.farRow(each) === row);
  return edge === undefined ? "" : panel.text(edge, 1);
}

/**
 * Its name, where the drawing has too many nodes to name them.
 * @param {Context} context
 * @param {SheetCell} cell
 * @param {number} row
 */
function focusText({ view, overview }, { panel }, row) {
  const { names, words } = panel.scene;
  const isUnnamed = !words && !overview.isSet && names.length > SIZES.fewNodes;
  const needsName = view.mode === "explore" && isUnnamed;
  return needsName ? shorten(names[row], RING_NAME_LENGTH) : "";
}
