// One drawing on the page: a canvas for the network, and one above it for hover and focus.
import { clamp, element, shorten } from "./dom.js";
import { paint } from "./paint.js";
import { Projection } from "./projection.js";
import { buildScene } from "./scene.js";

/** @import { Mark, Theme } from "./marks.js" */
/** @import { PanelSpec } from "./scene.js" */
/** @import { Viewer } from "./viewer.js" */

const MAX_ZOOM = 60;
const DRAG_PIXELS = 4;
const SCROLL_PAUSE_MS = 500;
let lastPageScroll = -Infinity;
addEventListener("scroll", (event) => (lastPageScroll = event.timeStamp), {
  capture: true,
  passive: true,
});

export class Panel {
  /** @param {Viewer} viewer @param {() => void} onChoose called on a click that misses every node */
  constructor(viewer, onChoose) {
    this.viewer = viewer;
    /** @type {PanelSpec} */
    this.spec = { layer: 0, head: 0, title: "" };
    /** @type {Projection | null} */
    this.projection = null;
    this.paintedFor = "";
    this.isThumbnail = false;
    this.base = element("canvas", { role: "img" });
    this.overlay = element("canvas");
    this.title = element("button.title", { onclick: onChoose });
    this.surface = element("div.surface", {}, this.base, this.overlay);
    this.root = element("div.panel", {}, this.title, this.surface);
    this.listen(onChoose);
  }

  get scope() {
    return this.spec.scope ?? this.viewer.view.scope;
  }

  get camera() {
    return this.isThumbnail ? { zoom: 1, x: 0, y: 0 } : this.viewer.cameras[this.scope];
  }

  /** @param {PanelSpec} spec */
  show(spec) {
    this.spec = spec;
    this.title.textContent = spec.title;
    this.title.title = spec.hint ?? this.viewer.say("enlarge");
    this.base.setAttribute("aria-label", spec.title);
  }

  /** @param {Theme} theme @param {number} width @param {number} height */
  project(theme, width, height) {
    const { context } = this.viewer;
    return new Projection(
      context,
      buildScene(context, this.spec),
      width,
      height,
      this.camera,
      theme,
    );
  }

  draw() {
    const { clientWidth: width, clientHeight: height } = this.surface;
    if (width < 20 || height < 20) return;
    const { context, theme, packVersion } = this.viewer;
    const { min, magnify, node, hops, direction, layer } = context.view;
    // A whole graph does not depend on the focus, so a click leaves its canvas alone.
    const focus = this.scope === "node" && [node, hops, direction, layer, packVersion.detail];
    const key = JSON.stringify([
      this.spec,
      width,
      height,
      this.camera,
      theme,
      context.frame,
      context.colour,
      min,
      magnify,
      focus,
      packVersion.overview,
      context.options,
    ]);
    if (key !== this.paintedFor) {
      this.paintedFor = key;
      this.projection = this.project(theme, width, height);
      paint(this.base, this.projection.marks(), width, height);
    }
    if (this.projection) this.projection.context = context;
    this.drawOverlay();
  }

  /** @param {Projection} projection @param {string | null} hovered @returns {Mark[]} */
  highlight(projection, hovered) {
    if (hovered !== null) return projection.spotlight(hovered, this.scope === "graph" ? 0.6 : 0.45);
    const { view, options } = this.viewer.context;
    if (this.scope === "node" || options.unfocused) return [];
    return projection.spotlight(view.node, view.mode === "explore" ? 0.35 : 0);
  }

  drawOverlay() {
    const { projection } = this;
    if (projection)
      paint(
        this.overlay,
        this.highlight(projection, this.viewer.hovered),
        projection.width,
        projection.height,
      );
  }

  /** @param {number} factor @param {number} [x] @param {number} [y] pixels from the centre that stay put */
  zoom(factor, x = 0, y = 0) {
    const { camera, projection } = this;
    if (!projection) return;
    const zoom = clamp(camera.zoom * factor, 1, MAX_ZOOM);
    const shift = (1 / camera.zoom - 1 / zoom) / projection.unit;
    Object.assign(
      camera,
      zoom === 1
        ? { zoom, x: 0, y: 0 }
        : { zoom, x: camera.x + x * shift, y: camera.y - y * shift },
    );
    this.viewer.drawSoon();
  }

  /** @param {number} row */
  describe(row) {
    const { scene } = /** @type {Projection} */ (this.projection);
    const { name, look } = scene.nodes[row];
    const { view } = this.viewer;
    const focus = scene.nodes.findIndex((node) => node.id === view.node);
    const [from, to] = view.direction === "received" ? [row, focus] : [focus, row];
    const edge = scene.edges.find((each) => each.from === from && each.to === to);
    const lift = edge && (scene.signed ? "" : ` (${(edge.value / edge.equal).toFixed(2)}×)`);
    return [
      shorten(name, 80),
      look.name,
      edge && `${scene.signed ? "Δα" : "α"} = ${edge.value.toFixed(3)}${lift}`,
    ]
      .filter(Boolean)
      .join("\n");
  }

  /** @param {() => void} onChoose */
  listen(onChoose) {
    const { overlay, viewer } = this;
    /** @type {{x: number, y: number, hasMoved: boolean} | null} */
    let drag = null;
    const rowAt = (/** @type {MouseEvent} */ event) =>
      this.projection?.nodeAt(event.offsetX, event.offsetY) ?? -1;
    const idOf = (/** @type {number} */ row) => this.projection?.scene.nodes[row]?.id ?? null;

    overlay.onpointerdown = (/** @type {PointerEvent} */ event) => {
      drag = { x: event.clientX, y: event.clientY, hasMoved: false };
      overlay.setPointerCapture(event.pointerId);
    };
    overlay.onpointermove = (/** @type {PointerEvent} */ event) => {
      if (drag && event.buttons && this.projection) {
        const [dx, dy] = [event.clientX - drag.x, event.clientY - drag.y];
        if (!drag.hasMoved && Math.hypot(dx, dy) < DRAG_PIXELS) return;
        drag = { x: event.clientX, y: event.clientY, hasMoved: true };
        this.camera.x -= dx / this.projection.scale;
        this.camera.y += dy / this.projection.scale;
        viewer.drawSoon();
        return;
      }
      const row = rowAt(event);
      overlay.style.cursor = idOf(row) === null ? "" : "pointer";
      viewer.hover(idOf(row), row < 0 ? "" : this.describe(row), event);
    };
    overlay.onpointerleave = () => viewer.hover(null);
    overlay.onclick = (/** @type {MouseEvent} */ event) => {
      if (drag?.hasMoved) return;
      const id = this.isThumbnail ? null : idOf(rowAt(event));
      viewer.hover(null);
      if (id !== null) viewer.change({ node: id });
      else if (this.isThumbnail || viewer.view.mode === "grid") onChoose();
    };
    overlay.addEventListener(
      "wheel",
      (/** @type {WheelEvent} */ event) => {
        // The page keeps the wheel while it is scrolling, and when there is nothing to zoom out of.
        const isScrolling = event.timeStamp - lastPageScroll < SCROLL_PAUSE_MS;
        if (this.isThumbnail || isScrolling || (event.deltaY >= 0 && this.camera.zoom === 1))
          return;
        event.preventDefault();
        const [x, y] = [
          event.offsetX - overlay.clientWidth / 2,
          event.offsetY - overlay.clientHeight / 2,
        ];
        this.zoom(Math.exp(-clamp(event.deltaY, -200, 200) / (event.ctrlKey ? 100 : 300)), x, y);
      },
      { passive: false },
    );
  }
}
