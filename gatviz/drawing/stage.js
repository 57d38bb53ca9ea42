// The middle of the viewer: its figures, and the details or the table that go with them.
import { SIZES } from "./constants.js";
import { focusDetails } from "./details.js";
import { element, refill } from "./dom.js";
import { Figure } from "./figure.js";
import { drawingAspect, exploreLayout, panelGrid, PHONE_WIDTH, thumbnailGrid } from "./grid.js";
import { exploredSpec, headSpec, specRows } from "./panels.js";
import { senderName, strongestFirst } from "./sentences.js";
import { nearPanels, numberTable } from "./tables.js";
import { range } from "./util.js";
import { isExploringSet, isLevelled } from "./view.js";
import { tr } from "./words.js";

/** @import { PanelSpec } from "./panels.js" */
/** @import { Context } from "./view.js" */
/** @import { Viewer } from "./viewer.js" */

const THUMBNAILS_GAP = 6; // pixels above them
const PART_GAP = 3; // and between the parts of the details
const INSET_DELAY_MS = 40;

export class Stage {
  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
    /** @type {string | null} the key of the grid's panel that stands alone */
    this.enlarged = null;
    this.figure = new Figure(viewer, (spec) => this.choose(spec));
    // Explore has the whole graph in a corner of the focus, or the other way round.
    this.inset = new Figure(viewer, ({ scope }) => viewer.change({ scope }), {
      areThumbnails: true,
    });
    this.inset.root.classList.add("gv-inset");
    this.insetTimer = 0;
    this.thumbnails = new Figure(viewer, (spec) => this.chooseHead(spec), { areThumbnails: true });
    this.thumbnails.root.classList.add("gv-thumbnails");

