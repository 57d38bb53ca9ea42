// Plotly drawings that fill whatever room the page gives them.
import { element, inPixels, refill } from "../drawing/dom.js";
import { CLEAR_BACKGROUND } from "../drawing/plotly.js";
import { Box } from "../drawing/scene.js";
import { lineTrace, PEN_UP } from "../playground/surface.js";
import { figureTable } from "./desk.js";

/** @import { Trace } from "../drawing/constants.js" */
/** @import { Desk } from "./desk.js" */

/**
 * @typedef {object} Matrix
 * @property {number[][]} tones from −1, which is blue, to 1, which is orange
 * @property {string[][]} texts
 * @property {string[]} rows
 * @property {string[]} columns
 * @property {string} [down] what the rows are
 * @property {string} [across]
 * @property {number[][]} [outlined] the row and the column of cells that stand out
 * @property {number[]} [dividedAt] the columns that begin a block
 */

// Translucent, so that the page's own text colour reads on them in both themes.
const TONE_COLOURS = [
  [0, "rgba(47,126,216,0.8)"],
  [0.5, "rgba(154,160,170,0.12)"],
  [1, "rgba(232,89,12,0.85)"],
];
const DIVIDER = { color: "#9aa0aa", width: 3 };
const OUTLINE = { color: "#2f6fd0", width: 3 };
const CELL_CORNERS = [[-0.47, -0.47], [0.47, -0.47], [0.47, 0.47], [-0.47, 0.47], [-0.47, -0.47]];
const FONT_SHARE = 0.9; // of the page's type
const LETTER_WIDTH = 0.62; // of the type's size
const SMALLEST_FONT = 9;

export class Chart {
  drawn = "";

  /** @param {Desk} desk */
  constructor(desk) {
    this.plotly = desk.course.plotly;
    this.plot = element("div.co-plot", { "aria-hidden": true });
    this.alternative = element("div.co-unseen");
    // Laid over the plot, since Plotly's setting of many words would take most of a redraw.
    this.words = element("div", { "aria-hidden": true });
    this.root = element("div.co-chart", {}, this.plot, this.words, this.alternative);
  }

  get box() {
    return new Box(0, 0, this.root.clientWidth, this.root.clientHeight);
  }

  get font() {
    return Math.round(FONT_SHARE * parseFloat(getComputedStyle(this.root).fontSize));
  }

  /**
   * @param {Trace[]} traces
   * @param {Record<string, unknown>} settings of the layout
   */
  draw(traces, settings) {
    const { width, height } = this.box;
    const font = { family: "system-ui, sans-serif", size: this.font };
    const layout = { ...CLEAR_BACKGROUND, width, height, font, showlegend: false, ...settings };
    const fingerprint = JSON.stringify([traces, layout]);
    if (fingerprint === this.drawn || !width || !height) return;
    this.drawn = fingerprint;
    this.plotly.react(this.plot, traces, layout, { staticPlot: true });
  }

  /**
   * @param {Trace[]} traces with y upwards
   * @param {string} description for a screen reader
   */
  drawInPixels(traces, description) {
    const { width, height } = this.box;
    this.draw(traces, {
      margin: { l: 0, r: 0, t: 0, b: 0, autoexpand: false },
      xaxis: { visible: false, range: [0, width] },
      yaxis: { visible: false, range: [0, height] },
    });
    refill(this.alternative, description);
  }

  /** @param {Matrix} matrix */
  drawMatrix({ tones, texts, rows, columns, down = "", across = "", outlined = [], dividedAt = [] }) {
    const { font } = this;
    const titleRoom = 1.5 * font;
    const margin = {
      l: LETTER_WIDTH * font * longestLine(rows) + font / 2 + (down ? titleRoom : 0),
      b: 1.3 * font * Math.max(...columns.map(lineCount)) + font / 3 + (across ? titleRoom : 0),
      t: OUTLINE.width,
      r: OUTLINE.width,
      autoexpand: false,
    };
    const cellWidth = (this.box.width - margin.l) / columns.length;
    /** @param {string[]} words */
    function sizeFor(words) {
      const fitting = (cellWidth - 4) / (LETTER_WIDTH * longestLine(words));
      return Math.max(SMALLEST_FONT, Math.min(font, Math.floor(fitting)));
    }
    const cells = {
      type: "heatmap",
      z: tones,
      zmin: -1,
      zmax: 1,
      colorscale: TONE_COLOURS,
      showscale: false,
      xgap: 2,
      ygap: 2,
    };
    const outlines = outlined.flatMap(([row, column]) => [
      ...CELL_CORNERS.map(([x, y]) => [column + x, row + y]),
      PEN_UP,
    ]);
    const dividers = dividedAt.flatMap((column) => [
      [column - 0.5, -0.5],
      [column - 0.5, rows.length - 0.5],
      PEN_UP,
    ]);
    const lines = [lineTrace(dividers, DIVIDER), lineTrace(outlines, OUTLINE)];
    this.draw([cells, ...lines.filter((line) => line.x.length)], {
      margin,
      xaxis: { visible: false, range: [-0.5, columns.length - 0.5] },
      yaxis: { visible: false, range: [rows.length - 0.5, -0.5] },
    });

    const { l, r, t, b } = margin;
    const { height } = this.box;
    const rowTitleRoom = down ? titleRoom : 0;
    const columnTitleRoom = across ? titleRoom : 0;
    const besideRows = { top: t, bottom: b };
    const underColumns = { left: l, right: r };
    const ofRows = { ...besideRows, left: rowTitleRoom, width: l - rowTitleRoom };
    const ofColumns = { ...underColumns, top: height - b, bottom: columnTitleRoom };
    refill(
      this.words,
      wordGrid(texts, { ...besideRows, ...underColumns }, sizeFor(texts.flat())),
      wordGrid(rows.map((name) => [name]), ofRows, font),
      wordGrid([columns], ofColumns, sizeFor(columns)),
      wordGrid([[across]], { ...underColumns, bottom: 0, height: columnTitleRoom }, font),
      wordGrid([[down]], { ...besideRows, left: 0, width: rowTitleRoom }, font, "div.co-cells.co-upright"),
    );
    const table = texts.map((row, at) => [rows[at], ...row]);
    refill(this.alternative, figureTable([`${down} / ${across}`, ...columns], table));
  }
}

/**
 * @param {string[][]} texts row by row
 * @param {Record<string, number>} place
 * @param {number} size
 */
function wordGrid(texts, place, size, tag = "div.co-cells") {
  const cells = texts.flat().map((text) => element("span", {}, text));
  const grid = element(tag, { style: inPixels({ ...place, "font-size": size }) }, ...cells);
  const equal = "minmax(0, 1fr)";
  grid.style.gridTemplate = `repeat(${texts.length}, ${equal}) / repeat(${texts[0].length}, ${equal})`;
  return grid;
}

/** @param {string} text */
function lineCount(text) {
  return text.split("\n").length;
}

/**
 * In narrow letters, of which a Japanese one takes two.
 * @param {string[]} texts
 */
function longestLine(texts) {
  const lines = texts.flatMap((text) => text.split("\n"));
  return Math.max(...lines.map((line) => line.replace(/[\u3000-\u9fff]/g, "__").length));
}
