// Panels as Plotly traces, in pixels on one pair of axes. marks.py is its twin.
//
// Subplots are what make Plotly slow, and so is a trace for each edge: all panels' edges of one
// colour are one filled trace.
import { ArcFrame } from "./arcs.js";
import { ArrowFrame } from "./arrows.js";
import { ArcPlacer, tagLabels, threadOf, wordLabels } from "./captions.js";
import { COLOURS, SIZES, traceOf } from "./constants.js";
import { addLoop, addWedge } from "./geometry.js";
import { Placer } from "./labels.js";
import { Frame } from "./scene.js";
import { plain, stepColour, tinted, toneStep } from "./theme.js";
import { range, sum } from "./util.js";

/** @import { Trace } from "./constants.js" */
/** @import { Look } from "./data.js" */
/** @import { Outlines } from "./geometry.js" */
/** @import { Label } from "./labels.js" */
/** @import { Box, Panel, Scene, Zoom } from "./scene.js" */

/** @typedef {{panel: Panel, frame: Frame}} Cell a panel in its place */

/**
 * @typedef {object} Dots a panel's nodes as markers
 * @property {Scene} scene
 * @property {Look[]} looks
 * @property {number[][]} points
 * @property {number} radius
 */

/**
 * @param {Scene} scene
 * @param {Box} box
 * @param {number} [font]
 * @param {Zoom} [seen]
 */
export function frameFor(scene, box, font, seen) {
  if (scene.words) return new ArcFrame(scene, box, font, seen);
  return new (scene.isMolecule ? ArrowFrame : Frame)(scene, box, font, seen);
}

/**
 * From the bottom up.
 * @param {Cell[]} cells
 * @returns {Trace[]}
 */
export function panelTraces(cells) {
  const frames = cells.map((cell) => cell.frame);
  const edges = edgeTraces(cells);
  const nodes = nodeTraces(cells);
  let marks;
  if (frames[0].scene.isMolecule) {
    marks = [...edges, ...nodes, ...bondTraces(frames), letterTrace(cells), atomTrace(frames)];
  } else if (frames[0].radius < SIZES.speck) {
    marks = [...nodes, ...edges]; // on top, so many would hide the edges
  } else {
    marks = [...edges, ...nodes];
  }

  const placers = cells.map((cell) => placerOf(cell).placeAll());
  const font = Math.min(...frames.map((frame) => frame.font));
  const names = labelTrace("names", placers.flatMap((placer) => placer.names), font);
  const values = labelTrace("values", placers.flatMap((placer) => placer.values), font);
  const texts = [...wordTraces(cells), names, values];
  const beneath = [...haloTraces(cells), ...leaderTraces(placers)];
  return [...beneath, ...marks, ...texts, edgeHoverTrace(cells)];
}

/** @param {Placer[]} placers */
function leaderTraces(placers) {
  const points = placers.flatMap(({ leaders }) => leaders.flatMap((line) => [...line, [NaN, NaN]]));
  return points.length ? [traceOf("leaders", coordinatesOf(points))] : [];
}

/** @param {Cell} cell */
function placerOf({ panel, frame }) {
  return frame instanceof ArcFrame ? new ArcPlacer(frame, panel) : new Placer(frame, panel);
}

/**
 * The faded ones lie under the rest.
 * @param {Cell[]} cells
 */
export function edgeTraces(cells) {
  const [lineWidth, opacity] = edgeStyle(cells[0].panel.scene);
  const traces = [];
  for (const isLit of [false, true]) {
    for (const isDifference of [false, true]) {
      const alike = cells.filter(({ panel }) => Boolean(panel.fullDifference) === isDifference);
      for (const [at, { x, y }] of outlinesByStep(alike, isLit).entries()) {
        if (!x.length) continue;
        const colour = stepColour(at - SIZES.toneSteps, isDifference);
        const line = { width: lineWidth, color: colour };
        const strength = isLit ? opacity : SIZES.fadedOpacity;
        traces.push(traceOf("edges", { x, y, fillcolor: colour, line, opacity: strength }));
      }
    }
  }
  return traces;
}

/**
 * The width of an edge's outline, and its opacity.
 * @param {Scene} scene
 */
function edgeStyle(scene) {
  if (scene.words || scene.isMolecule) return [SIZES.hairline, SIZES.arcOpacity];
  return scene.isWhole ? [0, SIZES.tangleOpacity] : [SIZES.hairline, 1];
}

/**
 * @param {Cell[]} cells
 * @param {boolean} isLit or else faded
 * @returns {Outlines[]} for each colour, from the scale's low end
 */
function outlinesByStep(cells, isLit) {
  const byStep = range(2 * SIZES.toneSteps + 1).map(() => ({ x: [], y: [] }));
  for (const { panel, frame } of cells) {
    if (!(frame instanceof ArcFrame || frame instanceof ArrowFrame)) {
      if (isLit) addWedgesAndLoops(byStep, panel, frame);
      continue;
    }
    const { senders, receivers } = panel.scene;
    for (const [edge, tone] of panel.tones.entries()) {
      if (!panel.isShown[edge] || panel.isFaded[edge] === isLit) continue;
      const outlines = byStep[SIZES.toneSteps + toneStep(tone)];
      frame.addOutline(outlines, senders[edge], receivers[edge], frame.widthOf(panel.sizes[edge]));
    }
  }
  return byStep;
}

