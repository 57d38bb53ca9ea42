// What the pointer and the wheel do on a figure.

/** @import { Figure } from "./figure.js" */
/** @import { SheetCell } from "./sheet.js" */

/**
 * @typedef {object} Hit what is under the pointer
 * @property {SheetCell} cell
 * @property {string | null} id of a node, if one is near
 * @property {number} x from the figure's bottom left
 * @property {number} y
 * @property {number} across from the cell's centre, as a share of its width
 * @property {number} up
 */

const DRAG_PIXELS = 5;
const MOST_EDGES_TO_CUT_FROM = 1000;
const WHEEL_ZOOM = 1.25;
const WHEEL_SHIFT = 0.2; // 1 − 1 / WHEEL_ZOOM, which keeps what is under the pointer in place
// For this long after the page has scrolled, the wheel goes on scrolling it.
const SCROLL_PAUSE_MS = 500;

let lastPageScroll = -Infinity;
addEventListener(
  "scroll",
  (event) => {
    lastPageScroll = event.timeStamp;
  },
  { capture: true },
);

/** @param {Figure} figure */
export function listenForGestures(figure) {
  const { viewer } = figure;
  /** @type {HTMLElement} */
  const plot = figure.plot;
  plot.onpointermove = (event) => {
    const hit = event.buttons ? null : under(figure, event);
    viewer.hover(hit?.id ?? null);
    showEdge(figure, hit && edgeToCut(figure, hit));
  };
  plot.onpointerleave = () => {
    viewer.hover(null);
    showEdge(figure, null);
  };
  // Plotly's own click needs a hover first, which a quick hand or a finger does not give it.
  plot.onpointerdown = (down) => {
    window.onpointerup = (up) => {
      window.onpointerup = null;
      const dragged = Math.hypot(up.clientX - down.clientX, up.clientY - down.clientY);
      if (down.button === 0 && dragged <= DRAG_PIXELS) onClick(figure, down);
    };
  };
  const beforePlotly = { capture: true, passive: false };
  plot.addEventListener("wheel", (event) => onWheel(figure, event), beforePlotly);
}

/**
 * Focus on a node, cut an edge, or else choose the panel.
 * @param {Figure} figure
 * @param {PointerEvent} event
 */
function onClick(figure, event) {
  const { viewer } = figure;
  const hit = under(figure, event);
  if (!hit) return;
  viewer.hovered = null;
  const edge = edgeToCut(figure, hit);
  const hasPanelsToChoose = figure.areThumbnails || viewer.view.mode === "grid";
  if (hit.id !== null && !figure.isChooser) viewer.change({ node: hit.id });
  else if (edge) viewer.touch({ cut: [edge.sender, edge.receiver] });
  else if (hasPanelsToChoose) figure.choose(hit.cell.panel.spec);
}

/**
 * In a crowded drawing an edge is under every pointer, and none is meant.
 * @param {Figure} figure
 * @param {Hit} hit
 */
function edgeToCut(figure, { cell, id, x, y }) {
  if (id !== null || figure.isChooser || !figure.viewer.canTouch) return null;
  return cell.panel.values.length > MOST_EDGES_TO_CUT_FROM ? null : figure.edgeAt(x, y);
}

/**
 * @param {Figure} figure
 * @param {ReturnType<typeof edgeToCut>} edge
 */
function showEdge(figure, edge) {
  if (figure.isChooser || !figure.viewer.canTouch) return;
  figure.root.classList.toggle("gv-cutting", Boolean(edge));
  figure.markEdge(edge);
}

/**
 * The wheel scrolls the page, except that it can begin a zoom, which Plotly then carries on.
 * @param {Figure} figure
 * @param {WheelEvent} event
 */
function onWheel(figure, event) {
  const isPageScrolling = event.timeStamp - lastPageScroll < SCROLL_PAUSE_MS;
  if (figure.sheet.isZoomed && !isPageScrolling) return;
  event.stopPropagation();
  const hit = under(figure, event);
  const isInwards = event.deltaY < 0;
  if (!hit || !isInwards || isPageScrolling || figure.isChooser) return;
  event.preventDefault();
  figure.zoom(hit.cell.scope, WHEEL_ZOOM, hit.across * WHEEL_SHIFT, hit.up * WHEEL_SHIFT);
}

/**
 * @param {Figure} figure
 * @param {MouseEvent} event
 * @returns {Hit | null}
 */
function under(figure, event) {
  const bounds = figure.root.getBoundingClientRect();
  const x = event.clientX - bounds.left;
  const y = bounds.bottom - event.clientY;
  const cell = figure.sheet.cells.find(({ box }) => box.contains(x, y));
  if (!cell) return null;
  const { box } = cell;
  return {
    cell,
    x,
    y,
    id: figure.nodeAt(x, y),
    across: (x - box.middle[0]) / box.width,
    up: (y - box.middle[1]) / box.height,
  };
}
