// A sheet on the page. From the bottom up: a canvas, Plotly's figure, the titles and the rings.
import { lightsFocus } from "./cutout.js";
import { element, inPixels, refill } from "./dom.js";
import { listenForGestures } from "./gestures.js";
import { courseIn, edgeNear } from "./hits.js";
import { paint, shareOutTraces } from "./painting.js";
import { scopeOf } from "./panels.js";
import { CLEAR_BACKGROUND } from "./plotly.js";
import { ringsOf } from "./rings.js";
import { Box, UNZOOMED } from "./scene.js";
import { buildSheet, titleHeight, unzoomed, withoutColourBar } from "./sheet.js";
import { clamp } from "./util.js";
import { tr } from "./words.js";

/** @import { Trace } from "./constants.js" */
/** @import { Edge } from "./hits.js" */
/** @import { PanelSpec } from "./panels.js" */
/** @import { Grid, Part, Sheet, SheetCell, Zooms } from "./sheet.js" */
/** @import { Scope } from "./view.js" */
/** @import { Viewer } from "./viewer.js" */

const MAX_ZOOM = 60;
const SMALLEST_PAN = 0.01; // in pixels
const WIDTH_FOR_FULL_TITLE = 70;
const CONFIG = { displayModeBar: false, scrollZoom: true, doubleClick: false, showTips: false };
const BARE_LAYOUT = {
  ...CLEAR_BACKGROUND,
  margin: { l: 0, r: 0, t: 0, b: 0, autoexpand: false },
  showlegend: false,
};
const SVG = "http://www.w3.org/2000/svg";
const EDGE_MARK_STYLE =
  "fill:none;stroke:currentColor;stroke-width:3;stroke-linecap:round;opacity:0.8";

export class Figure {
  /**
   * @param {Viewer} viewer
   * @param {(spec: PanelSpec) => void} choose called when a panel is clicked
   */
  constructor(viewer, choose, { areThumbnails = false } = {}) {
    this.viewer = viewer;
    this.choose = choose;
    this.areThumbnails = areThumbnails;
    /** @type {Grid} */
    this.grid = { specs: [], columns: 1, width: 0, height: 0 };
    /** @type {Sheet} */
    this.sheet = { cells: [], parts: [], layout: {}, isZoomed: false };
    /** @type {Trace[][]} for each of the sheet's parts, the traces on the canvas */
    this.painted = [];
    /** @type {string | null} the fingerprint of what is drawn */
    this.drawnFor = null;
    this.canvas = element("canvas");
    this.plot = element("div.plot");
    this.titles = element("div.titles");
    this.overlay = element("div.overlay");
    this.root = element("div.figure", {}, this.canvas, this.plot, this.titles, this.overlay);
    /** @type {Edge | null} */
    this.markedEdge = null;
    this.edgeMark = document.createElementNS(SVG, "path");
    this.edgeMark.setAttribute("style", EDGE_MARK_STYLE);
    const edgeLayer = document.createElementNS(SVG, "svg");
    edgeLayer.setAttribute("class", "gv-edge-mark");
    edgeLayer.style.pointerEvents = "none";
    edgeLayer.append(this.edgeMark);
    this.root.append(edgeLayer);
    listenForGestures(this);
  }

  /** Its panels are there to be chosen from, and neither zoom nor move the focus. */
  get isChooser() {
    return this.areThumbnails || Boolean(this.viewer.context.options.gallery);
  }

  /** @param {Grid} grid */
  draw(grid) {
    const zooms = this.areThumbnails ? unzoomed() : this.viewer.zooms;
    const fingerprint = this.fingerprint(grid, zooms);
    if (fingerprint !== this.drawnFor) {
      this.drawnFor = fingerprint;
      this.grid = grid;
      this.sheet = buildSheet(this.viewer.context, grid, zooms);
      this.drawTraces();
      this.drawTitles();
      this.drawEdgeMark();
    }
    this.drawRings();
  }

  /**
   * All that the sheet depends on, as text.
   * @param {Grid} grid
   * @param {Zooms} zooms
   */
  fingerprint(grid, zooms) {
    const { context, version } = this.viewer;
    const { min, magnify, colour, epoch, node, hops, direction, layout } = context.view;
    const scopes = grid.specs.filter((spec) => spec !== null).map((spec) => scopeOf(context, spec));
    // A whole network does not depend on the focus, so a click leaves it alone.
    const hasFocus = scopes.includes("node") || lightsFocus(context);
    return JSON.stringify({
      grid,
      zooms: scopes.map((scope) => zooms[scope]),
      display: [min, magnify, colour, layout, epoch, version.overview],
      focus: hasFocus ? [node, hops, direction, version.detail] : null,
      options: context.options,
    });
  }

  drawTraces() {
    const { context, plotly } = this.viewer;
    const { plotted, painted } = shareOutTraces(this.sheet, context.overview.isSet);
    this.painted = painted;
    this.root.style.width = `${this.grid.width}px`;
    this.root.style.height = `${this.grid.height}px`;
    const isFirst = !this.plot.on; // which Plotly adds to an element that it draws in
    const layout = { ...this.sheet.layout, ...BARE_LAYOUT };
    plotly.react(this.plot, plotted.map(withoutColourBar), layout, CONFIG);
    if (isFirst) {
      this.plot.on("plotly_relayouting", () => this.drawCanvas());
      this.plot.on("plotly_relayout", () => this.takeZoom());
    }
    this.drawCanvas();
  }

