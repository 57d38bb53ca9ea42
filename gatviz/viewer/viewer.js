// The viewer: it owns the view's state and keeps the toolbar, panels and timeline in step with it.
import { Toolbar } from "./controls.js";
import { loadPack, searchNodes } from "./data.js";
import { element } from "./dom.js";
import { MAX_OUTER } from "./geometry.js";
import { legendMarks } from "./legend.js";
import { paint } from "./paint.js";
import { Stage } from "./stage.js";
import { Timeline } from "./timeline.js";
import { speaker } from "./words.js";

/** @import { Head, Pack } from "./data.js" */
/** @import { Camera } from "./projection.js" */
/** @import { PanelSpec } from "./scene.js" */
/** @import { Say } from "./words.js" */

const DEFAULT_VIEW = {
  mode: "explore",
  layer: 0,
  head: /** @type {Head} */ (0),
  node: "",
  hops: 1,
  direction: "received",
  colour: "class",
  min: 0,
  magnify: false,
  scope: "node",
  grid: "heads",
  heads: /** @type {number[] | null} */ (null),
  uniform: false,
  table: false,
};

/**
 * @typedef {typeof DEFAULT_VIEW} View
 *
 * @typedef {object} Options
 * @property {PanelSpec[][]} [panels] rows of panels, instead of a layer's heads
 * @property {string[]} [controls] which to offer; by default all
 * @property {string[]} [marked] ids of nodes to ring
 * @property {string} [height] of the drawings, in CSS
 * @property {string} [language]
 * @property {boolean} [switchable] offer both modes
 * @property {boolean} [unfocused] do not ring the focus in a whole graph
 * @property {boolean} [bare] not even the table button
 * @property {boolean} [large]
 *
 * @typedef {object} Payload
 * @property {any} overview a pack or its address
 * @property {any} [detail] the same for focus views, where the overview is only part of the graph
 * @property {Partial<View>} view
 * @property {Options} options
 *
 * @typedef {object} Context everything that a drawing depends on
 * @property {Pack} overview
 * @property {Pack} detail
 * @property {number} focus the focused node's index in `detail`
 * @property {View} view
 * @property {Options} options
 * @property {number | null} frame
 * @property {string} colour
 * @property {Set<string>} marked
 * @property {Say} say
 */

