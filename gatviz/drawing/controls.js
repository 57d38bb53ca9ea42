// The toolbar.
import { SIZES } from "./constants.js";
import { searchNodes } from "./data.js";
import { element, refill } from "./dom.js";
import { savePicture } from "./picture.js";
import { range, shorten } from "./util.js";
import { isExploringSet, shownHeads } from "./view.js";
import { button, buttonGroup, checkbox, chooser, dropDown, MAX_BUTTONS, Menu } from "./widgets.js";
import { focusTitle, tr } from "./words.js";

/** @import { Head } from "./data.js" */
/** @import { View } from "./view.js" */
/** @import { Viewer } from "./viewer.js" */

const MAX_SUGGESTIONS = 40;
const TOOLBAR_NAME_LENGTH = 20;
const BUTTON_ZOOM = 1.6;
const MIN_ALPHA_STOPS = { min: 0, max: 0.5, step: 0.01 };
const ALL_LAYERS = "all_layers";
// Safari ends a kana conversion with an Enter that only this key code tells apart.
const COMPOSING_KEY_CODE = 229;

/** The box that finds a node by its name or id. */
class NodeSearch {
  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
    // A page may have several viewers.
    this.suggestions = element("datalist", { id: `gv-${Math.random().toString(36).slice(2)}` });
    /** @type {HTMLInputElement} */
    this.input = element("input.search", { type: "search" });
    this.input.setAttribute("list", this.suggestions.id);
    this.input.oninput = (event) => this.typed(/** @type {InputEvent} */ (event));
    this.input.onkeydown = ({ key, isComposing, keyCode }) => {
      if (key === "Enter" && !isComposing && keyCode !== COMPOSING_KEY_CODE) this.find();
    };
  }

  /** @param {InputEvent} event */
  typed({ inputType }) {
    // Picking a suggestion replaces the text without typing it.
    if (inputType === undefined || inputType === "insertReplacementText") {
      this.find();
      return;
    }
    const pack = this.viewer.searchable;
    const hits = searchNodes(pack, this.input.value).slice(0, MAX_SUGGESTIONS);
    refill(this.suggestions, ...hits.map((node) => element("option", { value: pack.names[node] })));
  }

  find() {
    if (!this.input.value.trim()) return;
    const wasTaken = this.viewer.find(this.input.value);
    if (wasTaken) this.input.value = "";
  }
}

