// Which panels the view calls for, and where they go.
import { MAX_PANELS, shownHeads } from "./controls.js";
import { nodeFacts, panelTable, senderBars } from "./details.js";
import { element, range, refill, shorten } from "./dom.js";
import { Panel } from "./panel.js";

/** @import { Head } from "./data.js" */
/** @import { PanelSpec } from "./scene.js" */
/** @import { Viewer } from "./viewer.js" */

const MIN_PANEL = 130;

/** The number of columns that makes square panels largest. @param {number} count @param {number} width @param {number} height */
function bestColumns(count, width, height) {
  const size = (/** @type {number} */ columns) =>
    Math.min(width / columns, height / Math.ceil(count / columns) - 24);
  const options = range(count)
    .map((at) => at + 1)
    .filter((columns) => columns === 1 || width / columns >= Math.min(MIN_PANEL, height / 2.2));
  return options.reduce((best, columns) => (size(columns) > size(best) ? columns : best));
}

export class Stage {
  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
    /** @type {Panel[]} those on the page */
    this.panels = [];
    /** @type {Map<string, Panel>} */
    this.pool = new Map();
    /** @type {string | null} */
    this.enlarged = null;
    this.grid = element("div.grid");
    this.words = element("div.words");
    this.thumbnails = element("div.thumbnails");
    this.side = element("div.side", {}, this.words, this.thumbnails);
    this.table = element("div.scroll.table");
    this.root = element("div.stage", {}, this.grid, this.table, this.side);
  }

  /** @param {number} layer @param {Head} head @returns {PanelSpec} */
  headSpec(layer, head) {
    const { say, context } = this.viewer;
    if (typeof head !== "number")
      return { layer, head, title: say(head === "mean" ? "meanOfHeads" : "uniform") };
    const title = say("headN", head);
    const isPlain = context.frame === null && context.options.language !== "ja";
    return {
      layer,
      head,
      title,
      hint: isPlain ? `${title} ${context.overview.layers[layer].verdicts[head]}.` : undefined,
    };
  }

  /** @param {string} key @param {PanelSpec} spec @param {() => void} [onChoose] */
  panel(key, spec, onChoose) {
    const toggle = () => {
      this.enlarged = this.enlarged === key ? null : key;
      this.viewer.render();
    };
    const panel = this.pool.get(key) ?? new Panel(this.viewer, onChoose ?? toggle);
    this.pool.set(key, panel);
    panel.isThumbnail = Boolean(onChoose);
    panel.show(spec);
    panel.root.style.gridColumnStart = "";
    return panel;
  }

  /** @returns {PanelSpec[][]} rows, where the view fixes them; otherwise a single one */
  gridSpecs() {
    const { view, say, context } = this.viewer;
    const { layers } = context.overview;
    if (context.options.panels) return context.options.panels;
    const row = (/** @type {number} */ layer) => [
      ...shownHeads(view, layers[layer].heads).map((head) => this.headSpec(layer, head)),
      ...(view.uniform ? [this.headSpec(layer, "uniform")] : []),
    ];
    if (view.grid !== "layers") return [row(view.layer)];
    const titled = (/** @type {PanelSpec} */ spec) =>
      spec.head === "uniform" ? spec : { ...spec, title: say("layerHead", spec.layer, spec.head) };
    return layers.map((_, layer) => row(layer).map(titled));
  }

  /** @param {HTMLElement} container @param {Panel[]} panels */
  place(container, panels) {
    const isSame =
      container.children.length === panels.length &&
      panels.every((panel, at) => container.children[at] === panel.root);
    if (!isSame) container.replaceChildren(...panels.map((panel) => panel.root));
  }

  update() {
    const { view } = this.viewer;
    this.root.dataset.mode = view.mode;
    this.side.hidden = view.mode !== "explore";
    this.table.hidden = view.mode !== "grid" || !view.table;
    this.grid.hidden = !this.table.hidden;
    if (view.mode === "explore") this.updateExplore();
    else this.updateGrid();
  }

  /** @param {Panel[]} panels */
  unlessEnlarged(panels) {
    const chosen = panels.filter((panel) => panel === this.pool.get(this.enlarged ?? ""));
    return chosen.length ? chosen : panels;
  }

  updateExplore() {
    const { viewer } = this;
    const { view, say, context } = viewer;
    const spec = this.headSpec(view.layer, view.head);
    const around = say(
      view.direction === "received" ? "receivedBy" : "givenBy",
      shorten(context.detail.names[context.focus], 28),
    );
    const main = this.unlessEnlarged([
      this.panel("graph", {
        ...spec,
        scope: "graph",
        title: `${say("graph")} · ${spec.title}`,
        hint: undefined,
      }),
      this.panel("node", {
        ...spec,
        scope: "node",
        title: `${around} · ${spec.title}`,
        hint: undefined,
      }),
    ]);
    this.place(this.grid, main);
    this.grid.style.cssText = `--columns:${main.length}`;
    refill(this.words, ...nodeFacts(context), ...senderBars(viewer, spec));
    const { heads } = context.overview.layers[view.layer];
    const thumbnails = range(heads > 1 ? Math.min(heads, MAX_PANELS) : 0).map((head) => {
      const panel = this.panel(
        `thumbnail ${head}`,
        { ...this.headSpec(view.layer, head), scope: "node" },
        () => viewer.change({ head }),
      );
      panel.title.dataset.head = String(head);
      panel.title.ariaPressed = String(head === view.head);
      return panel;
    });
    this.place(this.thumbnails, thumbnails);
    this.thumbnails.hidden = heads === 1;
    this.thumbnails.style.setProperty("--columns", heads <= 4 ? heads : heads <= 8 ? 4 : 8);
    this.thumbnails.style.height = heads === 3 || heads === 4 ? "130px" : "";
    this.panels = [...main, ...thumbnails];
  }

  updateGrid() {
    const rows = this.gridSpecs();
    if (!this.table.hidden) refill(this.table, panelTable(this.viewer, rows.flat()));
    const all = rows.flatMap((row, at) =>
      row.map((spec, column) => this.panel(`grid ${at} ${column}`, spec)),
    );
    this.panels = this.unlessEnlarged(all);
    const widest = Math.max(...rows.map((row) => row.length));
    const keepsRows =
      rows.length > 1 && this.panels === all && this.root.clientWidth / widest >= MIN_PANEL * 0.8;
    const height = parseFloat(getComputedStyle(this.root).minHeight);
    const columns = keepsRows
      ? widest
      : bestColumns(this.panels.length, this.root.clientWidth, height);
    if (keepsRows)
      rows.forEach((_, at) =>
        this.pool.get(`grid ${at} 0`)?.root.style.setProperty("grid-column-start", "1"),
      );
    this.grid.style.cssText = `--columns:${columns};grid-auto-rows:minmax(${MIN_PANEL}px,1fr)`;
    this.place(this.grid, this.panels);
  }
}
