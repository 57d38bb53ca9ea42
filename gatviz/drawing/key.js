// The key to the drawings: Plotly's legend and colour bars, in a figure of their own so that a
// click does not lay them out again.
import { element, plain, shorten } from "./dom.js";
import { CLEAR } from "./figure.js";
import { tr } from "./words.js";

/** @import { Panel } from "./scene.js" */
/** @import { Trace } from "./traces.js" */
/** @import { Context, Viewer } from "./viewer.js" */

const BAR_WIDTH = 215;
const BAR_HEIGHT = 54;

/** Empty traces for the legend, then one for each colour bar. @param {Context} context @param {Panel[]} panels @returns {Trace[][]} */
export function keyTraces({ overview, view, marked }, panels) {
  const { templates, scales, sizes } = overview.style;
  const used = new Set(overview.groups[view.colour]);
  const all = overview.looks[view.colour].filter((_, group) => used.has(group));
  const looks = all.filter((look) => !look.scale && !(overview.isSet && look.name === "node"));
  const values = all
    .filter((look) => look.scale)
    .map(({ scale, name }) => {
      const colorbar = {
        ...scale.colorbar,
        nticks: 4,
        title: { text: plain(shorten(name, 30)), side: "top" },
      };
      return { ...templates.scale, marker: { ...scale, color: [scale.cmin], colorbar } };
    });
  const entry = (/** @type {string} */ name, /** @type {Trace} */ marker) => ({
    ...templates.scale,
    showlegend: true,
    name,
    marker,
  });
  const entries = looks
    .slice(0, sizes.legend)
    .map(({ name, colour, symbol }) => entry(plain(shorten(name, 24)), { color: colour, symbol }));
  if (looks.length > sizes.legend)
    entries.push(
      entry(tr("and {count} more", { count: looks.length - sizes.legend }), { opacity: 0 }),
    );
  if (marked.size) entries.push(entry(tr("prediction changed"), templates.marked.marker));
  /** @type {Record<string, string>} */
  const titles = {
    lift: tr("α against an equal share"),
    magnified: tr("against equal, magnified ×{times}", { times: 10 }),
    difference: tr("difference in α"),
  };
  const bar = (/** @type {string} */ kind, /** @type {Trace} */ more = {}) => {
    const { marker } = scales[kind];
    const title = { text: titles[kind], side: "top" };
    return {
      ...scales[kind],
      marker: { ...marker, colorbar: { ...marker.colorbar, title, ...more } },
    };
  };
  const full = panels.find((panel) => panel.fullDifference)?.fullDifference;
  const difference = full ? [bar("difference", { ticktext: [`−${full}`, "0", `+${full}`] })] : [];
  return [entries, [bar(view.magnify ? "magnified" : "lift"), ...difference, ...values]];
}

/** @param {Context} context */
export function howToRead({ overview, view, options }) {
  const isWhole = view.mode === "explore" || view.scope === "graph";
  const layer = overview.layers[options.panels?.[0][0].layer ?? view.layer];
  if (layer.isReadout) return tr("A halo's area is the read-out's α: that node's share of the prediction's input.");
  const hasHalos = isWhole && overview.hasReadout && overview.layers.at(-1)?.heads === layer.heads;
  return (
    (overview.strokes && isWhole ? tr("Along a bond, a wedge's width is α, from its wide end to its tip. Self-loops are not drawn.") : tr("An edge narrows from sender to receiver, and its width is α. A ring is a self-loop.")) +
    (hasHalos ? ` ${tr("A halo's area is the read-out's α: that node's share of the prediction's input.")}` : "")
  );
}

/** The key as a strip of a given width. @param {Context} context @param {Panel[]} panels @param {number} width */
export function keyFigure(context, panels, width) {
  const [entries, bars] = keyTraces(context, panels);
  const size = context.options.large ? 15 : 13;
  // On a phone the bars stand above the legend, and otherwise beside it.
  const isBeside = width > 420 + BAR_WIDTH * bars.length;
  const [height, above, aside] = [
    400,
    isBeside ? 0 : BAR_HEIGHT * bars.length,
    isBeside ? BAR_WIDTH * bars.length : 0,
  ];
  const shape = {
    orientation: "h",
    lenmode: "pixels",
    len: BAR_WIDTH - 60,
    thickness: 8,
    xpad: 0,
    ypad: 0,
    xanchor: "center",
  };
  bars.forEach(({ marker: { colorbar } }, at) => {
    const x = isBeside ? 1 + (BAR_WIDTH * (at + 0.5)) / (width - aside) : 0.5;
    Object.assign(colorbar, shape, {
      x,
      y: 1 + ((isBeside ? 0 : above - at * BAR_HEIGHT) - 3) / (height - above),
    });
    colorbar.title.font = { size: 13 };
  });
  const layout = {
    ...CLEAR,
    width,
    height,
    font: { size },
    margin: { l: 0, r: aside, t: above, b: 0, autoexpand: false },
    showlegend: true,
    legend: { ...context.overview.style.page.legend, y: 1, maxheight: 300 },
    xaxis: { visible: false },
    yaxis: { visible: false },
  };
  return { data: [...entries, ...bars], layout, isBeside };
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

  /** @param {Panel[]} panels @param {number} width */
  draw(panels, width) {
    const { context, plotly } = this.viewer;
    const { data, layout, isBeside } = keyFigure(context, panels, width);
    this.words.textContent = howToRead(context);
    const key = JSON.stringify([data, layout]);
    if (key === this.drawnFor) return;
    this.drawnFor = key;

    this.words.style.cssText = `margin-right:${layout.margin.r}px`;
    plotly.react(this.plot, data, layout, { staticPlot: true });
    const legend = this.plot.querySelector(".legend .bg")?.getAttribute("height") ?? 0;
    this.plot.style.height = `${layout.margin.t + Number(legend)}px`;
    this.root.style.minHeight = isBeside ? `${BAR_HEIGHT}px` : "";
  }
}
