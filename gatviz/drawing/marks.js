// Panels as Plotly traces, in pixels on one pair of axes. marks.py is its twin.
//
// Subplots are what make Plotly slow, and so is a trace for each edge: all panels' edges of one
// colour are one filled trace.
import { SIZES, traceOf } from "./constants.js";
import { addLoop, addWedge } from "./geometry.js";
import { Placer } from "./labels.js";
import { plain, stepColour, toneStep } from "./theme.js";
import { range, sum } from "./util.js";

/** @import { Trace } from "./constants.js" */
/** @import { Look } from "./data.js" */
/** @import { Outlines } from "./geometry.js" */
/** @import { Label } from "./labels.js" */
/** @import { Frame, Panel } from "./scene.js" */

/** @typedef {{panel: Panel, frame: Frame}} Cell a panel in its place */

/**
 * From the bottom up.
 * @param {Cell[]} cells
 * @returns {Trace[]}
 */
export function panelTraces(cells) {
  const frames = cells.map((cell) => cell.frame);
  const edges = edgeTraces(cells);
  const nodes = nodeTraces(frames);
  let marks;
  if (frames[0].scene.isMolecule) {
    marks = [...edges, ...bondTraces(frames), ...nodes, letterTrace(frames)];
  } else if (frames[0].radius < SIZES.speck) {
    marks = [...nodes, ...edges]; // on top, so many would hide the edges
  } else {
    marks = [...edges, ...nodes];
  }

  const placers = cells.map(({ panel, frame }) => new Placer(frame, panel).placeAll());
  const font = Math.min(...frames.map((frame) => frame.font));
  const names = labelTrace("names", placers.flatMap((placer) => placer.names), font);
  const values = labelTrace("values", placers.flatMap((placer) => placer.values), font);
  return [...haloTraces(cells), ...marks, names, values, edgeHoverTrace(cells)];
}

/** @param {Cell[]} cells */
function edgeTraces(cells) {
  const { isWhole } = cells[0].panel.scene;
  const lineWidth = isWhole ? 0 : SIZES.hairline;
  const opacity = isWhole ? SIZES.tangleOpacity : 1;
  const traces = [];
  for (const isDifference of [false, true]) {
    /** @type {Outlines[]} from the scale's low end */
    const byStep = range(2 * SIZES.toneSteps + 1).map(() => ({ x: [], y: [] }));
    for (const { panel, frame } of cells) {
      if (Boolean(panel.fullDifference) === isDifference) addOutlines(byStep, panel, frame);
    }
    for (const [at, { x, y }] of byStep.entries()) {
      if (!x.length) continue;
      const colour = stepColour(at - SIZES.toneSteps, isDifference);
      const line = { width: lineWidth, color: colour };
      traces.push(traceOf("edges", { x, y, fillcolor: colour, line, opacity }));
    }
  }
  return traces;
}

/**
 * The wedges and then the self-loops of a panel, each among those of its colour.
 * @param {Outlines[]} byStep
 * @param {Panel} panel
 * @param {Frame} frame
 */
function addOutlines(byStep, { scene, tones, sizes, isShown }, frame) {
  const { senders, receivers, paired } = scene;
  const { points, radius } = frame;
  const centre = SIZES.toneSteps;
  for (let edge = 0; edge < tones.length; edge++) {
    if (!isShown[edge] || senders[edge] === receivers[edge]) continue;
    const outlines = byStep[centre + toneStep(tones[edge])];
    const width = frame.widthOf(sizes[edge]);
    addWedge(outlines, points[senders[edge]], points[receivers[edge]], width, radius, paired);
  }
  for (let edge = 0; edge < tones.length; edge++) {
    if (!isShown[edge] || senders[edge] !== receivers[edge]) continue;
    const outlines = byStep[centre + toneStep(tones[edge])];
    const row = senders[edge];
    addLoop(outlines, points[row], frame.loopRadius(row), frame.widthOf(sizes[edge]), radius);
  }
}

/**
 * A trace for each look, which is also its entry in the legend.
 * @param {Frame[]} frames
 */
function nodeTraces(frames) {
  /** @type {Map<Look, Trace>} */
  const byLook = new Map();
  for (const { scene, points, radius } of frames) {
    const looks = [...new Set(scene.looks)].sort((a, b) => a.order - b.order);
    for (const look of looks) {
      if (!byLook.has(look)) byLook.set(look, emptyTraceOf(look, byLook.size < SIZES.legend));
    }
    scene.looks.forEach((look, row) => {
      const trace = /** @type {Trace} */ (byLook.get(look));
      let text = `${plain(scene.names[row])}<br>${trace.name}`;
      if (look.scale) {
        trace.marker.color.push(scene.numbers[row]);
        text += `: ${scene.numbers[row].toFixed(SIZES.nodeValueDigits)}`;
      }
      trace.x.push(points[row][0]);
      trace.y.push(points[row][1]);
      trace.marker.size.push(2 * radius);
      trace.hovertext.push(text);
    });
  }
  return [...byLook.values()];
}

