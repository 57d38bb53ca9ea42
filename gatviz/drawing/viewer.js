// The viewer: it owns the view, and keeps the toolbar, the stage, the timeline and the key in step.
//
// A drawing takes this road: view.js settles the view, panels.js says which panels it calls for,
// cutout.js measures them, sheet.js places them, marks.js makes traces, and figure.js shows those.
import { useConstants } from "./constants.js";
import { Toolbar } from "./controls.js";
import { loadPack, searchNodes } from "./data.js";
import { element } from "./dom.js";
import { PHONE_WIDTH } from "./grid.js";
import { Key } from "./key.js";
import { whatIsHidden } from "./notes.js";
import { panelsOf, scopeOf, specRows } from "./panels.js";
import { savePicture } from "./picture.js";
import { loadPlotly } from "./plotly.js";
import { unzoomed } from "./sheet.js";
import { Stage } from "./stage.js";
import { Timeline } from "./timeline.js";
import { canOpen, contextOf, DEFAULT_VIEW, focusForLayer } from "./view.js";
import { tr, useWords } from "./words.js";

/** @import { Head, Pack } from "./data.js" */
/** @import { Plotly } from "./plotly.js" */
/** @import { Context, Given, Options, View } from "./view.js" */

/**
 * @typedef {object} Payload
 * @property {string} [plotly] its address, unless the page has it already
 * @property {string} [unloaded] what to say if the data, which holds the other words, does not come
 * @property {string | object} overview a pack or its address
 * @property {string} [subject] is the same for overviews of different parts of one attention, and
 *   before and after a cut
 * @property {string | object} [detail] the same, where the overview is only part of the graph
 * @property {string} [preview] the address of the focus alone, where the overview has it all
 * @property {Partial<View>} view
 * @property {Options} options
 *
 * @typedef {{cut: string[]} | {uniform: Head[]}} Touch an edge's two ids, or a layer and a head
 * @typedef {{query?: string, touched?: Touch}} Request text to look up, or a change to the model
 */

const DEFAULT_HEIGHT = 400;
// The parts of a view that say which edges a focus pack holds.
const FOCUS_PARTS = ["node", "hops", "direction"];
// For what is set by the first `update`, before anything reads it.
const NOT_YET = /** @type {never} */ (undefined);

export class Viewer {
  /**
   * @param {HTMLElement} parent
   * @param {(view: View, request?: Request) => void} [tell] reports a new view to a server, which
   *   answers with another payload
   */
  constructor(parent, tell) {
    this.tell = tell;
    this.view = { ...DEFAULT_VIEW };
    this.zooms = unzoomed();
    /** @type {string | null} a node's id */
    this.hovered = null;
    /** @type {Given | null} */
    this.given = null;
    /** @type {Context} */
    this.context = NOT_YET;
    /** @type {Plotly} */
    this.plotly = NOT_YET;
    /** @type {Record<string, {source: string | object, pack: Promise<Pack>}>} by role */
    this.loaded = {};
    /** @type {Partial<Payload>} which overview is on the stage */
    this.shown = {};
    /** How often each pack has changed, by which a figure knows that it must draw again. */
    this.version = { overview: 0, detail: 0 };
    /** Counts updates and changes, so that one which is overtaken while it loads is dropped. */
    this.turn = 0;
    /** Then only the main drawing is brought up to date, since the whole overview is on its way. */
    this.isPreviewing = false;

    this.toolbar = new Toolbar(this);
    this.stage = new Stage(this);
    this.note = element("p.note", { role: "status" }, "…");
    this.timeline = new Timeline(this);
    this.key = new Key(this);
    this.root = element("div.viewer", { viewer: this }, this.toolbar.root, this.stage.root);
    // It has the viewer's width and no height, so that drawing never resizes it.
    this.ruler = element("div.ruler");
    this.root.append(this.note, this.timeline.root, this.key.root, this.ruler);
    parent.append(this.root);
    this.listenToPage();
  }

  listenToPage() {
    const renderSoon = () => requestAnimationFrame(() => this.render());
    new ResizeObserver(renderSoon).observe(this.ruler);
    new ResizeObserver(renderSoon).observe(this.toolbar.root);
    addEventListener("resize", renderSoon);
    addEventListener("click", ({ target }) => {
      const format = /** @type {HTMLElement} */ (target).dataset?.gatvizPicture;
      if (format && this.root.isConnected && this.given?.options.exports) savePicture(this, format);
    });
  }

  /** @param {Payload} payload */
  async update(payload) {
    const { options } = payload;
    const turn = ++this.turn;
    this.root.classList.toggle("gv-large", Boolean(options.large));
    if (!this.given) this.root.style.minHeight = `${options.height ?? DEFAULT_HEIGHT}px`;
    try {
      const focusAlone = payload.detail ?? payload.preview;
      if (this.given && focusAlone && this.isAnotherPart(payload)) {
        // The new focus is shown beside the old overview, since making the new one takes long.
        const detail = await this.load("detail", focusAlone);
        if (turn !== this.turn) return;
        this.isPreviewing = !payload.detail;
        this.show({ overview: this.given.overview, detail, options }, payload);
        this.isPreviewing = false;
      }
      const [plotly, overview, detail] = await Promise.all([
        loadPlotly(payload.plotly),
        this.load("overview", payload.overview),
        payload.detail ? this.load("detail", payload.detail) : null,
      ]);
      if (turn !== this.turn) return;
      this.plotly = plotly;
      this.shown = { subject: payload.subject, overview: payload.overview };
      this.show({ overview, detail: detail ?? overview, options }, payload);
    } catch (error) {
      this.loaded = {};
      this.note.textContent = payload.unloaded ?? "";
      throw error;
    }
  }