/**
 * Each among those of its colour.
 * @param {Outlines[]} byStep
 * @param {Panel} panel
 * @param {Frame} frame
 */
function addWedgesAndLoops(byStep, { scene, tones, sizes, isShown }, frame) {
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
 * An atom, or a word that can be read, needs one only to show a colour.
 * @param {Cell} cell
 */
function hasDots({ panel, frame }) {
  if (frame instanceof ArcFrame) return panel.hasColouredNodes || !frame.hasNames;
  return panel.hasColouredNodes || !frame.scene.isMolecule;
}

/**
 * @param {Cell} cell
 * @param {Look} plainLook
 * @returns {Dots}
 */
function dotsOf({ panel, frame }, plainLook) {
  const { scene } = panel;
  const looks = panel.hasColouredNodes ? scene.looks : scene.looks.map(() => plainLook);
  if (frame instanceof ArcFrame) return { scene, looks, points: frame.knots, radius: frame.hole };
  return { scene, looks, points: frame.points, radius: frame.radius };
}

/**
 * A trace for each look, which is also its entry in the legend.
 * @param {Cell[]} cells
 */
function nodeTraces(cells) {
  const plainLook = { name: "", colour: COLOURS.plain, symbol: "circle", glyph: "", order: 0 };
  /** @type {Map<Look, Trace>} */
  const byLook = new Map();
  for (const cell of cells.filter(hasDots)) {
    const { scene, looks, points, radius } = dotsOf(cell, plainLook);
    for (const look of [...new Set(looks)].sort((a, b) => a.order - b.order)) {
      if (!byLook.has(look)) byLook.set(look, emptyTraceOf(look, byLook.size < SIZES.legend));
    }
    looks.forEach((look, row) => {
      const trace = /** @type {Trace} */ (byLook.get(look));
      let text = plain(scene.names[row]);
      if (trace.name) text += `<br>${trace.name}`;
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
  const showlegend = hasRoomInLegend && Boolean(name) && !look.scale;
  return traceOf("nodes", { name, x: [], y: [], marker, hovertext: [], showlegend });
}

/**
 * Each word of a sentence, and its part of speech beneath it.
 * @param {Cell[]} cells
 */
function wordTraces(cells) {
  const lines = cells.flatMap(({ panel, frame }) =>
    frame instanceof ArcFrame && frame.hasNames ? [{ panel, frame }] : [],
  );
  const frames = lines.map((line) => line.frame);
  const tiered = frames.filter((frame) => frame.setting.tiers > 1);
  const tagged = frames.filter((frame) => frame.setting.tagFont);
  const traces = [];
  if (tiered.length) traces.push(traceOf("thread", coordinatesOf(tiered.flatMap(threadOf))));
  if (lines.length) {
    const labels = lines.flatMap(({ panel, frame }) => wordLabels(frame, panel));
    const fonts = frames.flatMap((frame) => frame.words.map(() => frame.setting.font));
    traces.push(labelTrace("words", labels, fonts));
  }
  if (tagged.length) {
    const fonts = tagged.flatMap((line) => line.words.map(() => line.setting.tagFont));
    traces.push(labelTrace("tags", tagged.flatMap(tagLabels), fonts));
  }
  return traces;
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
    for (const [, x0, y0, x1, y1, isDashed] of frame.scene.formula?.strokes ?? []) {
      if (Boolean(isDashed) === dashed) points.push(frame.place(x0, y0), frame.place(x1, y1), gap);
    }
  }
  // The wider lines of the largest molecule would blot the smallest.
  const bond = Math.min(...frames.map((frame) => frame.zoomedUnit));
  const width = Math.max(SIZES.thinnestBondLine, SIZES.bondLine * bond);
  return traceOf(kind, { ...coordinatesOf(points), line: { width } });
}

/**
 * In their elements' colours, unless the panel needs colour for something else.
 * @param {Cell[]} cells
 */
function letterTrace(cells) {
  const labels = [];
  const sizes = [];
  for (const { panel, frame } of cells) {
    const isTinted = !panel.scene.isColoured && !panel.fullDifference;
    for (const { text, size, colour, ...place } of panel.scene.formula?.letters ?? []) {
      const [x, y] = frame.place(place.x, place.y);
      labels.push({ x, y, text: isTinted && colour ? tinted(text, colour) : text });
      sizes.push(Math.max(1, size * frame.zoomedUnit)); // Plotly has no smaller font
    }
  }
  return labelTrace("letters", labels, sizes);
}

/**
 * Unseen points that carry the atoms' names.
 * @param {Frame[]} frames
 */
function atomTrace(frames) {
  const bare = frames.filter((frame) => !frame.scene.isColoured);
  return traceOf("atoms", {
    ...coordinatesOf(bare.flatMap((frame) => frame.points)),
    hovertext: bare.flatMap((frame) => frame.scene.names.map((name) => plain(name))),
  });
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
  const [x, y] = frame.middleOf(sender, receiver);
  const ends = `${plain(names[sender])} → ${plain(names[receiver])}`;
  return { x, y, text: `${ends}: ${panel.text(edge, 1)}` };
}

/** @param {number[][]} points */
export function coordinatesOf(points) {
  return { x: points.map((point) => point[0]), y: points.map((point) => point[1]) };
}