    this.restore = element("button.restore", { onclick: () => this.enlarge(null) });
    const overlays = [this.inset.root, viewer.toolbar.onDrawing, this.restore];
    this.grid = element("div.grid", {}, this.figure.root, ...overlays);
    this.table = element("div.scroll");
    this.words = element("div.words");
    this.side = element("div.side", {}, this.words, this.thumbnails.root);
    this.root = element("div.stage", {}, this.grid, this.table, this.side);
    addEventListener("keydown", ({ key }) => {
      if (key === "Escape" && this.enlarged) this.enlarge(null);
    });
  }

  /** All that are on the page. */
  get figures() {
    if (this.side.hidden) return [this.figure];
    return [this.figure, this.inset, this.thumbnails].filter((figure) => !figure.root.hidden);
  }

  /** @param {PanelSpec} spec */
  keyOf({ layer, head, minus, scope }) {
    return `${layer} ${head} ${minus} ${scope}`;
  }

  /** @param {PanelSpec} spec of the panel that was clicked */
  choose(spec) {
    if (spec.item !== undefined) this.viewer.change({ item: spec.item });
    else this.enlarge(this.enlarged ? null : this.keyOf(spec));
  }

  /** @param {PanelSpec} spec of the thumbnail that was clicked */
  chooseHead({ layer, head }) {
    const { viewer } = this;
    if (head === viewer.context.head) viewer.touch({ uniform: [layer, head] });
    else viewer.change({ head });
  }

  /** @param {string | null} key */
  enlarge(key) {
    this.enlarged = this.viewer.view.mode === "grid" ? key : null;
    this.viewer.render();
  }

  /** The app's Explore has the toolbar beside its drawing. Any other has more in it, and above. */
  placeToolbar() {
    const { toolbar, root, view, context } = this.viewer;
    const home = view.mode === "explore" && !context.options.standalone ? this.side : root;
    if (toolbar.root.parentElement !== home) home.prepend(toolbar.root);
    this.side.hidden = view.mode !== "explore";
  }

  /**
   * @param {number} width
   * @param {number} most the height that there is room for
   */
  draw(width, most) {
    const { context } = this.viewer;
    const { mode, table } = context.view;
    let rows = specRows(context);
    const enlarged = rows.flat().find((spec) => this.keyOf(spec) === this.enlarged);
    if (enlarged && mode === "grid") rows = [[enlarged]];
    else this.enlarged = null;
    this.restore.hidden = !this.enlarged;
    this.restore.textContent = tr("✕ Show all panels (Esc)");

    const showsTable = mode === "grid" && table;
    this.root.dataset.mode = mode;
    this.table.hidden = !showsTable;
    this.grid.hidden = showsTable;
    this.inset.root.hidden = mode === "grid" || isExploringSet(context);
    if (mode === "explore") {
      this.drawExplore(rows[0], width, most);
      return;
    }
    this.root.classList.remove("gv-phone");
    const room = { width, most, isPhone: innerWidth < PHONE_WIDTH };
    this.figure.draw(panelGrid(rows, room, drawingAspect(context)));
    if (context.options.gallery) this.figure.markChosen(context.options.gallery.chosen);
    this.table.style.maxHeight = `${most}px`;
    if (showsTable) refill(this.table, numberTable(this.viewer, rows.flat()));
  }

  /**
   * @param {PanelSpec[]} specs
   * @param {number} stageWidth
   * @param {number} most
   */
  drawExplore(specs, stageWidth, most) {
    const layout = exploreLayout(stageWidth, most, drawingAspect(this.viewer.context));
    const { width, height, inset, sideWidth, isPhone } = layout;
    this.figure.draw({ specs, columns: 1, width, height });
    this.root.classList.toggle("gv-phone", isPhone);
    this.side.style.width = `${sideWidth}px`;
    this.side.style.height = isPhone ? "" : `${height}px`;
    refill(this.words, ...focusDetails(this.viewer));
    if (this.viewer.isPreviewing) return;
    this.drawThumbnails(sideWidth, height, isPhone);
    // A large graph is slow to paint, and the main drawing should not wait for it.
    clearTimeout(this.insetTimer);
    if (this.inset.root.hidden) return;
    if (this.inset.drawnFor === null) this.drawInset(inset);
    else this.insetTimer = setTimeout(() => this.drawInset(inset), INSET_DELAY_MS);
  }

  /** @param {number} size */
  drawInset(size) {
    const { context } = this.viewer;
    const scope = context.view.scope === "node" ? "graph" : "node";
    const { leftOut } = context.overview.layers[context.view.layer];
    const ofGraph = leftOut ? tr("Part of the graph") : tr("Whole graph");
    const title = scope === "graph" ? ofGraph : context.detail.names[context.focus];
    const spec = { ...exploredSpec(context, scope), title, hint: tr("Enlarge") };
    this.inset.draw({ specs: [spec], columns: 1, width: size, height: size });
  }

  /**
   * Every head, to choose one from.
   * @param {number} width
   * @param {number} sideHeight
   * @param {boolean} isPhone
   */
  drawThumbnails(width, sideHeight, isPhone) {
    const { thumbnails, viewer } = this;
    const { context } = viewer;
    const heads = range(Math.min(context.overview.layers[context.view.layer].heads, SIZES.panels));
    thumbnails.root.hidden = heads.length === 1 && !viewer.canTouch;
    if (thumbnails.root.hidden) return;
    const specs = heads.map((head) => this.thumbnailSpec(head));
    const wanted = [...this.words.children].reduce((sum, part) => sum + fullHeight(part), 0);
    const spare = sideHeight - this.words.offsetTop - wanted - THUMBNAILS_GAP;
    thumbnails.draw(thumbnailGrid(specs, width, sideHeight, isPhone ? sideHeight : spare));
    thumbnails.markChosen(context.head);
  }

  /**
   * @param {number} head
   * @returns {PanelSpec}
   */
  thumbnailSpec(head) {
    const { context, canTouch } = this.viewer;
    const spec = headSpec(context, context.view.layer, head);
    let hint = spec.hint ?? spec.title;
    if (canTouch && head === context.head) {
      hint = isLevelled(context, head) ? tr("Click to restore it") : tr("Click to make it uniform");
    }
    const scope = context.overview.isSet ? context.view.scope : "node";
    let { title } = spec;
    if (isLevelled(context, head)) title = tr("Uniform");
    else if (context.overview.isText) title += `: ${loudestName(context, spec)}`;
    return { ...spec, scope, hint, title };
  }
}

/**
 * The word that the focus hears most of in this head, or that hears most of it.
 * @param {Context} context
 * @param {PanelSpec} spec
 */
function loudestName(context, spec) {
  const [panel] = nearPanels(context, [spec]);
  const [top] = strongestFirst(panel);
  return senderName(panel.scene, top === undefined ? 0 : panel.scene.farRow(top));
}

/**
 * With any part that is scrolled out of sight.
 * @param {HTMLElement} part
 */
function fullHeight(part) {
  const table = part.querySelector("table");
  return (table ?? part).offsetHeight + PART_GAP;
}
