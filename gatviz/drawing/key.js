// The key to the drawings: Plotly's legend and colour bars, in a figure of their own so that a
// click does not lay them out again.
import { PAGE, SIZES, TEMPLATES, traceOf } from "./constants.js";
import { hasPlainWords } from "./cutout.js";
import { element } from "./dom.js";
import { howToRead, touchHint } from "./notes.js";
import { scopeOf, specRows } from "./panels.js";
import { CLEAR_BACKGROUND } from "./plotly.js";
import { plain } from "./theme.js";
import { tr } from "./words.js";

/** @import { Trace } from "./constants.js" */
/** @import { Panel } from "./scene.js" */
/** @import { Context } from "./view.js" */
/** @import { Viewer } from "./viewer.js" */

const ENTRY_NAME_LENGTH = 24;
const KEY_FONT = 13;
const LARGE_KEY_FONT = 15;
const LEGEND_WIDTH = 380; // that the bars must leave, to stand beside it
const MAX_LEGEND_HEIGHT = 300;
const KEY_HEIGHT = 400; // that Plotly lays out in; the element is then cut to the legend
// The room for one colour bar with its title and ticks.
const BAR_WIDTH = 215;
const BAR_HEIGHT = 54;
const BAR_PADDING = 3;
const LYING_BAR = {
  orientation: "h",
  lenmode: "pixels",
  len: 155,
  thickness: 8,
  xpad: 0,
  ypad: 0,
  xanchor: "center",
};

/** @param {Context} context */
function hasOnlyDifferences(context) {
  return specRows(context).every((row) => row.every((spec) => spec.minus !== undefined));
}

/**
 * A difference has only its own colours, and a formula's atoms are lettered.
 * @param {Context} context
 */
function hasColouredNodes(context) {
  if (hasPlainWords(context)) return false;
  const isFormula = context.overview.isSet && context.overview.strokes;
  const specs = specRows(context).flat();
  return specs.some(
    (spec) => spec.minus === undefined && !(isFormula && scopeOf(context, spec) === "graph"),
  );
}

/** @param {Context} context */
function looksInUse(context) {
  if (!hasColouredNodes(context)) return [];
  const { overview, view } = context;
  const used = new Set(overview.groups[view.colour]);
  return overview.looks[view.colour].filter((_, group) => used.has(group));
}

/**
 * Traces with no points, one for each entry of the legend.
 * @param {Context} context
 */
export function legendTraces(context) {
  // A set whose nodes are all alike has nothing to tell apart.
  const looks = looksInUse(context).filter(
    (look) => !look.scale && !(context.overview.isSet && look.name === tr("node")),
  );
  const entries = looks
    .slice(0, SIZES.legend)
    .map(({ name, colour, symbol }) =>
      legendEntry(plain(name, ENTRY_NAME_LENGTH), { color: colour, symbol }),
    );
  const count = looks.length - SIZES.legend;
  if (count > 0) entries.push(legendEntry(tr("and {count} more", { count }), { opacity: 0 }));
  if (context.marked.size) {
    entries.push(legendEntry(tr("prediction changed"), TEMPLATES.marked.marker));
  }
  if (context.options.cut?.length) {
    const { line } = TEMPLATES.cut;
    entries.push({ ...legendEntry(tr("cut edge"), {}), mode: "lines", line });
  }
  return entries;
}

/**
 * @param {string} name
 * @param {Trace} marker
 */
function legendEntry(name, marker) {
  return traceOf("scale", { name, marker, showlegend: true });
}

/**
 * Traces with no points, one for each colour bar: of α, of any differences, of any nodes' numbers.
 * @param {Context} context
 * @param {Panel[]} panels
 */
