// Marks on a canvas, and as SVG.
import { FONT, fontOf } from "./marks.js";

/** @import { Mark } from "./marks.js" */

export const HALO_WIDTH = 4;

/**
 * Resize a canvas, clear it and paint.
 * @param {HTMLCanvasElement} canvas @param {Mark[]} marks
 * @param {number} width @param {number} height @param {number} [density] device pixels per pixel
 */
export function paint(canvas, marks, width, height, density = devicePixelRatio) {
  const [columns, rows] = [Math.round(width * density), Math.round(height * density)];
  if (canvas.width !== columns || canvas.height !== rows)
    Object.assign(canvas, { width: columns, height: rows });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.setTransform(density, 0, 0, density, 0, 0);
  pen.clearRect(0, 0, width, height);
  pen.textBaseline = "middle";
  pen.lineJoin = "round";
  // Parsing a colour costs more than filling a small shape.
  let fill = "";
  for (const mark of marks) {
    if (mark.fill && mark.fill !== fill) pen.fillStyle = fill = mark.fill;
    pen.globalAlpha = (mark.kind !== "text" ? mark.opacity : 1) ?? 1;
    if (mark.kind === "text") {
      pen.font = fontOf(mark.size, mark.bold);
      if (mark.halo)
        Object.assign(pen, { strokeStyle: mark.halo, lineWidth: HALO_WIDTH }).strokeText(
          mark.text,
          mark.x,
          mark.y,
        );
      pen.fillText(mark.text, mark.x, mark.y);
      continue;
    }
    pen.beginPath();
    if (mark.kind === "circle") pen.arc(mark.x, mark.y, mark.r, 0, 2 * Math.PI);
    else
      for (let at = 0; at < mark.points.length; at += 2)
        pen.lineTo(mark.points[at], mark.points[at + 1]);
    if (mark.fill) pen.fill();
    if (mark.kind === "circle" && mark.stroke && mark.width) {
      Object.assign(pen, { strokeStyle: mark.stroke, lineWidth: mark.width }).stroke();
    }
  }
}

/**
 * @typedef {{x: number, y: number, width: number, height: number, marks: Mark[]}} Tile
 * @typedef {{width: number, height: number, tiles: Tile[]}} Picture each tile clips its marks
 */

/** @param {Picture} picture */
export function toSvg({ width, height, tiles }) {
  /** @param {string} tag @param {Record<string, any>} attributes @param {(Node | string)[]} [children] */
  const make = (tag, attributes, children = []) => {
    const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [key, value] of Object.entries(attributes)) {
      if (value !== undefined)
        made.setAttribute(key, typeof value === "number" ? String(+value.toFixed(2)) : value);
    }
    for (const child of children) made.append(child);
    return made;
  };
  /** @param {Mark} mark @returns {Node[]} */
  const shapes = (mark) => {
    if (mark.kind === "polygon") {
      return [
        make("polygon", {
          points: mark.points.map((at) => at.toFixed(2)).join(" "),
          fill: mark.fill,
          opacity: mark.opacity,
        }),
      ];
    }
    if (mark.kind === "circle") {
      const { x: cx, y: cy, r, stroke, opacity } = mark;
      return [
        make("circle", {
          cx,
          cy,
          r,
          fill: mark.fill ?? "none",
          stroke,
          "stroke-width": mark.width,
          opacity,
        }),
      ];
    }
    const text = [mark.text.replace(/\p{Cc}/gu, " ")];
    const place = {
      x: mark.x,
      y: mark.y + 0.33 * mark.size,
      "font-size": mark.size,
      "font-weight": mark.bold ? "bold" : undefined,
    };
    const halo = mark.halo
      ? [make("text", { ...place, stroke: mark.halo, "stroke-width": HALO_WIDTH }, text)]
      : [];
    return [...halo, make("text", { ...place, fill: mark.fill }, text)];
  };
  const parts = tiles.map(({ marks, ...box }) => make("svg", box, marks.flatMap(shapes)));
  const root = make(
    "svg",
    {
      width,
      height,
      viewBox: `0 0 ${width} ${height}`,
      "font-family": FONT,
      "stroke-linejoin": "round",
    },
    parts,
  );
  return new XMLSerializer().serializeToString(root);
}

/** @param {Picture} picture @param {number} density @returns {Promise<Blob>} */
export function toPng({ width, height, tiles }, density) {
  const [sheet, scrap] = [document.createElement("canvas"), document.createElement("canvas")];
  paint(sheet, [], width, height, density);
  for (const tile of tiles) {
    paint(scrap, tile.marks, tile.width, tile.height, density);
    sheet.getContext("2d")?.drawImage(scrap, tile.x, tile.y, tile.width, tile.height);
  }
  return new Promise((resolve) => sheet.toBlob((blob) => resolve(/** @type {Blob} */ (blob))));
}
