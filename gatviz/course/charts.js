// Plotly drawings that fill whatever room the page gives them.
import { element, refill } from "../drawing/dom.js";
import { CLEAR_BACKGROUND } from "../drawing/plotly.js";
import { Box } from "../drawing/scene.js";
import { inert } from "../drawing/theme.js";
import { range } from "../drawing/util.js";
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
const LINE_COLOUR = "#9aa0aa";
const OUTLINE = { color: "#2f6fd0", width: 4 };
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
    this.root = element("div.co-chart", {}, this.plot, this.alternative);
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
    // The margins are worked out here, since Plotly draws twice to find them.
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
    const numbers = {
      type: "scatter",
      mode: "text",
      x: texts.flatMap((row) => range(row.length)),
      y: texts.flatMap((row, at) => row.map(() => at)),
      text: texts.flat().map(asMarkup),
      textfont: { size: sizeFor(texts.flat()) },
    };
    const outlines = outlined.map(([row, column]) => {
      const corners = { x0: column - 0.5, x1: column + 0.5, y0: row - 0.5, y1: row + 0.5 };
      return { type: "rect", line: OUTLINE, ...corners };
    });
    const dividers = dividedAt.map((column) => {
      const ends = { x0: column - 0.5, x1: column - 0.5, y0: -0.5, y1: rows.length - 0.5 };
      return { type: "line", line: { color: LINE_COLOUR, width: 3 }, ...ends };
    });
    this.draw([cells, numbers], {
      margin,
      shapes: [...dividers, ...outlines],
      xaxis: { ...matrixAxis(across, columns, sizeFor(columns)), range: [-0.5, columns.length - 0.5] },
      yaxis: { ...matrixAxis(down, rows, font), range: [rows.length - 0.5, -0.5] },
    });
    const lines = texts.map((row, at) => [rows[at], ...row]);
    refill(this.alternative, figureTable([`${down} / ${across}`, ...columns], lines));
  }
}

/**
 * @param {string} title
 * @param {string[]} names
 * @param {number} size
 */
function matrixAxis(title, names, size) {
  return {
    title: { text: inert(title), standoff: 4 },
    tickvals: range(names.length),
    ticktext: names.map(asMarkup),
    tickfont: { size },
    tickangle: 0,
    ticks: "",
    showgrid: false,
    zeroline: false,
  };
}

/** @param {string} text */
function asMarkup(text) {
  return inert(text).replaceAll("\n", "<br>");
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
