// Panels in a grid as one Plotly figure, for the screen and for saved pictures.
import { range } from "./dom.js";
import { Frame, panelsOf } from "./scene.js";
import { panelTraces } from "./traces.js";

/** @import { PanelSpec, Zoom } from "./scene.js" */
/** @import { Context } from "./viewer.js" */
/** @typedef {ReturnType<typeof buildSheet>} Sheet */

export const TITLE_HEIGHT = 1.6 * 14;
const CAPTION_HEIGHT = 18;

/**
 * Panels share one pair of axes until they are zoomed. Then each needs its own, to be clipped.
 * @param {Context} context @param {(PanelSpec | null)[]} specs @param {number} columns
 * @param {number} width @param {number} height @param {Record<string, Zoom>} zooms by scope
 */
export function buildSheet(context, specs, columns, width, height, zooms) {
  const { style } = context.overview;
  const [across, down] = [width / columns, height / Math.ceil(specs.length / columns)];
  const places = range(specs.length).filter((at) => specs[at]);
  const panels = panelsOf(
    context,
    specs.filter((spec) => spec !== null),
  );
  /** @type {string[]} */
  const scopes = panels.map((panel) => (panel.scene.ring === null ? "graph" : "node"));
  const isZoomed = scopes.some((scope) => zooms[scope].zoom > 1);
  const cells = panels.map((panel, at) => {
    const [left, top] = [
      (places[at] % columns) * across,
      height - Math.floor(places[at] / columns) * down,
    ];
    const box = [left, top - down, left + across, top - TITLE_HEIGHT];
    const origin = isZoomed ? box : [0, 0];
    const local = box.map((edge, side) => edge - origin[side % 2]);
    if (panel.spec.caption) local[1] += CAPTION_HEIGHT;
    const font = context.options.large && down > 200 ? 18 : undefined;
    const frame = new Frame(panel.scene, local, style.sizes, zooms[scopes[at]], font);
    return { panel, frame, box, origin, scope: scopes[at] };
  });
  /** @type {Record<string, any>} */
  const layout = { ...style.page, template: {}, width, height, dragmode: isZoomed && "pan" };
  const parts = (isZoomed ? cells.map((cell) => [cell]) : [cells]).map((own, at) => {
    const box = isZoomed ? own[0].box : [0, 0, width, height];
    const [id, leader] = [at, scopes.indexOf(own[0].scope)].map((number) =>
      number ? number + 1 : "",
    );
    [width, height].forEach((whole, side) => {
      layout[`${"xy"[side]}axis${id}`] = {
        visible: false,
        anchor: `${"yx"[side]}${id}`,
        domain: [box[side] / whole, box[side + 2] / whole].map((end) =>
          Math.min(1, Math.max(0, end)),
        ),
        range: [0, box[side + 2] - box[side]],
        matches: id === leader ? undefined : `${"xy"[side]}${leader}`,
        fixedrange: !isZoomed,
      };
    });
    const traces = panelTraces(
      own.map((cell) => cell.panel),
      own.map((cell) => cell.frame),
      style,
    );
    for (const { frame } of context.marked.size ? own : []) {
      const points = frame.points.filter((_, row) => context.marked.has(frame.scene.ids[row]));
      const [x, y] = [0, 1].map((axis) => points.map((point) => point[axis]));
      traces.push({
        ...style.templates.marked,
        x,
        y,
        marker: { ...style.templates.marked.marker, size: 2.6 * frame.radius + 4 },
      });
    }
    if (id) for (const trace of traces) Object.assign(trace, { xaxis: `x${id}`, yaxis: `y${id}` });
    return { id, box, traces, scope: own[0].scope };
  });
  return { cells, parts, layout, isZoomed };
}
