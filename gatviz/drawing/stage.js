// Which panels the view calls for, and where they go.
import { nodeFacts, panelTable, readoutBars, senderBars } from "./details.js";
import { clamp, element, range, refill, shorten } from "./dom.js";
import { Figure } from "./figure.js";
import { TITLE_HEIGHT } from "./sheet.js";
import { focusTitle, tr } from "./words.js";

/** @import { Head } from "./data.js" */
/** @import { PanelSpec } from "./scene.js" */
/** @import { Viewer } from "./viewer.js" */

const MIN_PANEL = 140;
const PHONE = 720;
const GAP = 6;

/** The number of columns that makes square panels largest. @param {number} count @param {number} width @param {number} height */
function bestColumns(count, width, height, aspect = 1) {
  const size = (/** @type {number} */ columns) => {
    const down = Math.max(MIN_PANEL, height / Math.ceil(count / columns)) - TITLE_HEIGHT;
    // Spare width is some use, since it holds the names.
    return Math.min(width / columns / aspect, down) + Math.min(width / columns, 2 * down) / 4;
  };
  const fitting = range(Math.min(count, Math.floor(width / MIN_PANEL))).map((at) => at + 1);
  const fits = (/** @type {number} */ columns) => Math.ceil(count / columns) * MIN_PANEL <= height;
  return fitting.reduce((best, each) => (!fits(best) || size(each) > size(best) ? each : best), 1);
}

