// Panels as Plotly traces, in pixels on one pair of axes. traces.py does the same, and a
// browser test holds the two equal.
import { plain, range, shorten } from "./dom.js";
import { toneColour, wedge } from "./geometry.js";
import { Placer } from "./labels.js";
import { edgeText } from "./scene.js";

/** @import { Look } from "./data.js" */
/** @import { Frame, Panel } from "./scene.js" */
/** @typedef {Record<string, any>} Trace */

/** @param {Panel[]} panels @param {Frame[]} frames @param {any} style @returns {Trace[]} */
export function panelTraces(panels, frames, style) {
  const [edges, nodes] = [edgeTraces(panels, frames, style), nodeTraces(frames, style)];
  let marks = frames[0].radius < style.sizes.speck ? [...nodes, ...edges] : [...edges, ...nodes];
  if (frames[0].scene.strokes)
    marks = [...edges, ...bondTraces(frames, style), ...nodes, letterTrace(frames, style)];
  marks.unshift(...haloTraces(panels, frames, style));
  const placers = panels.map((panel, at) => new Placer(frames[at], panel).placeAll());
  const size = Math.min(...frames.map((frame) => frame.font));
  const texts = Object.entries({ names: "normal", values: "bold" }).map(([kind, weight]) => {
    const labels = placers.flatMap((placer) => placer.labels[kind]);
    const [x, y, text] = range(3).map((part) => labels.map((label) => label[part]));
    return { ...style.templates[kind], x, y, text, textfont: { size, weight } };
  });
  return [...marks, ...texts, edgeHover(panels, frames, style)];
}

/** x, y, x, y, … of an edge's wedge or ring. @param {Panel} panel @param {Frame} frame @param {number} edge */
function outline({ scene, sizes }, frame, edge) {
  const [sender, receiver] = [scene.senders[edge], scene.receivers[edge]];
  const [start, width] = [frame.points[sender], frame.widthOf(sizes[edge])];
  if (sender !== receiver)
    return wedge(start, frame.points[receiver], width, frame.radius, scene.paired);
  const [inner, steps] = [frame.loopRadius(sender), frame.radius < frame.sizes.speck ? 6 : 24];
  const points = [];
  for (const [radius, way] of [
    [inner + width / 2, 1],
    [inner, -1],
  ])
    for (let step = 0; step <= steps; step++) {
      const turn = (2 * Math.PI * step * way) / steps;
      points.push(
        start[0] + radius * Math.sin(turn),
        start[1] + inner + frame.radius / 2 - radius * Math.cos(turn),
      );
    }
  return points;
}

/** @param {Panel[]} panels @param {Frame[]} frames @param {any} style */
function edgeTraces(panels, frames, { sizes, templates, liftColours, differenceColours }) {
  const [steps, isFocus] = [sizes.toneSteps, panels[0].scene.ring !== null];
  const opacity = isFocus ? 1 : sizes.tangleOpacity;
  /** @type {{x: number[], y: number[]}[][]} by scale, then by step */
  const shapes = range(2).map(() => range(2 * steps + 1).map(() => ({ x: [], y: [] })));
  panels.forEach((panel, at) => {
    const { senders, receivers } = panel.scene;
    for (const isLoop of [false, true])
      panel.tones.forEach((tone, edge) => {
        if (!panel.isShown[edge] || (senders[edge] === receivers[edge]) !== isLoop) return;
        const { x, y } =
          shapes[+(panel.fullDifference > 0)][Math.floor(tone * steps + 0.5) + steps];
        const points = outline(panel, frames[at], edge);
        for (let point = 0; point <= points.length; point += 2) {
          x.push(points[point] ?? NaN);
          y.push(points[point + 1] ?? NaN);
        }
      });
  });
  return [liftColours, differenceColours]
    .flatMap((colours, scale) =>
      shapes[scale].map((points, step) => {
        const color = toneColour(step / steps - 1, colours);
        const line = { width: sizes.hairline * +isFocus, color, simplify: false };
        return { ...templates.edges, ...points, fillcolor: color, line, opacity };
      }),
    )
    .filter((trace) => trace.x.length);
}

