// The middle of the viewer: its figures, and the details or the table that go with them.
import { SIZES } from "./constants.js";
import { focusDetails } from "./details.js";
import { element, refill } from "./dom.js";
import { Figure } from "./figure.js";
import { drawingAspect, exploreLayout, panelGrid, PHONE_WIDTH, thumbnailGrid } from "./grid.js";
import { headSpec, specRows } from "./panels.js";
import { numberTable } from "./tables.js";
import { range } from "./util.js";
import { isExploringSet } from "./view.js";
import { tr } from "./words.js";

/** @import { PanelSpec } from "./panels.js" */
/** @import { Viewer } from "./viewer.js" */

export class Stage {
  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
    /** @type {string | null} the key of the panel that stands alone */
    this.enlarged = null;
    // Explore has a figure for each of its panels, so that a click redraws only the focus's.
    this.pair = range(2).map(() => new Figure(viewer, (spec) => this.choose(spec)));
    /** @type {Figure[]} those of the pair that are on the page */
    this.main = [];
    this.thumbnails = new Figure(viewer, ({ head }) => viewer.change({ head }), {
      areThumbnails: true,
    });
    this.thumbnails.root.classList.add("gv-thumbnails");

    this.restore = element("button.restore", { onclick: () => this.enlarge(null) });
    this.grid = element("div.grid", {}, ...this.pair.map((figure) => figure.root), this.restore);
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
    const hasThumbnails = !this.side.hidden && !this.thumbnails.root.hidden;
    return hasThumbnails ? [...this.main, this.thumbnails] : this.main;
  }

  /** Whether it shows one head's whole graph and focus. */
  get showsPair() {
    const { context } = this.viewer;
    return context.view.mode === "explore" && !isExploringSet(context);
  }

  /**
   * One of the pair stays enlarged when the head or the layer changes.
   * @param {PanelSpec} spec
   */
  keyOf({ layer, head, minus, scope }) {
    return this.showsPair ? `${scope}` : `${layer} ${head} ${minus} ${scope}`;
  }

  /** @param {PanelSpec} spec of the panel that was clicked */
  choose(spec) {
    const { viewer } = this;
    const isAnotherHead = isExploringSet(viewer.context) && spec.head !== viewer.context.head;
    if (spec.item !== undefined) viewer.change({ item: spec.item });
    else if (isAnotherHead) viewer.change({ head: spec.head });
    else this.enlarge(this.enlarged ? null : this.keyOf(spec));
  }

  /** @param {string | null} key */
  enlarge(key) {
    this.enlarged = key;
    this.viewer.render();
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
    if (enlarged) rows = [[enlarged]];
    else this.enlarged = null;
    this.restore.hidden = !enlarged;
    this.restore.textContent = tr("✕ Show all panels (Esc)");

    const showsTable = mode === "grid" && table;
    this.root.dataset.mode = mode;
    this.side.hidden = mode !== "explore";
    this.table.hidden = !showsTable;
    this.grid.hidden = showsTable;
    this.main = this.pair.slice(0, this.showsPair ? rows[0].length : 1);
    this.pair[1].root.hidden = this.main.length === 1;
    if (mode === "explore") {
      this.drawExplore(rows[0], width, most);
      return;
    }
    this.root.classList.remove("gv-phone");
    this.drawGrid(rows, width, most);
    this.table.style.maxHeight = `${most}px`;
    if (showsTable) refill(this.table, numberTable(this.viewer, rows.flat()));
  }

  /**
   * @param {PanelSpec[][]} rows
   * @param {number} width
   * @param {number} most
   */
  drawGrid(rows, width, most) {
    const { context } = this.viewer;
    const [figure] = this.main;
    const room = { width, most, isPhone: innerWidth < PHONE_WIDTH };
    figure.draw(panelGrid(rows, room, drawingAspect(context)));
    if (isExploringSet(context)) figure.markChosen(context.head);
    else if (context.options.gallery) figure.markChosen(context.options.gallery.chosen);
  }

  /**
   * @param {PanelSpec[]} specs
   * @param {number} stageWidth
   * @param {number} most
   */
  drawExplore(specs, stageWidth, most) {
    const layout = exploreLayout(specs.length, stageWidth, most);
    const { width, height, sideWidth, isStacked, isPhone } = layout;
    if (this.showsPair) {
      const each = {
        columns: 1,
        width: Math.floor(isStacked ? width : width / specs.length),
        height: Math.floor(isStacked ? height / specs.length : height),
      };
      this.main.forEach((figure, at) => figure.draw({ specs: [specs[at]], ...each }));
    } else {
      this.drawGrid([specs], width, height);
    }
    this.root.classList.toggle("gv-phone", isPhone);
    this.grid.style.flexDirection = isStacked ? "column" : "";
    this.side.style.width = `${sideWidth}px`;
    this.side.style.height = isPhone ? "" : `${height}px`;
    refill(this.words, ...focusDetails(this.viewer));
    this.drawThumbnails(sideWidth, height);
  }

  /**
   * The focus in every head, to choose one from.
   * @param {number} width
   * @param {number} sideHeight
   */
  drawThumbnails(width, sideHeight) {
    const { thumbnails } = this;
    const { context } = this.viewer;
    const { layer } = context.view;
    const heads = range(Math.min(context.overview.layers[layer].heads, SIZES.panels));
    thumbnails.root.hidden = heads.length === 1 || !this.showsPair;
    if (thumbnails.root.hidden) return;
    /** @type {PanelSpec[]} */
    const specs = heads.map((head) => ({ ...headSpec(context, layer, head), scope: "node" }));
    thumbnails.draw(thumbnailGrid(specs, width, sideHeight));
    thumbnails.markChosen(context.head);
  }
}
