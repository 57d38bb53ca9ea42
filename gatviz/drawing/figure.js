// A sheet on the page: Plotly's figure, its panels' titles, and a light overlay for linked hover.
import { clamp, element, refill, shorten } from "./dom.js";
import { toneColour } from "./geometry.js";
import { edgeText, scopeOf } from "./scene.js";
import { buildSheet, TITLE_HEIGHT } from "./sheet.js";
import { tr } from "./words.js";

/** @import { PanelSpec } from "./scene.js" */
/** @import { Sheet } from "./sheet.js" */
/** @import { Trace } from "./traces.js" */
/** @import { Viewer } from "./viewer.js" */

// With more than these, SVG is too slow, and the traces are filled into an image under the axes.
const MAX_EDGES = 1000;
const MAX_NODES = 500;
const MAX_ZOOM = 60;
const DRAG_PIXELS = 5;
const SCROLL_PAUSE_MS = 500;
export const CONFIG = {
  displayModeBar: false,
  scrollZoom: true,
  doubleClick: false,
  showTips: false,
};
export const CLEAR = { paper_bgcolor: "rgba(0,0,0,0)", plot_bgcolor: "rgba(0,0,0,0)" };
/** @returns {Record<string, import("./scene.js").Zoom>} */
export const unzoomed = () => ({ node: { zoom: 1, x: 0, y: 0 }, graph: { zoom: 1, x: 0, y: 0 } });

let lastPageScroll = -Infinity;
addEventListener("scroll", (event) => (lastPageScroll = event.timeStamp), { capture: true });

/** @param {CanvasRenderingContext2D} pen @param {Trace} trace */
function fillTrace(pen, { x, y, fillcolor, marker, opacity = 1 }) {
  pen.globalAlpha = opacity;
  pen.fillStyle = fillcolor ?? marker.color;
  pen.beginPath();
  for (let at = 0; at < x.length; at++) {
    if (marker?.colorscale) {
      const tone = (2 * (marker.color[at] - marker.cmin)) / (marker.cmax - marker.cmin || 1) - 1;
      pen.fillStyle = toneColour(
        clamp(tone, -1, 1),
        marker.colorscale.map((/** @type {any} */ stop) => stop[1]),
      );
    }
    if (marker) pen.arc(x[at], y[at], marker.size[at] / 2, 0, 2 * Math.PI);
    else pen.lineTo(x[at], y[at]);
    if (!marker && !Number.isNaN(x[at])) continue;
    pen.fill();
    pen.beginPath();
  }
}

export class Figure {
  /** @param {Viewer} viewer @param {(spec: PanelSpec) => void} choose a panel was clicked */
  constructor(viewer, choose, areThumbnails = false) {
    this.viewer = viewer;
    this.choose = choose;
    this.areThumbnails = areThumbnails;
    /** @type {(PanelSpec | null)[]} */
    this.specs = [];
    this.columns = 1;
    this.sheet = /** @type {Sheet} */ (/** @type {unknown} */ (null));
    /** @type {Trace[][]} for each of the sheet's parts, those in the image */
    this.filled = [];
    this.drawnFor = "";
    this.image = element("canvas");
    this.plot = element("div.plot");
    this.titles = element("div.titles");
    this.overlay = element("div.overlay");
    this.root = element("div.figure", {}, this.image, this.plot, this.titles, this.overlay);
    this.listen();
  }

  /** @param {number} width @param {number} height */
  draw(width, height) {
    const { context, plotly, version } = this.viewer;
    const { min, magnify, colour, epoch, node, hops, direction } = context.view;
    const zooms = this.areThumbnails ? unzoomed() : this.viewer.zooms;
    // A whole graph does not depend on the focus, so a click leaves it alone.
    const focus = this.specs.some((spec) => spec && scopeOf(context, spec) === "node") && [
      node,
      hops,
      direction,
      version.detail,
    ];
    const seen = this.specs.map((spec) => spec && zooms[scopeOf(context, spec)]);
    const key = JSON.stringify([
      this.specs,
      this.columns,
      width,
      height,
      seen,
      min,
      magnify,
      colour,
      epoch,
      focus,
      version.overview,
      context.options,
    ]);
    if (key === this.drawnFor) return this.drawOverlay();
    const isFirst = !this.drawnFor;
    this.drawnFor = key;
    const { cells, parts, layout } = (this.sheet = buildSheet(
      context,
      this.specs,
      this.columns,
      width,
      height,
      zooms,
    ));
    const total = (/** @type {"senders" | "ids"} */ kind) =>
      cells.reduce((sum, { panel }) => sum + panel.scene[kind].length, 0);
    const [hasManyEdges, hasManyNodes] = [
      total("senders") > MAX_EDGES,
      total("ids") > MAX_NODES && !context.overview.isSet,
    ];
    const isFilled = (/** @type {Trace} */ trace) =>
      trace.fill ? hasManyEdges || hasManyNodes : hasManyNodes && trace.hovertext && trace.marker;
    this.filled = parts.map(({ traces }) => traces.filter(isFilled));
    // Nodes in the image keep their hover text.
    const traces = parts
      .flatMap((part) => part.traces)
      .map((trace) =>
        trace.marker?.colorbar
          ? { ...trace, marker: { ...trace.marker, showscale: false } }
          : trace,
      )
      .flatMap((trace) =>
        !isFilled(trace) ? [trace] : trace.marker ? [{ ...trace, mode: "none" }] : [],
      );
    Object.assign(this.root.style, { width: `${width}px`, height: `${height}px` });
    const margin = { l: 0, r: 0, t: 0, b: 0, autoexpand: false };
    plotly.react(this.plot, traces, { ...layout, ...CLEAR, margin, showlegend: false }, CONFIG);
    if (isFirst) {
      this.plot.on("plotly_relayouting", () => this.drawImage());
      this.plot.on("plotly_relayout", () => this.takeZoom());
    }
    this.drawImage();
    this.drawTitles();
    this.drawOverlay();
  }