export class Stage {
  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
    /** @type {string | null} */
    this.enlarged = null;
    const enlarge = (/** @type {PanelSpec} */ spec) => {
      if (spec.item !== undefined) viewer.change({ item: spec.item });
      else if (this.isExploringSet && spec.head !== viewer.context.head)
        viewer.change({ head: spec.head });
      else this.enlarge(this.enlarged ? null : this.keyOf(spec));
    };
    this.pair = [new Figure(viewer, enlarge), new Figure(viewer, enlarge)];
    this.thumbnails = new Figure(viewer, ({ head }) => viewer.change({ head }), true);
    this.thumbnails.root.classList.add("gv-thumbnails");
    /** @type {Figure[]} those on the page, without the thumbnails */
    this.main = [];
    this.restore = element("button.restore", { onclick: () => this.enlarge(null) });
    this.grid = element("div.grid", {}, ...this.pair.map((figure) => figure.root), this.restore);
    this.words = element("div.words");
    this.side = element("div.side", {}, this.words, this.thumbnails.root);
    this.table = element("div.scroll");
    this.root = element("div.stage", {}, this.grid, this.table, this.side);
    addEventListener(
      "keydown",
      ({ key }) => key === "Escape" && this.enlarged && this.enlarge(null),
    );
  }

  /** One graph of a set is small, so all its heads stand side by side. */
  get isExploringSet() {
    return this.viewer.view.mode === "explore" && this.viewer.context.overview.isSet;
  }

  get figures() {
    return [
      ...this.main,
      ...(this.side.hidden || this.thumbnails.root.hidden ? [] : [this.thumbnails]),
    ];
  }

  /** @param {PanelSpec} spec */
  keyOf(spec) {
    return this.viewer.view.mode === "explore" && !this.isExploringSet
      ? `${spec.scope}`
      : `${spec.layer} ${spec.head} ${spec.minus} ${spec.scope}`;
  }

  /** @param {string | null} key */
  enlarge(key) {
    this.enlarged = key;
    this.viewer.render();
  }

  /** @param {number} layer @param {Head} head @returns {PanelSpec} */
  headSpec(layer, head) {
    const { context } = this.viewer;
    if (typeof head !== "number")
      return { layer, head, title: (head === "mean" ? tr("Mean of heads") : tr("Uniform")) };
    const title = tr("Head {head}", { head });
    const { verdicts } = context.overview.layers[layer];
    const verdict = context.view.epoch === null && verdicts?.[head];
    return { layer, head, title, hint: verdict ? tr("{title} {verdict}.", { title, verdict }) : undefined };
  }

  /** @returns {PanelSpec[][]} rows, where the view fixes them; otherwise a single one */
  rows() {
    const { view, context } = this.viewer;
    if (this.isExploringSet) {
      const all = this.viewer.shownHeads(view.layer);
      const heads = all.includes(/** @type {number} */ (context.head)) ? all : [context.head];
      return [heads.map((head) => ({ ...this.headSpec(view.layer, head), scope: "graph" }))];
    }
    if (view.mode === "explore") {
      const spec = { ...this.headSpec(view.layer, context.head), hint: undefined };
      const around = focusTitle(view.direction, shorten(context.detail.names[context.focus], 28));
      const titles = { graph: tr("Whole graph"), node: around };
      return [
        Object.entries(titles).map(([scope, title]) => ({
          ...spec,
          scope,
          title: `${spec.title}: ${title}`,
        })),
      ];
    }
    if (context.options.panels) return context.options.panels;
    const row = (/** @type {number} */ layer) => [
      ...this.viewer.shownHeads(layer).map((head) => this.headSpec(layer, head)),
      ...(view.uniform ? [this.headSpec(layer, "uniform")] : []),
    ];
    if (view.grid !== "layers") return [row(view.layer)];
    const titled = (/** @type {PanelSpec} */ spec) =>
      spec.head === "uniform"
        ? spec
        : { ...spec, title: `${this.viewer.layerTitle(spec.layer)}, ${spec.title.toLowerCase()}` };
    return context.overview.layers.map((_, layer) => row(layer).map(titled));
  }

  /** @param {number} width @param {number} height the most that there is room for */
  draw(width, height) {
    const { view } = this.viewer;
    const all = this.rows();
    const enlarged = all.flat().find((spec) => this.keyOf(spec) === this.enlarged);
    if (!enlarged) this.enlarged = null;
    const rows = enlarged ? [[enlarged]] : all;
    this.root.dataset.mode = view.mode;
    this.side.hidden = view.mode !== "explore";
    this.table.hidden = view.mode !== "grid" || !view.table;
    this.grid.hidden = !this.table.hidden;
    Object.assign(this.restore, { hidden: !enlarged, textContent: tr("✕ Show all panels (Esc)") });
    this.main = this.pair.slice(
      0,
      view.mode === "explore" && !this.isExploringSet ? rows[0].length : 1,
    );
    this.pair[1].root.hidden = this.main.length === 1;
    if (view.mode === "explore") this.drawExplore(rows[0], width, height);
    else this.drawGrid(rows, width, height);
  }

  /** @param {PanelSpec[]} specs @param {number} width @param {number} most */
  drawExplore(specs, width, most) {
    const { viewer, thumbnails } = this;
    const { view, context } = viewer;
    const isPhone = width < PHONE;
    const aside = isPhone ? width : Math.floor(width * 0.33);
    const across = isPhone ? width : width - aside - 2 * GAP;
    const isStacked = isPhone || most > across;
    const height = isPhone ? 340 * specs.length : Math.min(most, across * (isStacked ? 1.6 : 0.75));
    if (this.isExploringSet) this.drawGrid([specs], across, height);
    else
      this.main.forEach((figure, at) => {
        Object.assign(figure, { specs: [specs[at]], columns: 1 });
        const [columns, rows] = isStacked ? [1, specs.length] : [specs.length, 1];
        figure.draw(Math.floor(across / columns), Math.floor(height / rows));
      });
    this.root.classList.toggle("gv-phone", isPhone);
    this.grid.style.flexDirection = isStacked ? "column" : "";
    this.side.style.cssText = `width:${aside}px;${isPhone ? "" : `height:${height}px`}`;
    refill(
      this.words,
      ...(this.isExploringSet ? readoutBars(viewer) : nodeFacts(context)),
      ...senderBars(viewer, this.headSpec(view.layer, context.head)),
    );
    const heads = Math.min(
      context.overview.layers[view.layer].heads,
      context.overview.style.sizes.panels,
    );
    thumbnails.root.hidden = heads === 1 || this.isExploringSet;
    if (this.isExploringSet) this.main[0].markChosen(context.head);
    if (thumbnails.root.hidden) return;
    thumbnails.specs = range(heads).map((head) => ({
      ...this.headSpec(view.layer, head),
      scope: "node",
    }));
    thumbnails.columns =
      height > 700 ? Math.ceil(Math.sqrt(heads)) : heads <= 8 ? Math.min(heads, 4) : 8;
    const square =
      Math.ceil(heads / thumbnails.columns) * (aside / thumbnails.columns + TITLE_HEIGHT);
    thumbnails.draw(aside, Math.floor(Math.min(square, height * (heads > 4 ? 0.44 : 0.36))));
    thumbnails.markChosen(context.head);
  }

  /** @param {PanelSpec[][]} rows @param {number} width @param {number} most */
  drawGrid(rows, width, most) {
    const [figure] = this.main;
    const isPhone = innerWidth < PHONE;
    const widest = Math.max(...rows.map((row) => row.length));
    const keepsRows = rows.length > 1 && widest > 1 && width / widest >= MIN_PANEL * 0.8;
    this.root.classList.remove("gv-phone");
    figure.specs = keepsRows
      ? rows.flatMap((row) => range(widest).map((at) => row[at] ?? null))
      : rows.flat();
    const [count, { overview, options, view }] = [figure.specs.length, this.viewer.context];
    const spans = [0, 1]
      .map((axis) => overview.positions.map((at) => at[axis]))
      .map((all) => Math.max(...all) - Math.min(...all) + 1.5);
    const isMolecule = overview.strokes && (view.scope === "graph" || this.isExploringSet);
    const aspect = isMolecule ? spans[0] / spans[1] : 1;
    figure.columns = keepsRows
      ? widest
      : isPhone
        ? Math.min(count, count > 2 ? 2 : 1)
        : bestColumns(count, width, most, aspect);
    const [down, square] = [
      Math.ceil(count / figure.columns),
      width / figure.columns + TITLE_HEIGHT,
    ];
    const each = isPhone
      ? Math.min(square, 320)
      : clamp(most / down, MIN_PANEL, Math.max(square, MIN_PANEL));
    figure.draw(width, Math.floor(down * each));
    if (options.gallery) figure.markChosen(options.gallery.chosen);
    this.table.style.maxHeight = `${most}px`;
    if (!this.table.hidden) refill(this.table, panelTable(this.viewer, rows.flat()));
  }
}