export class Toolbar {
  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
    this.choices = element("div.choices");
    this.search = new NodeSearch(viewer);
    this.tools = element("div.choices");
    this.headsMenu = new Menu();
    this.exportMenu = new Menu();
    this.displayMenu = new Menu();
    const left = [this.choices, this.search.input, this.search.suggestions];
    const right = [this.tools, this.headsMenu.root, this.exportMenu.root, this.displayMenu.root];
    /** Explore has the choices about the focus in a corner of its drawing. */
    this.onDrawing = element("div.toolbar.corner");
    /** @type {string | null} */
    this.drawnFor = null;
    this.root = element("div.toolbar", {}, ...left, element("span.spacer"), ...right);
  }

  /**
   * Whether the page asks for this control.
   * @param {string} control
   */
  offers(control) {
    return this.viewer.context.options.controls?.includes(control) ?? true;
  }

  draw() {
    const { context, version } = this.viewer;
    const { view, options, overview } = context;
    // A button that is replaced between a press and its release loses the click.
    const fingerprint = JSON.stringify([{ ...view, epoch: null }, options, version]);
    if (fingerprint === this.drawnFor) return;
    this.drawnFor = fingerprint;

    const isGrid = view.mode === "grid";
    const isOfFocus = !isGrid && !isExploringSet(context);
    refill(this.choices, ...this.viewChoices(), ...(isGrid ? this.focusChoices() : []));
    refill(this.onDrawing, ...(isOfFocus ? this.focusChoices() : []));

    const { input } = this.search;
    input.hidden = !this.offers("search") || isExploringSet(context);
    input.placeholder = tr("Find a node");
    input.ariaLabel = input.placeholder;

    const tools = [];
    if (isGrid && !options.bare) tools.push(this.toggle("table", tr("Table")));
    if (isGrid && this.offers("zoom")) tools.push(this.zoomButtons());
    refill(this.tools, ...tools);
    this.headsMenu.fill(tr("Heads"), isGrid && this.offers("head") ? [this.headTicks()] : []);
    this.exportMenu.fill(tr("Export"), options.standalone ? [this.pictureButtons()] : []);
    const display = isGrid ? [] : this.exploreOptions();
    if (overview.isText) display.push(this.layoutChoice());
    display.push(...this.displayOptions());
    this.displayMenu.fill(tr("Display"), this.offers("display") ? display : []);
  }

  /** What a grid has in its toolbar, and Explore has no room for. */
  exploreOptions() {
    const { context } = this.viewer;
    const ofSet = isExploringSet(context) ? [this.scopeChoice(), ...this.focusChoices()] : [];
    return [this.headChoice(), ...ofSet, this.zoomButtons()];
  }

  scopeChoice() {
    return this.choose("scope", [["node", tr("Node")], ["graph", tr("Whole graph")]]);
  }

  layoutChoice() {
    return this.choose("layout", [["arcs", tr("Words on a line")], ["network", tr("Network")]]);
  }

  /** Which attention is shown. */
  viewChoices() {
    const { view, options, overview } = this.viewer.context;
    const isGrid = view.mode === "grid";
    const controls = [];
    if (options.standalone) {
      controls.push(this.choose("mode", [["explore", tr("Explore")], ["grid", tr("Compare")]]));
    }
    if (this.offers("layer") && overview.layers.length > 1) controls.push(this.layerChoice());
    if (this.offers("head") && isGrid) controls.push(this.toggle("uniform", tr("Uniform")));
    if (this.offers("scope") && isGrid) controls.push(this.scopeChoice());
    return controls;
  }

  /** What is shown around the focus. */
  focusChoices() {
    const { context } = this.viewer;
    const { view } = context;
    const controls = [];
    if (this.offers("hops") && (view.scope === "node" || !isExploringSet(context))) {
      /** @type {[number, string][]} */
      const hops = [1, 2].map((count) => [count, tr("{count:hop|hops}", { count })]);
      const help = tr("Show the node's neighbours, or their neighbours too");
      controls.push(this.choose("hops", hops, { help }));
    }
    controls.push(this.focusCaption());
    if (this.offers("direction")) {
      /** @type {[string, string][]} */
      const directions = [["received", tr("Listens to")], ["given", tr("Heard by")]];
      const help = tr("Whom this node listens to, or who listens to it");
      controls.push(this.choose("direction", directions, { help }));
    }
    return controls;
  }

  /** In a grid no title names the focus. The direction's buttons, if any, end the sentence. */
  focusCaption() {
    const { view, options, overview, detail, focus } = this.viewer.context;
    const hasOwnScope = Boolean(options.panels?.[0][0].scope);
    const isGridOfFocus = view.mode === "grid" && view.scope === "node" && !hasOwnScope;
    if (!isGridOfFocus || overview.layers[view.layer].isReadout) return null;
    const name = shorten(detail.names[focus], TOOLBAR_NAME_LENGTH, SIZES.nameTail);
    const caption = this.offers("direction") ? name : focusTitle(view.direction, name);
    return element("strong.caption", {}, caption);
  }

  /**
   * A choice of one part of the view.
   * @template {keyof View} Part
   * @param {Part} key
   * @param {[View[Part], string][]} options
   * @param {{label?: string, help?: string, current?: View[Part]}} [more]
   */
  choose(key, options, more = {}) {
    const { viewer } = this;
    /** @param {View[Part]} value */
    const pick = (value) => viewer.change({ [key]: value });
    return chooser({ key, options, current: viewer.view[key], pick, ...more });
  }

  /**
   * @param {"table" | "uniform"} key
   * @param {string} text
   */
  toggle(key, text) {
    const isOn = this.viewer.view[key];
    const flip = () => this.viewer.change({ [key]: !isOn });
    return buttonGroup([button(text, flip, { ariaPressed: isOn })]);
  }

  layerChoice() {
    const { viewer } = this;
    const { view, overview } = viewer.context;
    const { layers } = overview;
    const isGrid = view.mode === "grid";
    // Captured layers and relations have names, which need a list.
    const hasNames = layers.some((layer) => layer.title.endsWith(")"));
    const isList = hasNames || layers.length + Number(isGrid) > MAX_BUTTONS;

    /** @type {[number | typeof ALL_LAYERS, string][]} */
    const options = layers.map((layer, index) => {
      if (isList) return [index, layer.title];
      return [index, layer.isReadout ? tr("Read-out") : String(index)];
    });
    if (isGrid) options.push([ALL_LAYERS, tr("All")]);
    /** @param {number | typeof ALL_LAYERS} layer */
    function pick(layer) {
      viewer.change(layer === ALL_LAYERS ? { grid: "layers" } : { layer, grid: "heads" });
    }
    /** @type {number | typeof ALL_LAYERS} */
    const current = isGrid && view.grid === "layers" ? ALL_LAYERS : view.layer;
    const choice = { key: "layer", options, current, pick, label: tr("Layer") };
    if (isList) return dropDown(choice, { showsLabel: !hasNames });
    return chooser({ ...choice, help: layers[view.layer].name });
  }

  headChoice() {
    const { view, overview, head } = this.viewer.context;
    const { heads } = overview.layers[view.layer];
    /** @type {[Head, string][]} */
    const options = range(heads).map((each) => [each, String(each)]);
    if (heads > 1) options.push(["mean", tr("Mean")]);
    return this.choose("head", options, { label: tr("Head"), current: head });
  }

  /** Ticks, since a head's button means "look at this one". */
  headTicks() {
    const { context } = this.viewer;
    const { view, overview } = context;
    const counts = overview.layers.map((layer) => layer.heads);
    const layer = view.grid === "layers" ? counts.indexOf(Math.max(...counts)) : view.layer;
    const all = range(counts[layer]);
    const shown = shownHeads(context, layer);
    const ticks = all.map((head) => {
      const isShown = shown.includes(head);
      const heads = all.filter((each) => (each === head ? !isShown : shown.includes(each)));
      return checkbox(tr("Head {head}", { head }), isShown, () => this.viewer.change({ heads }));
    });
    return element("div.ticks", {}, ...ticks);
  }

  zoomButtons() {
    const { viewer } = this;
    /** @param {string} label */
    const named = (label) => ({ title: label, ariaLabel: label });
    return buttonGroup([
      button("+", () => viewer.zoom(BUTTON_ZOOM), named(tr("Zoom in"))),
      button("−", () => viewer.zoom(1 / BUTTON_ZOOM), named(tr("Zoom out"))),
      button("1:1", () => viewer.resetZoom(), named(tr("Reset zoom"))),
    ]);
  }

  pictureButtons() {
    const buttons = ["SVG", "PNG", "PDF"].map((format) =>
      button(format, () => savePicture(this.viewer, format.toLowerCase())),
    );
    return buttonGroup(buttons);
  }

  displayOptions() {
    const { viewer } = this;
    const { view, overview } = viewer.context;
    /** @type {Record<string, string>} */
    const words = {
      class: tr("target"),
      prediction: tr("prediction"),
      error: tr("error"),
      split: tr("split"),
      type: tr("type"),
    };
    /** @type {[string, string][]} */
    const colourings = Object.keys(overview.looks).map((by) => [by, words[by]]);
    const magnify = () => viewer.change({ magnify: !view.magnify });
    return [
      this.choose("colour", colourings, { label: tr("Colour nodes by") }),
      this.minAlphaSlider(),
      checkbox(tr("Magnify small differences ×10"), view.magnify, magnify),
    ];
  }

  minAlphaSlider() {
    const { min } = this.viewer.view;
    const shown = element("output", {}, min.toFixed(2));
    const settings = { type: "range", ...MIN_ALPHA_STOPS, value: min, "data-key": "min" };
    const slider = element("input", settings);
    slider.oninput = () => {
      shown.value = Number(slider.value).toFixed(2);
    };
    slider.onchange = () => this.viewer.change({ min: Number(slider.value) });
    return element("label.group", {}, tr("Hide edges with α below"), slider, shown);
  }
}