  /** What Plotly's axes show of a part, which differs from its box during a gesture. @param {Sheet["parts"][0]} part */
  rangesOf({ id }) {
    return [..."xy"].flatMap((axis) => this.plot._fullLayout[`${axis}axis${id}`]?.range ?? [0, 1]);
  }

  drawImage() {
    const { width, height } = this.sheet.layout;
    this.image.hidden = !this.filled.flat().length;
    if (this.image.hidden) return;
    Object.assign(this.image, {
      width: width * devicePixelRatio,
      height: height * devicePixelRatio,
    });
    const pen = this.image.getContext("2d");
    this.sheet.parts.forEach((part, at) => {
      const [[left, bottom, right, top], [x0, x1, y0, y1]] = [part.box, this.rangesOf(part)];
      pen.save();
      pen.setTransform(devicePixelRatio, 0, 0, -devicePixelRatio, 0, this.image.height);
      pen.beginPath();
      pen.rect(left, bottom, right - left, top - bottom);
      pen.clip();
      pen.transform((right - left) / (x1 - x0), 0, 0, (top - bottom) / (y1 - y0), left, bottom);
      pen.translate(-x0, -y0);
      for (const trace of this.filled[at]) fillTrace(pen, trace);
      pen.restore();
    });
  }

  drawTitles() {
    const { cells, layout } = this.sheet;
    const framed = cells.map(({ panel: { spec }, box: [left, bottom, right, top] }, at) => {
      const style = `left:${left}px;top:${layout.height - top - TITLE_HEIGHT}px;width:${right - left}px;height:${top - bottom + TITLE_HEIGHT}px`;
      const title = {
        title: spec.hint ?? tr("Enlarge"),
        "data-key": at,
        onclick: () => this.choose(spec),
      };
      // An ellipsis would cut off the number, which is all that tells the heads apart.
      const text = this.areThumbnails && right - left < 70 ? String(spec.head) : spec.title;
      return element(
        "div.panel",
        { style, "data-head": spec.item ?? spec.head },
        element("button.title", title, text),
        spec.caption && element("span.under", {}, spec.caption),
      );
    });
    refill(this.titles, ...framed);
  }

  /** @param {number | string | null} chosen a head, or a gallery's item */
  markChosen(chosen) {
    for (const panel of this.titles.children)
      panel.firstChild.ariaPressed = panel.dataset.head === String(chosen);
  }

  /** A node's place, in pixels from the top left. @param {Sheet["cells"][0]} cell @param {number} row */
  placeOf({ frame, origin }, row) {
    const [x, y] = frame.points[row];
    return [origin[0] + x, this.sheet.layout.height - origin[1] - y];
  }