  /** @param {Payload} payload */
  isAnotherPart({ subject, overview }) {
    return subject === this.shown.subject && overview !== this.shown.overview;
  }

  /**
   * @param {Given} given
   * @param {Payload} payload
   */
  show(given, payload) {
    this.receive(given);
    const { epoch } = this.view;
    this.view = { ...this.view, ...payload.view };
    if (this.timeline.isMoving) this.view.epoch = epoch; // which is ahead of the server's
    this.root.style.minHeight = "";
    this.render();
  }

  /**
   * @param {"overview" | "detail"} role
   * @param {string | object} source
   */
  load(role, source) {
    if (this.loaded[role]?.source !== source) {
      this.loaded[role] = { source, pack: loadPack(source) };
    }
    return this.loaded[role].pack;
  }

  /**
   * Take these packs, and forget what made sense only with the last ones.
   * @param {Given} given
   */
  receive(given) {
    const { overview, detail } = given;
    const before = this.given;
    if (overview !== before?.overview) {
      this.version.overview++;
      this.view.epoch = null;
      this.timeline.stop();
      if (overview.ids.join() !== before?.overview.ids.join()) this.zooms = unzoomed();
      if (overview.name !== before?.overview.name) this.stage.enlarged = null;
    }
    if (detail !== before?.detail) this.version.detail++;
    this.given = given;
    useConstants(overview.constants);
    useWords(overview.words);
  }

  /** Whether only the server knows about nodes other than the focus. */
  get isPartial() {
    return Boolean(this.tell) && this.given?.detail !== this.given?.overview;
  }

  get searchable() {
    return this.isPartial ? this.context.overview : this.context.detail;
  }

  /**
   * Draw a new view at once if its data is here, and tell the server.
   * @param {Partial<View>} changes
   */
  change(changes) {
    if (changes.layer !== undefined) {
      const node = focusForLayer(this.context, changes.layer);
      if (node !== null) changes = { node, ...changes };
    }
    const view = { ...this.view, ...changes };
    if (!this.tell && !canOpen(this.context.detail, view)) {
      this.note.textContent = tr(
        "The graph is too large for one page, which lacks the edges for that view of {name}.",
        { name: view.node },
      );
      return;
    }
    this.turn++;
    const needsServer = this.isPartial && FOCUS_PARTS.some((part) => part in changes);
    if (!needsServer) this.preview(changes);
    this.tell?.(view);
  }

  get canTouch() {
    return Boolean(this.tell && this.context.options.canTouch);
  }

  /** @param {Touch} touched */
  touch(touched) {
    if (this.canTouch) this.tell?.(this.view, { touched });
  }

  /**
   * Redraw without telling the server.
   * @param {Partial<View>} changes
   */
  preview(changes) {
    this.view = { ...this.view, ...changes };
    this.render();
  }

  /**
   * @param {string} text
   * @returns {boolean} whether it was taken
   */
  find(text) {
    if (this.isPartial) {
      this.tell?.(this.view, { query: text });
      return true;
    }
    const [hit] = searchNodes(this.searchable, text);
    if (hit === undefined) {
      this.note.textContent = tr("No node matches “{text}”.", { text });
      return false;
    }
    this.change({ node: this.searchable.ids[hit] });
    return true;
  }

  /**
   * The whole graph if it is shown, and otherwise the focus.
   * @param {number} factor
   */
  zoom(factor) {
    const figure = this.stage.figure;
    const hasWholeGraph = figure.sheet.cells.some((cell) => cell.scope === "graph");
    figure.zoom(hasWholeGraph ? "graph" : "node", factor);
  }

  resetZoom() {
    this.zooms = unzoomed();
    this.zoom(1);
  }

  /** @param {string | null} id */
  hover(id) {
    if (id === this.hovered) return;
    this.hovered = id;
    for (const figure of this.stage.figures) figure.drawRings();
  }

  render() {
    const width = this.root.clientWidth;
    if (!this.given || !width) return;
    const context = contextOf(this.given, this.view);
    this.context = context;
    this.view = context.view;

    // The stage comes last, and takes the room that the rest leaves.
    this.stage.placeToolbar();
    this.toolbar.draw();
    this.timeline.draw();
    const panels = samplePanels(context);
    if (!context.options.gallery) this.key.draw(panels, width);
    this.note.textContent = whatIsHidden(context, panels).join(" ");
    this.stage.draw(width, this.stageHeight());
    this.root.dataset.node = this.view.node;
    this.root.dataset.ready = "true";
  }

  /** What fills the window when it is scrolled to the top, if the page asks for that. */
  stageHeight() {
    const { height = DEFAULT_HEIGHT, leave = Infinity } = this.context.options;
    const scrolled = this.root.closest("[data-testid=stMain]")?.scrollTop ?? scrollY;
    const { top, bottom } = this.root.getBoundingClientRect();
    // On a phone all else that Explore has comes after the first screen.
    const isAlone = this.view.mode === "explore" && this.root.clientWidth < PHONE_WIDTH;
    const usedByOthers = scrolled + (isAlone ? top : bottom - this.stage.root.offsetHeight);
    return Math.max(height, Math.round(innerHeight - usedByOthers - leave));
  }
}

/**
 * Enough panels for the key and the notes: the differences, and one focus of each kind in a row.
 * A whole graph has nothing to add to them, and is too slow to measure twice.
 * @param {Context} context
 */
function samplePanels(context) {
  const specs = specRows(context).flatMap((row) =>
    row.filter((spec, at) => {
      if (spec.minus !== undefined) return true;
      return scopeOf(context, spec) === "node" && (at === 0 || spec.scope !== undefined);
    }),
  );
  return panelsOf(context, specs);
}
