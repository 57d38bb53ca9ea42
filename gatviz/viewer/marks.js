// Marks: the shapes and words of a drawing, in pixels. The screen, SVG and PDF all paint these.
import { range } from "./dom.js";

/**
 * @typedef {{kind: "polygon", points: number[], fill: string, opacity?: number}} Polygon
 * @typedef {{kind: "circle", x: number, y: number, r: number, fill?: string, stroke?: string,
 *   width?: number, opacity?: number}} Circle
 * @typedef {{kind: "text", x: number, y: number, text: string, size: number, fill: string,
 *   bold?: boolean, halo?: string}} Label x is its left edge and y its middle
 * @typedef {Polygon | Circle | Label} Mark
 * @typedef {{text: string, background: string}} Theme
 */

export const FONT = 'Helvetica, Arial, "Liberation Sans", sans-serif';
/** @type {Record<string, number[]>} corners, first angle in turns, and size against a circle */
const POLYGONS = {
  square: [4, 1 / 8, 1.25],
  diamond: [4, 0, 1.25],
  "triangle-up": [3, 0, 1.35],
  "triangle-down": [3, 1 / 2, 1.35],
};
const ruler = /** @type {CanvasRenderingContext2D} */ (
  document.createElement("canvas").getContext("2d")
);

/** @param {number} size @param {boolean} [bold] */
export const fontOf = (size, bold) => `${bold ? "bold " : ""}${size}px ${FONT}`;

/** @param {string} text @param {number} size @param {boolean} [bold] */
export function textWidth(text, size, bold) {
  ruler.font = fontOf(size, bold);
  return ruler.measureText(text).width;
}

/**
 * @param {{colour: string, symbol: string}} look
 * @param {number} x @param {number} y @param {number} r @returns {Mark}
 */
export function nodeMark({ colour, symbol }, x, y, r) {
  if (!POLYGONS[symbol]) return { kind: "circle", x, y, r, fill: colour };
  const [corners, first, size] = POLYGONS[symbol];
  const points = range(corners).flatMap((corner) => {
    const angle = 2 * Math.PI * (first + corner / corners);
    return [x + size * r * Math.sin(angle), y - size * r * Math.cos(angle)];
  });
  return { kind: "polygon", points, fill: colour };
}

/**
 * @param {number} x @param {number} y @param {number} width @param {number} height
 * @param {string} fill @returns {Polygon}
 */
export function boxMark(x, y, width, height, fill) {
  return {
    kind: "polygon",
    points: [x, y, x + width, y, x + width, y + height, x, y + height],
    fill,
  };
}

/** Places labels inside a panel, leaving out any that would cover an earlier one. */
export class LabelPlacer {
  /** @param {number} width @param {number} height @param {Theme} theme */
  constructor(width, height, theme) {
    this.width = width;
    this.height = height;
    this.theme = theme;
    /** @type {number[][]} */
    this.taken = [];
    /** @type {Mark[]} */
    this.marks = [];
  }

  /** Keep labels off a node. @param {number[]} point @param {number} r */
  reserve([x, y], r) {
    this.taken.push([x - r, y - r, x + r, y + r]);
  }

  /**
   * @param {string} text @param {number} size @param {boolean} bold
   * @param {number[][]} spots to try in turn: x, y, and how much of the text lies left of x
   * @param {boolean} [isOnEdge] it gets a backing, or the edge would show between its digits
   * @returns {boolean} whether there was room
   */
  place(text, size, bold, spots, isOnEdge = false) {
    const length = textWidth(text, size, bold);
    const { text: fill, background } = this.theme;
    for (const [anchor, y, lead] of spots) {
      if (anchor < 0 || anchor > this.width || y < size / 2 || y > this.height - size / 2) continue;
      const x = Math.max(2, Math.min(anchor - lead * length, this.width - length - 2));
      const box = [x - 1, y - size / 2, x + length + 1, y + size / 2];
      if (this.taken.some((b) => box[0] < b[2] && b[0] < box[2] && box[1] < b[3] && b[1] < box[3]))
        continue;
      this.taken.push(box);
      if (isOnEdge) this.marks.push(boxMark(x - 1, box[1] - 1, length + 2, size, background));
      this.marks.push({
        kind: "text",
        x,
        y,
        text,
        size,
        bold,
        fill,
        halo: isOnEdge ? undefined : background,
      });
      return true;
    }
    return false;
  }
}