export function barTraces(context, panels) {
  const { difference } = context.overview.scales;
  const bars = hasOnlyDifferences(context) ? [] : [liftBar(context)];
  const full = panels.find((panel) => panel.fullDifference)?.fullDifference;
  if (full) {
    const ticktext = [`−${full}`, "0", `+${full}`];
    bars.push(titledBar(difference.marker, tr("difference in α"), { ticktext }));
  }
  for (const { scale, name } of looksInUse(context)) {
    if (!scale) continue;
    const marker = { ...scale, color: [scale.cmin] };
    bars.push(titledBar(marker, plain(name, SIZES.lookNameLength), { nticks: 4 }));
  }
  return bars;
}

/** @param {Context} context */
function liftBar({ overview, view }) {
  const { lift, magnified } = overview.scales;
  if (!view.magnify) return titledBar(lift.marker, tr("α against an equal share"));
  const title = tr("against equal, magnified ×{times}", { times: SIZES.magnification });
  return titledBar(magnified.marker, title);
}

/**
 * Its `colorbar` is a copy, which the caller may place.
 * @param {Trace} marker
 * @param {string} title
 * @param {Trace} [settings] more of the bar's
 */
function titledBar(marker, title, settings = {}) {
  const colorbar = { ...marker.colorbar, title: { text: title, side: "top" }, ...settings };
  return traceOf("scale", { marker: { ...marker, colorbar } });
}

/**
 * The key as a strip. On a phone the bars stand above the legend, and otherwise beside it.
 * @param {Context} context
 * @param {Panel[]} panels
 * @param {number} width
 */
function keyFigure(context, panels, width) {
  const bars = barTraces(context, panels);
  const isBeside = width > LEGEND_WIDTH + BAR_WIDTH * bars.length;
  const aside = isBeside ? BAR_WIDTH * bars.length : 0;
  const above = isBeside ? 0 : BAR_HEIGHT * bars.length;
  bars.forEach(({ marker: { colorbar } }, at) => {
    // The bars are in the margins, and Plotly places them by shares of what is inside those.
    const x = isBeside ? 1 + (BAR_WIDTH * (at + 0.5)) / (width - aside) : 0.5;
    const rise = isBeside ? 0 : above - at * BAR_HEIGHT;
    const y = 1 + (rise - BAR_PADDING) / (KEY_HEIGHT - above);
    Object.assign(colorbar, LYING_BAR, { x, y });
    colorbar.title.font = { size: KEY_FONT };
  });
  const layout = {
    ...CLEAR_BACKGROUND,
    width,
    height: KEY_HEIGHT,
    font: { size: context.options.large ? LARGE_KEY_FONT : KEY_FONT },
    margin: { l: 0, r: aside, t: above, b: 0, autoexpand: false },
    showlegend: true,
    legend: { ...PAGE.legend, y: 1, maxheight: MAX_LEGEND_HEIGHT },
    xaxis: { visible: false },
    yaxis: { visible: false },
  };
  return { data: [...legendTraces(context), ...bars], layout, isBeside };
}

export class Key {
  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
    this.plot = element("div");
    this.words = element("p.note");
    this.root = element("div.key", {}, this.plot, this.words);
    this.drawnFor = "";
  }

  /**
   * @param {Panel[]} panels
   * @param {number} width
   */
  draw(panels, width) {
    const { context, plotly } = this.viewer;
    const hint = this.viewer.canTouch ? touchHint(context) : "";
    this.words.textContent = `${howToRead(context)} ${hint}`.trim();
    const { data, layout, isBeside } = keyFigure(context, panels, width);
    const fingerprint = JSON.stringify([data, layout]);
    if (fingerprint === this.drawnFor) return;
    this.drawnFor = fingerprint;

    this.words.style.marginRight = `${layout.margin.r}px`;
    plotly.react(this.plot, data, layout, { staticPlot: true });
    const legend = this.plot.querySelector(".legend .bg");
    const legendHeight = Number(legend?.getAttribute("height") ?? 0);
    this.plot.style.height = `${layout.margin.t + legendHeight}px`;
    this.root.style.minHeight = isBeside ? `${BAR_HEIGHT}px` : "";
  }
}