/** @param {Frame[]} frames @param {any} style */
function nodeTraces(frames, { templates, sizes }) {
  /** @type {Map<Look, Trace>} */
  const byLook = new Map();
  for (const { scene, points, radius } of frames) {
    for (const look of [...new Set(scene.looks)].sort((a, b) => a.order - b.order))
      if (!byLook.has(look))
        byLook.set(look, {
          ...templates.nodes,
          name: plain(shorten(look.name, 30)),
          showlegend: byLook.size < sizes.legend && !look.scale,
          marker: {
            color: look.colour,
            symbol: look.symbol,
            size: [],
            opacity: 1,
            line: { width: 0 },
            ...(look.scale && { ...look.scale, color: [] }),
          },
          x: [],
          y: [],
          hovertext: [],
        });
    scene.looks.forEach((look, row) => {
      const trace = /** @type {Trace} */ (byLook.get(look));
      trace.x.push(points[row][0]);
      trace.y.push(points[row][1]);
      trace.marker.size.push(2 * radius);
      if (look.scale) trace.marker.color.push(scene.numbers[row]);
      const number = look.scale ? `: ${scene.numbers[row].toFixed(3)}` : "";
      trace.hovertext.push(`${plain(shorten(scene.names[row], 80))}<br>${trace.name}${number}`);
    });
  }
  return [...byLook.values()];
}

/** @param {Panel[]} panels @param {Frame[]} frames @param {any} style */
function haloTraces(panels, frames, style) {
  const steps = style.sizes.toneSteps;
  const halos = panels.flatMap(({ halo }, at) => {
    const colours = halo?.fullDifference ? style.differenceColours : style.liftColours;
    return (halo?.tones ?? []).map((tone, row) => [
      ...frames[at].points[row],
      2 * frames[at].haloRadius(halo?.sizes[row] ?? 0),
      toneColour(Math.floor(tone * steps + 0.5) / steps, colours),
    ]);
  });
  const [x, y, size, color] = range(4).map((part) => halos.map((halo) => halo[part]));
  return halos.length
    ? [{ ...style.templates.halos, x, y, marker: { size, color, ...style.halo } }]
    : [];
}

/** @param {Frame[]} frames @param {any} style */
const bondTraces = (frames, { templates }) =>
  ["bonds", "aromatic"].map((kind, isDashed) => {
    const points = frames.flatMap(({ scene, place }) =>
      (scene.strokes ?? [])
        .filter((row) => row[5] === isDashed)
        .flatMap((row) => [place(row.slice(1)), place(row.slice(3)), [NaN, NaN]]),
    );
    return { ...templates[kind], x: points.map(([x]) => x), y: points.map(([, y]) => y) };
  });

/** @param {Frame[]} frames @param {any} style */
function letterTrace(frames, { templates, sizes }) {
  const atoms = frames
    .filter((frame) => frame.radius >= sizes.lettered)
    .flatMap(({ points, scene, radius }) =>
      points.map((point, row) => [...point, plain(scene.looks[row].name), 1.35 * radius]),
    );
  const [x, y, text, size] = range(4).map((part) => atoms.map((atom) => atom[part]));
  return { ...templates.letters, x, y, text, textfont: { color: "white", size } };
}

/** @param {Panel[]} panels @param {Frame[]} frames @param {any} style */
function edgeHover(panels, frames, { templates, sizes }) {
  const trace = { ...templates.hover, x: [], y: [], hovertext: [] };
  if (panels.reduce((sum, panel) => sum + panel.values.length, 0) > sizes.hoveredEdges)
    return trace;
  panels.forEach((panel, at) => {
    const [{ senders, receivers, names }, frame] = [panel.scene, frames[at]];
    senders.forEach((sender, edge) => {
      if (!panel.isShown[edge]) return;
      const [start, end] = [frame.points[sender], frame.points[receivers[edge]]];
      const ends = [sender, receivers[edge]].map((row) => plain(shorten(names[row], 80)));
      trace.x.push(0.6 * start[0] + 0.4 * end[0]);
      trace.y.push(
        0.6 * start[1] + 0.4 * end[1] + (start === end ? 2 * frame.loopRadius(sender) : 0),
      );
      trace.hovertext.push(`${ends.join(" → ")}: ${edgeText(panel, edge, 1)}`);
    });
  });
  return trace;
}