export class Viewer {
  /**
   * @param {HTMLElement} parent
   * @param {(view: View, query?: string) => void} [tell] reports a new view to a server, which
   *   answers with another payload; `query` is text for it to look up
   */
  constructor(parent, tell) {
    this.tell = tell;
    this.view = { ...DEFAULT_VIEW };
    this.say = speaker();
    this.context = /** @type {Context} */ (/** @type {unknown} */ (null));
    /** @type {Record<string, Camera>} */
    this.cameras = { node: { zoom: 1, x: 0, y: 0 }, graph: { zoom: 1, x: 0, y: 0 } };
    /** @type {Record<string, {source: any, pack: Promise<Pack>}>} */
    this.loaded = {};
    this.packVersion = { overview: 0, detail: 0 };
    /** @type {number | null} */
    this.frame = null;
    /** @type {string | null} */
    this.hovered = null;
    this.theme = { text: "#000", background: "#fff" };
    this.updates = 0;
    this.pendingDraw = 0;
    this.root = element("div.viewer");
    this.root.viewer = this;
    this.toolbar = new Toolbar(this);
    this.stage = new Stage(this);
    this.timeline = new Timeline(this);
    this.timeline.root.hidden = this.toolbar.root.hidden = true;
    this.legend = element("canvas.legend", { role: "img" });
    this.note = element("p.note", { role: "status" }, this.say("loading"));
    this.tooltip = element("div.tooltip", { hidden: true });
    this.root.append(
      this.toolbar.root,
      this.stage.root,
      this.timeline.root,
      this.legend,
      this.note,
      this.tooltip,
    );
    parent.append(this.root);
    new ResizeObserver(() => requestAnimationFrame(() => this.render())).observe(this.stage.root);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.render());
  }

  /** @param {"overview" | "detail"} role @param {any} source */
  load(role, source) {
    if (this.loaded[role]?.source !== source)
      this.loaded[role] = { source, pack: loadPack(source) };
    return this.loaded[role].pack;
  }

  /** @param {Payload} payload */
  async update({ overview: overviewSource, detail: detailSource, view, options }) {
    const ticket = ++this.updates;
    this.say = speaker(options.language);
    if (options.height) this.root.style.setProperty("--gv-height", options.height);
    this.root.classList.toggle("gv-large", Boolean(options.large));
    try {
      const [overview, own] = await Promise.all([
        this.load("overview", overviewSource),
        detailSource && this.load("detail", detailSource),
      ]);
      if (ticket !== this.updates) return;
      const [before, detail] = [this.context, own || overview];
      if (overview !== before?.overview) {
        this.packVersion.overview++;
        this.frame = null;
        this.timeline.pause();
        if (overview.ids.join() !== before?.overview.ids.join()) this.zoom(0);
      }
      if (detail !== before?.detail) this.packVersion.detail++;
      this.context = { ...before, overview, detail, options, marked: new Set(options.marked) };
      this.view = { ...this.view, ...view };
      this.render();
    } catch (error) {
      this.loaded = {};
      this.note.textContent = this.say("failed");
      throw error;
    }
  }

  /** Whether only the server knows about nodes other than the focus. */
  get isPartial() {
    return Boolean(this.tell) && this.context.detail !== this.context.overview;
  }

  get searchable() {
    return this.isPartial ? this.context.overview : this.context.detail;
  }

  /** @param {Record<string, any>} changes */
  change(changes) {
    const view = { ...this.view, ...changes };
    const needsServer =
      this.isPartial && ["node", "hops", "direction"].some((key) => key in changes);
    this.updates++;
    if (!needsServer) {
      this.view = view;
      this.render();
    }
    this.tell?.(needsServer ? view : this.view);
  }

  /** Redraw for a control that is still being moved. @param {Partial<View>} changes */
  preview(changes) {
    this.view = { ...this.view, ...changes };
    this.drawSoon();
  }

  /** @param {number} frame */
  scrub(frame) {
    const { timeline } = this.context.overview;
    this.frame = timeline?.epochs[frame] === timeline?.kept ? null : frame;
    this.settle();
    this.stage.update();
    this.draw();
  }

  /** @param {string} text @returns {boolean} whether it was taken */
  find(text) {
    if (this.isPartial) {
      this.tell?.(this.view, text);
      return true;
    }
    const [hit] = searchNodes(this.searchable, text);
    if (hit === undefined) this.note.textContent = this.say("notFound", text);
    else this.change({ node: this.searchable.ids[hit] });
    return hit !== undefined;
  }

  /** @param {number} factor 0 resets */
  zoom(factor) {
    const scopes = new Map(
      this.stage.panels.filter((panel) => !panel.isThumbnail).map((panel) => [panel.scope, panel]),
    );
    if (factor) (scopes.get("graph") ?? scopes.get("node"))?.zoom(factor);
    else
      for (const camera of Object.values(this.cameras))
        Object.assign(camera, { zoom: 1, x: 0, y: 0 });
    this.drawSoon();
  }

  /** @param {string | null} id @param {string} [text] @param {MouseEvent} [event] */
  hover(id, text = "", event) {
    this.tooltip.hidden = !text;
    if (event && text) {
      const box = this.root.getBoundingClientRect();
      this.tooltip.textContent = text;
      const left = Math.min(event.clientX - box.left + 16, box.width - this.tooltip.offsetWidth);
      this.tooltip.style.cssText = `left:${left}px;top:${event.clientY - box.top + 16}px`;
    }
    if (id === this.hovered) return;
    this.hovered = id;
    for (const panel of this.stage.panels) panel.drawOverlay();
  }

  /** Bring the view within what the packs hold, and work out the context. */
  settle() {
    const { overview, detail } = this.context;
    const { view, frame, say } = this;
    view.layer = Math.min(view.layer, overview.layers.length - 1);
    if (
      typeof view.head === "number"
        ? view.head >= overview.layers[view.layer].heads
        : overview.layers[view.layer].heads === 1
    )
      view.head = 0;
    const focus = detail.indexOf.get(view.node) ?? 0;
    view.node = detail.ids[focus];
    // Predictions are those of the kept weights, so other epochs are coloured by class.
    const isKnown = view.colour in overview.looks && (frame === null || view.colour === "split");
    this.context = {
      ...this.context,
      view,
      frame,
      focus,
      say,
      colour: isKnown ? view.colour : "class",
    };
  }

  describeView() {
    const { view, say, frame } = this;
    const { overview, detail, focus, options } = this.context;
    const hasOneLayer = !options.panels && (view.mode === "explore" || view.grid === "heads");
    return [
      overview.name,
      hasOneLayer && `${say("layer")} ${view.layer}`,
      view.mode === "grid" &&
        view.scope === "node" &&
        say(view.direction === "received" ? "receivedBy" : "givenBy", detail.names[focus]),
      frame !== null && `${say("epoch")} ${overview.timeline?.epochs[frame]}`,
    ]
      .filter(Boolean)
      .join(" · ");
  }

  render() {
    if (!this.context || !this.root.isConnected) return;
    const style = getComputedStyle(this.root);
    this.theme = { text: style.color, background: style.backgroundColor };
    this.settle();
    this.toolbar.root.hidden = false;
    this.toolbar.update();
    this.stage.update();
    this.draw();
  }

  drawSoon() {
    this.pendingDraw ||= requestAnimationFrame(() => {
      this.pendingDraw = 0;
      if (!this.context) return;
      this.settle();
      this.draw();
    });
  }

  draw() {
    const { panels } = this.stage;
    const { view, say, context } = this;
    this.timeline.update();
    const width = this.root.clientWidth;
    const legend = legendMarks(
      context,
      panels.some((panel) => panel.spec.minus !== undefined),
      width,
      this.theme,
    );
    this.legend.style.height = `${legend.height}px`;
    this.legend.ariaLabel = legend.text;
    paint(this.legend, legend.marks, width, legend.height);
    for (const panel of panels) panel.draw();
    const focused = panels.find((panel) => panel.scope === "node")?.projection?.scene;
    const isCapped = focused && focused.nodes.length - (focused.ring ?? 0) > MAX_OUTER;
    this.toolbar.caption.textContent =
      view.mode === "grid" && focused
        ? say(view.direction === "received" ? "receivedBy" : "givenBy", focused.nodes[0].name)
        : "";
    this.note.textContent = [
      panels.some((panel) => panel.scope === "graph") &&
        context.overview.layers[view.layer].leftOut,
      isCapped && say("outerLeftOut", MAX_OUTER),
    ]
      .filter(Boolean)
      .join(" ");
    Object.assign(this.root.dataset, { node: view.node, ready: true });
  }
}
