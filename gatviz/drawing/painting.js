// With many edges or nodes SVG is too slow, so their traces are painted on a canvas under the axes.
import { toneColour } from "./theme.js";
import { clamp, sum } from "./util.js";

/** @import { Scale, Trace } from "./constants.js" */
/** @import { Box } from "./scene.js" */
/** @import { Sheet } from "./sheet.js" */

const MAX_SVG_EDGES = 1000;
const MAX_SVG_NODES = 500;

/**
 * Share a sheet's traces out between Plotly and the canvas.
 * @param {Sheet} sheet
 * @param {boolean} isSet whose nodes are left to Plotly, since a gallery's lie over their bonds
 * @returns {{plotted: Trace[], painted: Trace[][]}} the painted ones by part
 */
export function shareOutTraces({ cells, parts }, isSet) {
  const scenes = cells.map((cell) => cell.panel.scene);
  const paintsNodes = !isSet && sum(scenes.map((scene) => scene.ids.length)) > MAX_SVG_NODES;
  const hasManyEdges = sum(scenes.map((scene) => scene.senders.length)) > MAX_SVG_EDGES;
  const paintsEdges = hasManyEdges || paintsNodes; // or they would cover the nodes

  const plotted = [];
  const painted = [];
  for (const part of parts) {
    const onCanvas = [];
    for (const trace of part.traces) {
      const isEdges = Boolean(trace.fill);
      const isNodes = Boolean(trace.marker && trace.hovertext);
      if (isEdges && paintsEdges) {
        onCanvas.push(trace);
      } else if (isNodes && paintsNodes) {
        onCanvas.push(trace);
        plotted.push({ ...trace, mode: "none" }); // for its hover text
      } else {
        plotted.push(trace);
      }
    }
    painted.push(onCanvas);
  }
  return { plotted, painted };
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Trace[]} traces
 * @param {Box} box where they go on the sheet
 * @param {Box} seen what their axes show there
 */
export function paint(pen, traces, box, seen) {
  pen.save();
  // In the sheet's pixels, with y upwards.
  pen.setTransform(devicePixelRatio, 0, 0, -devicePixelRatio, 0, pen.canvas.height);
  pen.beginPath();
  pen.rect(box.left, box.bottom, box.width, box.height);
  pen.clip();
  pen.translate(box.left, box.bottom);
  pen.scale(box.width / seen.width, box.height / seen.height);
  pen.translate(-seen.left, -seen.bottom);
  for (const trace of traces) {
    pen.globalAlpha = trace.opacity ?? 1;
    if (trace.marker) paintNodes(pen, trace);
    else paintOutlines(pen, trace);
  }
  pen.restore();
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Trace} trace
 */
function paintOutlines(pen, { x, y, fillcolor }) {
  pen.fillStyle = fillcolor;
  pen.beginPath();
  for (let at = 0; at < x.length; at++) {
    if (Number.isNaN(x[at])) {
      pen.fill();
      pen.beginPath();
    } else {
      pen.lineTo(x[at], y[at]);
    }
  }
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Trace} trace
 */
function paintNodes(pen, { x, y, marker }) {
  /** @type {Scale | undefined} */
  const scale = marker.colorscale?.map((/** @type {[number, string]} */ [, colour]) => colour);
  const span = marker.cmax - marker.cmin || 1;
  if (!scale) pen.fillStyle = marker.color;
  for (let at = 0; at < x.length; at++) {
    if (scale) {
      const tone = (2 * (marker.color[at] - marker.cmin)) / span - 1;
      pen.fillStyle = toneColour(clamp(tone, -1, 1), scale);
    }
    pen.beginPath();
    pen.arc(x[at], y[at], marker.size[at] / 2, 0, 2 * Math.PI);
    pen.fill();
  }
}
