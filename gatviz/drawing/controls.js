// The toolbar.
import { searchNodes } from "./data.js";
import { element, range, refill, shorten } from "./dom.js";
import { savePicture } from "./picture.js";
import { focusTitle, tr } from "./words.js";

/** @import { Viewer } from "./viewer.js" */

const MAX_SUGGESTIONS = 40;
const MAX_BUTTONS = 9;

/** The words on a control or one of its choices. @param {string} key */
function labelOf(key) {
  /** @type {Record<string, string>} */
  const labels = {
    mean: tr("Mean"),
    all_layers: tr("All"),
    explore: tr("Explore"),
    grid: tr("Compare"),
    node: tr("Node"),
    graph: tr("Whole graph"),
    received: tr("Listens to"),
    given: tr("Heard by"),
    class: tr("target"),
    prediction: tr("prediction"),
    error: tr("error"),
    split: tr("split"),
    type: tr("type"),
    table: tr("Table"),
    uniform: tr("Uniform"),
    zoom_in: tr("Zoom in"),
    zoom_out: tr("Zoom out"),
    zoom_reset: tr("Reset zoom"),
    heads: tr("Heads"),
    export: tr("Export"),
    options: tr("Display"),
  };
  return labels[key];
}

/** @param {string} text @param {() => void} onclick */
const button = (text, onclick, more = {}) =>
  element("button", { onclick, "data-key": text, ...more }, text);

/** @param {HTMLElement[]} buttons */
const buttonGroup = (buttons, label = "", title = "") =>
  element(
    "div.group",
    { role: "group", title },
    label && element("span.quiet", {}, label),
    element("div.buttons", {}, ...buttons),
  );

