// The viewer: it owns the view's state and keeps the toolbar, panels and timeline in step with it.
import { Toolbar } from "./controls.js";
import { atEpoch, loadPack, loadPlotly, searchNodes } from "./data.js";
import { element, range } from "./dom.js";
import { unzoomed } from "./figure.js";
import { Key } from "./key.js";
import { savePicture } from "./picture.js";
import { panelsOf, scopeOf } from "./scene.js";
import { Stage } from "./stage.js";
import { Timeline } from "./timeline.js";
import { focusTitle, tr, useWords } from "./words.js";

/** @import { Head, Pack } from "./data.js" */
/** @import { Panel, PanelSpec, Zoom } from "./scene.js" */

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
  epoch: /** @type {number | null} null is the kept one */ (null),
};

/**
 * @typedef {typeof DEFAULT_VIEW} View
 *
 * @typedef {object} Options
 * @property {PanelSpec[][]} [panels] rows of panels, instead of a layer's heads
 * @property {string[]} [controls] which to offer; by default all
 * @property {string[]} [marked] ids of nodes to ring
 * @property {number} [height] of the drawings, at least
 * @property {number} [leave] grow until only this many pixels of the window are left beneath
 * @property {boolean} [standalone] offer both modes, and pictures
 * @property {boolean} [exports] answer the page's buttons that have `data-gatviz-picture`
 * @property {boolean} [unfocused] do not ring the focus in a whole graph
 * @property {boolean} [bare] not even the table button
 * @property {boolean} [large]
 * @property {{chosen: number | null}} [gallery] each panel is one graph of a set, to choose from
 *
 * @typedef {object} Payload
 * @property {string} [plotly] its address, unless the page has it already
 * @property {string} [unloaded] what to say if the data, which holds the other words, does not come
 * @property {any} overview a pack or its address
 * @property {any} [detail] the same for focus views, where the overview is only part of the graph
 * @property {Partial<View>} view
 * @property {Options} options
 *
 * @typedef {object} Context everything that a drawing depends on
 * @property {Pack} overview at the view's epoch
 * @property {Pack} detail
 * @property {number} focus the focused node's index in `detail`
 * @property {Head} head the view's, if this layer has it
 * @property {View} view
 * @property {Options} options
 * @property {Set<string | null>} marked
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
    /** @type {any} */
    this.plotly = null;
    /** @type {{overview: Pack, detail: Pack, options: Options} | null} */
    this.given = null;
    this.context = /** @type {Context} */ (/** @type {unknown} */ (null));
    /** @type {Record<string, Zoom>} */
    this.zooms = unzoomed();
    /** @type {Record<string, {source: any, pack: Promise<Pack>}>} */
    this.loaded = {};
    this.version = { overview: 0, detail: 0 };
    /** @type {string | null} */
    this.hovered = null;
    this.updates = 0;
    this.root = element("div.viewer", { viewer: this });
    this.toolbar = new Toolbar(this);
    this.stage = new Stage(this);
    this.timeline = new Timeline(this);
    this.key = new Key(this);
    this.note = element("p.note", { role: "status" }, "…");
    this.root.append(
      this.toolbar.root,
      this.stage.root,
      this.note,
      this.timeline.root,
      this.key.root,
    );
    parent.append(this.root);
    const soon = () => requestAnimationFrame(() => this.render());
    new ResizeObserver(soon).observe(this.toolbar.root);
    addEventListener("resize", soon);
    addEventListener("click", ({ target }) => {
      const format = /** @type {HTMLElement} */ (target).dataset?.gatvizPicture;
      if (format && this.root.isConnected && this.given?.options.exports) savePicture(this, format);
    });
  }

  /** @param {"overview" | "detail"} role @param {any} source */
  load(role, source) {
    if (this.loaded[role]?.source !== source)
      this.loaded[role] = { source, pack: loadPack(source) };
    return this.loaded[role].pack;
  }

  /** @param {Payload} payload */
  async update({ view, options, ...sources }) {
    const ticket = ++this.updates;
    this.root.classList.toggle("gv-large", Boolean(options.large));
    if (!this.given) this.root.style.minHeight = `${options.height ?? 400}px`;
    try {
      const [plotly, overview, own] = await Promise.all([
        loadPlotly(sources.plotly),
        this.load("overview", sources.overview),
        sources.detail && this.load("detail", sources.detail),
      ]);
      if (ticket !== this.updates) return;
      const [before, detail] = [this.given, own || overview];
      if (overview !== before?.overview) {
        this.version.overview++;
        this.view.epoch = null;
        this.timeline.stop();
        if (overview.ids.join() !== before?.overview.ids.join()) this.zooms = unzoomed();
        if (overview.name !== before?.overview.name) this.stage.enlarged = null;
      }
      if (detail !== before?.detail) this.version.detail++;
      this.plotly = plotly;
      this.given = { overview, detail, options };
      useWords(overview.words);
      this.view = {
        ...this.view,
        ...view,
        ...(this.timeline.isMoving && { epoch: this.view.epoch }),
      };
      this.root.style.minHeight = "";
      this.render();
    } catch (error) {
      this.loaded = {};
      this.note.textContent = sources.unloaded ?? "";
      throw error;
    }
  }

  /** Whether only the server knows about nodes other than the focus. */
  get isPartial() {
    return Boolean(this.tell) && this.given?.detail !== this.given?.overview;
  }

  get searchable() {
    return this.isPartial ? this.context.overview : this.context.detail;
  }

  /** @param {Record<string, any>} changes */
  change(changes) {
    if ("layer" in changes) changes = { ...this.nearestReceiver(changes.layer), ...changes };
    const view = { ...this.view, ...changes };
    const { opens, indexOf } = this.context.detail;
    if (!this.tell && !(opens?.[view.hops].includes(view.node) ?? indexOf.has(view.node))) {
      this.note.textContent = tr("The graph is too large for one page, which lacks the edges for that view of {name}.", { name: view.node });
      return;
    }
    this.updates++;
    if (!this.isPartial || !["node", "hops", "direction"].some((key) => key in changes))
      this.preview(changes);
    this.tell?.(view);
  }

  /** In a relation that the focus has no part in, one of its own receivers. @param {number} index */
  nearestReceiver(index) {
    const { overview, view } = this.context;
    const { sides, receivers, senders, degree } = overview.layers[index];
    const focus = overview.indexOf.get(view.node);
    if (focus === undefined || view.direction !== "received" || degree[focus] || !receivers.length)
      return {};
    const edge =
      sides.given.edgesAt[focus][0] ?? senders.findIndex((_, at) => degree[receivers[at]] > 1);
    return { node: overview.ids[receivers[Math.max(edge, 0)]] };
  }

  /** Redraw without telling the server. @param {Partial<View>} changes */
  preview(changes) {
    this.view = { ...this.view, ...changes };
    this.render();
  }

  /** @param {string} text @returns {boolean} whether it was taken */
  find(text) {
    if (this.isPartial) {
      this.tell?.(this.view, text);
      return true;
    }
    const [hit] = searchNodes(this.searchable, text);
    if (hit === undefined) this.note.textContent = tr("No node matches “{text}”.", { text });
    else this.change({ node: this.searchable.ids[hit] });
    return hit !== undefined;
  }

  /** @param {number} factor 0 resets */
  zoom(factor) {
    const [figure] = this.stage.main;
    if (!factor) this.zooms = unzoomed();
    figure.zoom(
      figure.sheet.cells.some((cell) => cell.scope === "graph") ? "graph" : "node",
      factor,
    );
  }

  /** @param {string | null} id */
  hover(id) {
    if (id === this.hovered) return;
    this.hovered = id;
    for (const figure of this.stage.figures) figure.drawOverlay();
  }

  /** The heads that a grid shows. @param {number} layer */
  shownHeads(layer) {
    const { layers, style } = this.context.overview;
    const chosen = this.view.heads?.filter((head) => head < layers[layer].heads) ?? [];
    return (chosen.length ? chosen : range(layers[layer].heads)).slice(0, style.sizes.panels);
  }

  /** Sentences on what these panels leave out. @param {Panel[]} panels */
  hidden(panels) {
    const { view, context } = this;
    const [shown, count] = [
      this.shownHeads(view.layer).length,
      context.overview.layers[view.layer].heads,
    ];
    const sentences = [
      ...panels.flatMap((panel) => panel.scene.hidden),
      (view.mode === "explore" || view.scope === "graph") &&
        context.overview.layers[view.layer].leftOut,
      view.min > 0 && tr("Edges with α below {alpha} are hidden.", { alpha: view.min }),
      view.mode === "grid" &&
        !context.options.panels &&
        shown < count &&
        tr("Showing {shown} of {count:head|heads}.", { shown, count }),
    ];
    return [...new Set(sentences)].filter((text) => text && typeof text === "string").map(String);
  }

  /** @param {number} layer */
  layerTitle(layer) {
    return this.context.overview.layers[layer].title;
  }

  describeView() {
    const { view, context } = this;
    const { overview, detail, focus, options } = context;
    const isGrid = view.mode === "grid" || overview.isSet;
    return [
      overview.name,
      !options.panels && (!isGrid || view.grid === "heads") && this.layerTitle(view.layer),
      isGrid ? tr("Heads") : this.stage.headSpec(view.layer, context.head).title,
      this.stage.isExploringSet || (isGrid && view.scope === "graph")
        ? tr("Whole graph")
        : focusTitle(view.direction, detail.names[focus]),
      view.epoch !== null && tr("Epoch {epoch}", view),
    ].filter(Boolean);
  }

  /** Bring the view within what the packs hold, and work out the context. */
  settle() {
    const { view } = this;
    const { overview, detail, options } = /** @type {NonNullable<typeof this.given>} */ (
      this.given
    );
    view.layer = Math.min(view.layer, overview.layers.length - 1);
    if (!(view.colour in overview.looks)) view.colour = "class";
    const { heads } = overview.layers[view.layer];
    // The choice outlasts a visit to a layer with fewer heads.
    const head = (typeof view.head === "number" ? view.head < heads : heads > 1) ? view.head : 0;
    const focus = detail.indexOf.get(view.node) ?? 0;
    view.node = detail.ids[focus];
    const frame = overview.timeline?.epochs.indexOf(view.epoch ?? -1) ?? -1;
    if (frame < 0) view.epoch = null;
    const packs = { overview: atEpoch(overview, frame), detail: atEpoch(detail, frame) };
    // An early capture may have no predictions to colour by.
    if (!(view.colour in packs.overview.groups)) view.colour = "class";
    this.context = { ...packs, view, options, focus, head, marked: new Set(options.marked) };
  }

  render() {
    const width = this.root.clientWidth;
    if (!this.given || !width) return;
    this.settle();
    const { stage, context } = this;
    this.toolbar.draw();
    this.timeline.draw();
    // The key and the notes take their room first. A whole graph is too slow to sample twice.
    const isSample = (/** @type {PanelSpec} */ spec, /** @type {number} */ at) =>
      "minus" in spec || (scopeOf(context, spec) === "node" && (!at || spec.scope));
    const panels = panelsOf(
      context,
      stage.rows().flatMap((row) => row.filter(isSample)),
    );
    if (!context.options.gallery) this.key.draw(panels, width);
    this.note.textContent = this.hidden(panels).join(" ");
    const { height = 400, leave = Infinity } = context.options;
    const scrolled = this.root.closest("[data-testid=stMain]")?.scrollTop ?? scrollY;
    const used = this.root.getBoundingClientRect().bottom + scrolled - stage.root.offsetHeight;
    stage.draw(width, Math.max(height, Math.round(innerHeight - used - leave)));
    Object.assign(this.root.dataset, { node: this.view.node, ready: true });
  }
}