  drawCanvas() {
    const { canvas, painted } = this;
    canvas.hidden = painted.every((traces) => !traces.length);
    if (canvas.hidden) return;
    canvas.width = this.grid.width * devicePixelRatio;
    canvas.height = this.grid.height * devicePixelRatio;
    const pen = canvas.getContext("2d");
    this.sheet.parts.forEach((part, at) => paint(pen, painted[at], part.box, this.seenOf(part)));
  }

  /**
   * What Plotly's axes show of a part, which moves during a gesture.
   * @param {Part} part
   */
  seenOf({ id }) {
    const layout = this.plot._fullLayout;
    const [left, right] = layout[`xaxis${id}`]?.range ?? [0, 1];
    const [bottom, top] = layout[`yaxis${id}`]?.range ?? [0, 1];
    return new Box(left, bottom, right, top);
  }

  drawTitles() {
    refill(this.titles, ...this.sheet.cells.map((cell, at) => this.titledOutline(cell, at)));
  }

  /**
   * @param {SheetCell} cell
   * @param {number} index
   */
  titledOutline({ panel: { spec }, box }, index) {
    // An ellipsis would cut off the number, which is all that tells the heads apart.
    const isTight = this.areThumbnails && box.width < WIDTH_FOR_FULL_TITLE;
    const button = element(
      "button.title",
      { title: spec.hint ?? tr("Enlarge"), "data-key": index, onclick: () => this.choose(spec) },
      isTight ? String(spec.head) : spec.title,
    );
    const style = inPixels({
      left: box.left,
      top: this.grid.height - box.top - titleHeight(),
      width: box.width,
      height: box.height + titleHeight(),
    });
    const outline = element("div.panel", { style, "data-head": spec.item ?? spec.head }, button);
    if (spec.caption) outline.append(element("span.under", {}, spec.caption));
    return outline;
  }

  /** @param {number | string | null} chosen a head, or a gallery's item */
  markChosen(chosen) {
    for (const panel of this.titles.children) {
      panel.firstChild.ariaPressed = panel.dataset.head === String(chosen);
    }
  }

  drawRings() {
    refill(this.overlay, ...this.sheet.cells.flatMap((cell) => ringsOf(this, cell)));
  }

  /**
   * The id of the node or word under a point.
   * @param {number} x in pixels from the figure's left
   * @param {number} y from its bottom
   * @returns {string | null}
   */
  nodeAt(x, y) {
    const cell = this.sheet.cells.find(({ box }) => box.contains(x, y));
    if (!cell) return null;
    const row = cell.frame.rowAt(x - cell.origin[0], y - cell.origin[1]);
    return cell.panel.scene.ids[row] ?? null;
  }

  /**
   * The drawn or cut edge under a point, but never a self-loop or the summed rest.
   * @param {number} x in pixels from the figure's left
   * @param {number} y from its bottom
   * @returns {Edge | null}
   */
  edgeAt(x, y) {
    const cell = this.sheet.cells.find(({ box }) => box.contains(x, y));
    return cell ? edgeNear(cell, x - cell.origin[0], y - cell.origin[1]) : null;
  }

  /**
   * Highlight an edge in every panel that has it, which asks nothing of Plotly.
   * @param {Edge | null} edge
   */
  markEdge(edge) {
    const was = this.markedEdge;
    if (edge?.sender === was?.sender && edge?.receiver === was?.receiver) return;
    this.markedEdge = edge;
    this.drawEdgeMark();
  }

  drawEdgeMark() {
    const edge = this.markedEdge;
    const paths = this.sheet.cells.map((cell) => {
      const [left, bottom] = cell.origin;
      const course = edge ? courseIn(cell, edge) : [];
      const points = course.map(([x, y]) => `${left + x},${this.grid.height - bottom - y}`);
      return points.length ? `M${points.join("L")}` : "";
    });
    this.edgeMark.setAttribute("d", paths.join(""));
  }

  /**
   * A node's place, in pixels from the top left.
   * @param {SheetCell} cell
   * @param {number} row
   */
  placeOf({ frame, origin }, row) {
    const [x, y] = frame.points[row];
    return [origin[0] + x, this.grid.height - origin[1] - y];
  }

  /**
   * @param {Scope} scope
   * @param {number} factor
   * @param {number} [x] the new centre, from the present one, as a share of the panel's width
   * @param {number} [y]
   */
  zoom(scope, factor, x = 0, y = 0) {
    const { zooms } = this.viewer;
    const was = zooms[scope];
    const zoom = clamp(was.zoom * factor, 1, MAX_ZOOM);
    if (zoom === 1) zooms[scope] = UNZOOMED;
    else zooms[scope] = { zoom, x: was.x + x / was.zoom, y: was.y + y / was.zoom };
    this.drawnFor = null; // even at a limit, since Plotly's axes may have gone past it
    this.viewer.render();
  }

  /** After Plotly has panned or zoomed, draw again at that place, with the names that then fit. */
  takeZoom() {
    for (const part of this.sheet.parts) {
      const seen = this.seenOf(part);
      if (Math.abs(seen.left) + Math.abs(seen.bottom) > SMALLEST_PAN) {
        const x = seen.middle[0] / part.box.width - 0.5;
        const y = seen.middle[1] / part.box.height - 0.5;
        this.zoom(part.scope, part.box.width / seen.width, x, y);
        return;
      }
    }
  }
}