export class Toolbar {
  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
    this.choices = element("div.choices");
    this.tools = element("div.choices");
    this.suggestions = element("datalist", { id: `gv-${Math.random().toString(36).slice(2)}` });
    this.search = element("input.search", { type: "search", oninput: this.typed.bind(this) });
    this.search.addEventListener("keydown", (/** @type {KeyboardEvent} */ event) => {
      // Safari ends a kana conversion with an Enter that only its key code tells apart.
      if (event.key === "Enter" && !event.isComposing && event.keyCode !== 229) this.find();
    });
    this.search.setAttribute("list", this.suggestions.id);
    this.menus = range(3).map(() =>
      element("details.display", {}, element("summary"), element("div.menu")),
    );
    const left = [this.choices, this.search, this.suggestions, element("span.spacer")];
    this.root = element("div.toolbar", {}, ...left, this.tools, ...this.menus);
    const close = (/** @type {any} */ { key, target }) => {
      for (const menu of this.menus) menu.open &&= key ? key !== "Escape" : menu.contains(target);
    };
    for (const event of ["pointerdown", "keydown"]) addEventListener(event, close);
  }

  /** @param {InputEvent} event */
  typed({ inputType }) {
    // Picking a suggestion replaces the text without typing it.
    if (inputType === undefined || inputType === "insertReplacementText") return this.find();
    const pack = this.viewer.searchable;
    const hits = searchNodes(pack, this.search.value).slice(0, MAX_SUGGESTIONS);
    refill(this.suggestions, ...hits.map((node) => element("option", { value: pack.names[node] })));
  }

  find() {
    if (this.search.value.trim() && this.viewer.find(this.search.value)) this.search.value = "";
  }

  /** Buttons, or a list if there are many. @param {string} key @param {any[]} values */
  choice(key, values, label = "", help = "") {
    const { view, context } = this.viewer;
    const isAll = view.mode === "grid" && view.grid === "layers";
    /** @type {Record<string, any>} */
    const now = { ...view, head: context.head, layer: isAll ? "all_layers" : view.layer };
    const textOf = (/** @type {any} */ value) =>
      key === "layer" && context.overview.layers[value]?.isReadout
        ? tr("Read-out")
        : key === "hops"
          ? tr("{count:hop|hops}", { count: value })
          : value.length
            ? labelOf(value)
            : String(value);
    const pick = (/** @type {any} */ value) =>
      this.viewer.change(
        value === "all_layers"
          ? { grid: "layers" }
          : { [key]: value, ...(key === "layer" && { grid: "heads" }) },
      );
    const state = (/** @type {any} */ value) => ({
      "aria-pressed": now[key] === value,
      "data-key": `${key} ${value}`,
    });
    // Captured layers and relations have names, which need a list.
    const titles = key === "layer" ? context.overview.layers.map((layer) => layer.title) : [];
    const isNamed = titles.some((title) => title.endsWith(")"));
    if (values.length <= MAX_BUTTONS && !isNamed)
      return buttonGroup(
        values.map((value) => button(textOf(value), () => pick(value), state(value))),
        label,
        help,
      );
    const options = values.map((value) =>
      element("option", { selected: now[key] === value }, titles[value] ?? textOf(value)),
    );
    const select = element("select", { "data-key": key, ariaLabel: label }, ...options);
    select.onchange = () => pick(values[select.selectedIndex]);
    return element("label.group", {}, !isNamed && element("span.quiet", {}, label), select);
  }

  /** @param {string} label @param {boolean} checked @param {Record<string, any>} changes */
  checkbox(label, checked, changes) {
    const onchange = () => this.viewer.change(changes);
    const box = element("input", { type: "checkbox", checked, onchange, "data-key": label });
    return element("label.group", {}, box, label);
  }

  /** Ticks, since a head's button means "look at this one". */
  headTicks() {
    const { view, context } = this.viewer;
    const counts = context.overview.layers.map((layer) => layer.heads);
    const layer = view.grid === "layers" ? counts.indexOf(Math.max(...counts)) : view.layer;
    const [all, shown] = [range(counts[layer]), this.viewer.shownHeads(layer)];
    const ticks = all.map((head) => {
      const heads = all.filter((each) => shown.includes(each) !== (each === head));
      return this.checkbox(tr("Head {head}", { head }), shown.includes(head), { heads });
    });
    return [element("div.ticks", {}, ...ticks)];
  }

  displayOptions() {
    const { view, context } = this.viewer;
    const shown = element("output", {}, view.min.toFixed(2));
    const stops = { type: "range", min: 0, max: 0.5, step: 0.01, value: view.min };
    const slider = element("input", { ...stops, "data-key": "min" });
    slider.oninput = () => (shown.value = Number(slider.value).toFixed(2));
    slider.onchange = () => this.viewer.change({ min: Number(slider.value) });
    return [
      this.choice("colour", Object.keys(context.overview.looks), tr("Colour nodes by")),
      element("label.group", {}, tr("Hide edges with α below"), slider, shown),
      this.checkbox(tr("Magnify small differences ×10"), view.magnify, { magnify: !view.magnify }),
    ];
  }

  draw() {
    const { viewer } = this;
    const { view, context } = viewer;
    const { options, detail, focus } = context;
    const { layers } = context.overview;
    const has = (/** @type {string} */ control) => options.controls?.includes(control) ?? true;
    const toggle = (/** @type {"table" | "uniform"} */ key) =>
      buttonGroup([
        button(labelOf(key), () => viewer.change({ [key]: !view[key] }), { ariaPressed: view[key] }),
      ]);
    const isGrid = view.mode === "grid";
    const name = shorten(detail.names[focus], 20, 3);
    const caption = has("direction") ? name : focusTitle(view.direction, name);
    const layerChoices = [...range(layers.length), ...(isGrid ? ["all_layers"] : [])];
    const heads = [
      ...range(layers[view.layer].heads),
      ...(layers[view.layer].heads > 1 ? ["mean"] : []),
    ];
    refill(
      this.choices,
      options.standalone && this.choice("mode", ["explore", "grid"]),
      has("layer") &&
        layers.length > 1 &&
        this.choice("layer", layerChoices, tr("Layer"), layers[view.layer].name),
      has("head") && (isGrid ? toggle("uniform") : this.choice("head", heads, tr("Head"))),
      has("scope") && isGrid && this.choice("scope", ["node", "graph"]),
      has("hops") &&
        !viewer.stage.isExploringSet &&
        this.choice("hops", [1, 2], "", tr("Show the node's neighbours, or their neighbours too")),
      isGrid &&
        view.scope === "node" &&
        !layers[view.layer].isReadout &&
        !options.panels?.[0][0].scope &&
        element("strong.caption", {}, caption),
      has("direction") &&
        this.choice("direction", ["received", "given"], "", tr("Whom this node listens to, or who listens to it")),
    );
    const zoom = Object.entries({ zoom_in: 1.6, zoom_out: 1 / 1.6, zoom_reset: 0 }).map(
      ([key, factor], at) =>
        button(["+", "−", "1:1"][at], () => viewer.zoom(factor), {
          title: labelOf(key),
          ariaLabel: labelOf(key),
        }),
    );
    refill(
      this.tools,
      isGrid && !options.bare && toggle("table"),
      has("zoom") && buttonGroup(zoom),
    );
    this.search.hidden = !has("search");
    this.search.placeholder = this.search.ariaLabel = tr("Find a node");
    const pictures = ["SVG", "PNG", "PDF"].map((format) =>
      button(format, () => savePicture(viewer, format.toLowerCase())),
    );
    const contents = {
      heads: has("head") && isGrid && this.headTicks(),
      export: options.standalone && [buttonGroup(pictures)],
      options: has("display") && this.displayOptions(),
    };
    Object.entries(contents).forEach(([key, items], at) => {
      this.menus[at].hidden = !items;
      this.menus[at].firstChild.textContent = labelOf(key);
      refill(this.menus[at].lastChild, ...(items || []));
    });
  }
}