/**
 * @param {Look} look
 * @param {boolean} hasRoomInLegend
 */
function emptyTraceOf(look, hasRoomInLegend) {
  const name = plain(look.name, SIZES.lookNameLength);
  const marker = { color: look.colour, symbol: look.symbol, size: [] };
  if (look.scale) Object.assign(marker, look.scale, { color: [] });
  const showlegend = hasRoomInLegend && !look.scale;
  return traceOf("nodes", { name, x: [], y: [], marker, hovertext: [], showlegend });
}

/** @param {Cell[]} cells */
function haloTraces(cells) {
  const points = [];
  const sizes = [];
  const colours = [];
  for (const { panel, frame } of cells) {
    if (!panel.halo) continue;
    const isDifference = Boolean(panel.halo.fullDifference);
    for (const [row, point] of frame.points.entries()) {
      points.push(point);
      sizes.push(2 * frame.haloRadius(panel.halo.sizes[row]));
      colours.push(stepColour(toneStep(panel.halo.tones[row]), isDifference));
    }
  }
  if (!points.length) return [];
  return [traceOf("halos", { ...coordinatesOf(points), marker: { size: sizes, color: colours } })];
}

/** @param {Frame[]} frames */
function bondTraces(frames) {
  return [strokeTrace("bonds", frames, false), strokeTrace("aromatic", frames, true)];
}

/**
 * @param {string} kind
 * @param {Frame[]} frames
 * @param {boolean} dashed
 */
function strokeTrace(kind, frames, dashed) {
  const gap = [NaN, NaN];
  const points = [];
  for (const frame of frames) {
    for (const [, x0, y0, x1, y1, isDashed] of frame.scene.strokes ?? []) {
      if (Boolean(isDashed) === dashed) points.push(frame.place(x0, y0), frame.place(x1, y1), gap);
    }
  }
  return traceOf(kind, coordinatesOf(points));
}

/**
 * Each atom's element, where it is large enough to read.
 * @param {Frame[]} frames
 */
function letterTrace(frames) {
  const letters = [];
  const sizes = [];
  for (const { scene, points, radius } of frames) {
    if (radius < SIZES.lettered) continue;
    for (const [row, [x, y]] of points.entries()) {
      letters.push({ x, y, text: plain(scene.looks[row].name) });
      sizes.push(SIZES.letterSize * radius);
    }
  }
  return labelTrace("letters", letters, sizes);
}

/**
 * @param {string} kind
 * @param {Label[]} labels
 * @param {number | number[]} size
 */
function labelTrace(kind, labels, size) {
  return traceOf(kind, {
    x: labels.map((label) => label.x),
    y: labels.map((label) => label.y),
    text: labels.map((label) => label.text),
    textfont: { size },
  });
}

/**
 * Unseen points that carry the edges' hover texts.
 * @param {Cell[]} cells
 */
function edgeHoverTrace(cells) {
  const labels = [];
  if (sum(cells.map(({ panel }) => panel.values.length)) <= SIZES.hoveredEdges) {
    for (const { panel, frame } of cells) {
      for (let edge = 0; edge < panel.values.length; edge++) {
        if (panel.isShown[edge]) labels.push(hoverLabel(panel, frame, edge));
      }
    }
  }
  return traceOf("hover", {
    x: labels.map((label) => label.x),
    y: labels.map((label) => label.y),
    hovertext: labels.map((label) => label.text),
  });
}

/**
 * @param {Panel} panel
 * @param {Frame} frame
 * @param {number} edge
 * @returns {Label}
 */
function hoverLabel(panel, frame, edge) {
  const { senders, receivers, names } = panel.scene;
  const sender = senders[edge];
  const receiver = receivers[edge];
  const along = SIZES.hoverAt;
  const x = (1 - along) * frame.points[sender][0] + along * frame.points[receiver][0];
  let y = (1 - along) * frame.points[sender][1] + along * frame.points[receiver][1];
  if (sender === receiver) y += 2 * frame.loopRadius(sender);
  const ends = `${plain(names[sender])} → ${plain(names[receiver])}`;
  return { x, y, text: `${ends}: ${panel.text(edge, 1)}` };
}

/** @param {number[][]} points */
export function coordinatesOf(points) {
  return { x: points.map((point) => point[0]), y: points.map((point) => point[1]) };
}
