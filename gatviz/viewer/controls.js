// The toolbar.
import { searchNodes } from "./data.js";
import { element, range, refill } from "./dom.js";
import { savePicture } from "./picture.js";

/** @import { View, Viewer } from "./viewer.js" */

const MAX_SUGGESTIONS = 40;
const MAX_HEAD_BUTTONS = 8;
export const MAX_PANELS = 16;

/**
 * @param {string} name @param {string} label shown before the buttons
 * @param {[text: string, isOn: boolean, press: () => void][]} buttons @param {string} [help]
 */
function buttonGroup(name, label, buttons, help = "") {
  const made = buttons.map(([text, isOn, onclick]) =>
    element("button", { onclick, "aria-pressed": isOn, "data-key": `${name} ${text}` }, text),
  );
  return element(
    "div.group",
    { role: "group", "aria-label": label || name, title: help },
    label && element("span.quiet", {}, label),
    element("div.buttons", {}, ...made),
  );
}

/** The heads that a grid shows. @param {View} view @param {number} heads */
export function shownHeads(view, heads) {
  const chosen = view.heads?.filter((head) => head < heads) ?? [];
  return (chosen.length ? chosen : range(heads)).slice(0, MAX_PANELS);
}

export class Toolbar {
  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
    this.choices = element("div.choices");
    this.tools = element("div.choices");
    this.suggestions = element("datalist", { id: `gv-${Math.random().toString(36).slice(2)}` });
    this.search = element("input.search", {
      type: "search",
      oninput: (/** @type {InputEvent} */ event) => this.typed(event),
    });
    this.search.addEventListener("keydown", (/** @type {KeyboardEvent} */ event) => {
      if (event.key === "Enter" && !event.isComposing) this.find();
    });
    this.search.setAttribute("list", this.suggestions.id);
    this.menu = element("div.menu");
    this.display = element("details.display", {}, element("summary"), this.menu);
    this.caption = element("strong.caption");
    this.root = element(
      "div.toolbar",
      {},
      this.choices,
      this.search,
      this.suggestions,
      this.caption,
      this.tools,
      this.display,
    );
    viewer.root.addEventListener("pointerdown", (/** @type {Event} */ event) => {
      if (!this.display.contains(event.target)) this.display.open = false;
    });
  }

  /** @param {InputEvent} event */
  typed(event) {
    // Picking a suggestion replaces the text without typing it.
    if (event.inputType === undefined || event.inputType === "insertReplacementText")
      return this.find();
    const pack = this.viewer.searchable;
    const hits = searchNodes(pack, this.search.value).slice(0, MAX_SUGGESTIONS);
    refill(this.suggestions, ...hits.map((node) => element("option", { value: pack.names[node] })));
  }

  find() {
    if (this.search.value.trim() && this.viewer.find(this.search.value)) this.search.value = "";
  }

  /** @param {keyof View} key @param {string} label @param {[any, string][]} options @param {string} [help] */
  choice(key, label, options, help) {
    const { viewer } = this;
    return buttonGroup(
      key,
      label,
      options.map(([value, text]) => [
        text,
        viewer.view[key] === value,
        () => viewer.change({ [key]: value }),
      ]),
      help,
    );
  }

  /** @param {keyof View} key @param {string} label @param {[any, string][]} options */
  dropdown(key, label, options) {
    const { viewer } = this;
    const select = element(
      "select",
      { "data-key": key },
      ...options.map(([value, text]) =>
        element("option", { selected: viewer.view[key] === value }, text),
      ),
    );
    select.onchange = () => viewer.change({ [key]: options[select.selectedIndex][0] });
    return element("label.group", {}, element("span.quiet", {}, label), select);
  }

  layerChoice() {
    const { viewer } = this;
    const { view, say } = viewer;
    const { layers } = viewer.context.overview;
    const isAll = view.mode === "grid" && view.grid === "layers";
    /** @type {[string, boolean, () => void][]} */
    const buttons = layers.map((_, layer) => [
      String(layer),
      !isAll && view.layer === layer,
      () => viewer.change({ layer, grid: "heads" }),
    ]);
    if (view.mode === "grid")
      buttons.push([say("allLayers"), isAll, () => viewer.change({ grid: "layers" })]);
    return (
      layers.length > 1 && buttonGroup("layer", say("layer"), buttons, layers[view.layer].name)
    );
  }

  headChoice() {
    const { viewer } = this;
    const { view, say } = viewer;
    const { layers } = viewer.context.overview;
    const heads =
      view.mode === "grid" && view.grid === "layers"
        ? Math.max(...layers.map((layer) => layer.heads))
        : layers[view.layer].heads;
    if (view.mode === "explore") {
      /** @type {[any, string][]} */
      const options = range(heads).map((head) => [head, String(head)]);
      if (heads > 1) options.push(["mean", say("mean")]);
      return heads > MAX_HEAD_BUTTONS
        ? this.dropdown("head", say("head"), options)
        : this.choice("head", say("head"), options);
    }
    const shown = shownHeads(view, heads);
    const toggled = (/** @type {number} */ head) =>
      range(heads).filter((each) => shown.includes(each) !== (each === head));
    /** @type {[string, boolean, () => void][]} */
    const buttons = range(heads).map((head) => [
      String(head),
      shown.includes(head),
      () => viewer.change({ heads: toggled(head) }),
    ]);
    buttons.push([say("uniform"), view.uniform, () => viewer.change({ uniform: !view.uniform })]);
    return buttonGroup("heads", say("heads"), buttons);
  }

  menuItems() {
    const { viewer } = this;
    const { view, say } = viewer;
    const { looks } = viewer.context.overview;
    const shown = element("output", {}, view.min.toFixed(2));
    const slider = element("input", {
      type: "range",
      min: 0,
      max: 0.5,
      step: 0.01,
      value: view.min,
      "data-key": "min",
    });
    slider.oninput = () => {
      shown.value = Number(slider.value).toFixed(2);
      viewer.preview({ min: Number(slider.value) });
    };
    slider.onchange = () => viewer.change({ min: Number(slider.value) });
    const magnify = element("input", {
      type: "checkbox",
      checked: view.magnify,
      "data-key": "magnify",
      onchange: () => viewer.change({ magnify: !view.magnify }),
    });
    return [
      this.dropdown(
        "colour",
        say("colour"),
        Object.keys(looks).map((by) => [by, say(/** @type {any} */ (by))]),
      ),
      element("label.group", {}, say("hideBelow"), slider, shown),
      element("label.group", {}, magnify, say("magnify")),
      buttonGroup(
        "save",
        say("save"),
        ["SVG", "PNG", "PDF"].map((format) => [
          format,
          false,
          () => savePicture(viewer, format.toLowerCase()),
        ]),
      ),
    ];
  }

  update() {
    const { viewer } = this;
    const { view, say } = viewer;
    const { options } = viewer.context;
    const has = (/** @type {string} */ control) => options.controls?.includes(control) ?? true;
    const isGrid = view.mode === "grid";
    refill(
      this.choices,
      options.switchable &&
        this.choice("mode", "", [
          ["explore", say("explore")],
          ["grid", say("grid")],
        ]),
      has("layer") && this.layerChoice(),
      has("head") && this.headChoice(),
      has("scope") &&
        isGrid &&
        this.choice("scope", "", [
          ["node", say("node")],
          ["graph", say("graph")],
        ]),
      has("hops") &&
        this.choice(
          "hops",
          "",
          [
            [1, say("oneHop")],
            [2, say("twoHops")],
          ],
          say("hopsHelp"),
        ),
      has("direction") &&
        this.choice(
          "direction",
          "",
          [
            ["received", say("received")],
            ["given", say("given")],
          ],
          say("directionHelp"),
        ),
    );
    const zoom = buttonGroup("zoom", "", [
      ["+", false, () => viewer.zoom(1.6)],
      ["−", false, () => viewer.zoom(1 / 1.6)],
      ["1:1", false, () => viewer.zoom(0)],
    ]);
    zoom
      .querySelectorAll("button")
      .forEach((/** @type {HTMLElement} */ button, /** @type {number} */ at) => {
        button.title = button.ariaLabel = say(
          /** @type {const} */ (["zoomIn", "zoomOut", "zoomReset"])[at],
        );
      });
    refill(
      this.tools,
      isGrid &&
        !options.bare &&
        buttonGroup("table", "", [
          [say("table"), view.table, () => viewer.change({ table: !view.table })],
        ]),
      has("zoom") && zoom,
    );
    this.search.hidden = !has("search");
    this.search.placeholder = this.search.ariaLabel = say("search");
    this.display.hidden = !has("display");
    this.display.firstChild.textContent = say("options");
    refill(this.menu, ...this.menuItems());
  }
}