  /** Ring the hovered node in every panel, with its α, and the focus in a whole graph. */
  drawOverlay() {
    const { hovered, context } = this.viewer;
    const rings = this.sheet.cells.flatMap((cell) => {
      const { panel, frame } = cell;
      const { ids, own, senders, receivers, names } = panel.scene;
      const focus =
        cell.scope === "graph" && !context.options.unfocused && !panel.scene.layer.isReadout
          ? context.view.node
          : null;
      return [...new Set([hovered, focus])].map((id) => {
        const row = id === null ? -1 : ids.indexOf(id);
        if (row < 0 || !frame.isInside(row)) return null;
        const edge =
          cell.scope === "node" ? own.find((at) => senders[at] + receivers[at] === row) : undefined;
        const isNamed =
          id === focus &&
          context.view.mode === "explore" &&
          ids.length > 12 &&
          !context.overview.isSet;
        const text =
          panel.halo && id === hovered
            ? `${names[row]}: ${edgeText(panel.halo, row, 1)}`
            : edge !== undefined
              ? edgeText(panel, edge, 1)
              : isNamed
                ? shorten(names[row], 24)
                : "";
        const [x, y] = this.placeOf(cell, row);
        const style = `left:${x}px;top:${y}px;width:${2.6 * Math.max(frame.radius, 2) + 8}px`;
        return element(
          id === hovered ? "div.ring.hovered" : "div.ring",
          { style },
          (frame.hasNames || panel.halo) && text && element("span", {}, text),
        );
      });
    });
    refill(this.overlay, ...rings);
  }

  /** @param {string} scope @param {number} factor @param {number} [x] @param {number} [y] the new centre, in shares of the panel */
  zoom(scope, factor, x = 0, y = 0) {
    const { zooms } = this.viewer;
    const [was, zoom] = [zooms[scope], clamp(zooms[scope].zoom * factor, 1, MAX_ZOOM)];
    zooms[scope] =
      zoom === 1 ? unzoomed().node : { zoom, x: was.x + x / was.zoom, y: was.y + y / was.zoom };
    this.drawnFor = "stale";
    this.viewer.render();
  }

  /** After Plotly has panned or zoomed, draw again at that place, with the names that now fit. */
  takeZoom() {
    for (const part of this.sheet.parts) {
      const [[left, bottom, right, top], [x0, x1, y0, y1]] = [part.box, this.rangesOf(part)];
      const [x, y] = [(x0 + x1) / 2 / (right - left) - 0.5, (y0 + y1) / 2 / (top - bottom) - 0.5];
      if (Math.abs(x0) + Math.abs(y0) > 0.01)
        return this.zoom(part.scope, (right - left) / (x1 - x0), x, y);
    }
  }

  /** The panel and the node under the pointer. @param {MouseEvent} event */
  under(event) {
    const bounds = this.root.getBoundingClientRect();
    const [x, y] = [event.clientX - bounds.left, bounds.bottom - event.clientY];
    const cell = this.sheet.cells.find(
      ({ box }) => box[0] <= x && x <= box[2] && box[1] <= y && y <= box[3],
    );
    if (!cell) return null;
    let [id, nearest] = [/** @type {string | null} */ (null), cell.frame.radius * 1.2 + 5];
    cell.frame.points.forEach((point, row) => {
      const distance = Math.hypot(cell.origin[0] + point[0] - x, cell.origin[1] + point[1] - y);
      if (distance < nearest) [id, nearest] = [cell.panel.scene.ids[row], distance];
    });
    const [across, up] = [x, y].map(
      (at, side) => (at - cell.box[side]) / (cell.box[side + 2] - cell.box[side]) - 0.5,
    );
    return { cell, id, across, up };
  }

  listen() {
    const { plot, viewer } = this;
    plot.onpointermove = (/** @type {PointerEvent} */ event) =>
      viewer.hover(event.buttons ? null : (this.under(event)?.id ?? null));
    plot.onpointerleave = () => viewer.hover(null);
    // Plotly's own click needs a hover first, which a quick hand or a finger does not give it.
    plot.onpointerdown = (/** @type {PointerEvent} */ down) => {
      const click = (/** @type {PointerEvent} */ up) => {
        const hit = this.under(down);
        if (
          !hit ||
          down.button ||
          Math.hypot(up.clientX - down.clientX, up.clientY - down.clientY) > DRAG_PIXELS
        )
          return;
        viewer.hovered = null;
        if (hit.id !== null && !this.areThumbnails && !viewer.context.options.gallery)
          viewer.change({ node: hit.id });
        else if (this.areThumbnails || viewer.view.mode === "grid" || viewer.context.overview.isSet)
          this.choose(hit.cell.panel.spec);
      };
      window.onpointerup = (up) => ((window.onpointerup = null), click(up));
    };
    const wheel = (/** @type {WheelEvent} */ event) => {
      const hit = this.under(event);
      const isPageScrolling = event.timeStamp - lastPageScroll < SCROLL_PAUSE_MS;
      if (this.sheet.isZoomed && !isPageScrolling) return;
      event.stopPropagation();
      if (
        !hit ||
        this.areThumbnails ||
        viewer.context.options.gallery ||
        isPageScrolling ||
        event.deltaY >= 0
      )
        return;
      event.preventDefault();
      this.zoom(hit.cell.scope, 1.25, hit.across * 0.2, hit.up * 0.2);
    };
    plot.addEventListener("wheel", wheel, { capture: true, passive: false });
  }
}
