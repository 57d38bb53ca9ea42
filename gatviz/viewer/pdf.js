// Marks as a one-page vector PDF.
import { range } from "./dom.js";
import { textWidth } from "./marks.js";
import { HALO_WIDTH, paint } from "./paint.js";

/** @import { Circle, Label, Mark } from "./marks.js" */
/** @import { Picture } from "./paint.js" */

const STENCIL_DENSITY = 8;
// How far a Bézier curve's handles reach to draw a quarter circle.
const QUARTER_ARC = 0.5523;

const numbers = (/** @type {number[]} */ ...values) =>
  values.map((value) => value.toFixed(2)).join(" ");
const rgb = (/** @type {string} */ hex) =>
  numbers(...[1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16) / 255));
const hexOf = (/** @type {Iterable<number>} */ bytes) =>
  Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");

/** @param {Circle} circle */
function circlePath({ x, y, r }) {
  const arcs = range(4).map((quarter) => {
    const [c, s] = [r * Math.cos((quarter * Math.PI) / 2), r * Math.sin((quarter * Math.PI) / 2)];
    const k = QUARTER_ARC;
    return `${numbers(x + c - k * s, y + s + k * c, x - s + k * c, y + c + k * s, x - s, y + c)} c`;
  });
  return `${numbers(x + r, y)} m ${arcs.join(" ")}`;
}

/** Text outside Latin-1, which PDF's built-in fonts lack, as a fine one-bit stencil. @param {Label} label */
function stencil(label) {
  const [width, height] = [textWidth(label.text, label.size, label.bold) + 1, label.size * 1.4];
  const canvas = document.createElement("canvas");
  paint(
    canvas,
    [{ ...label, x: 0, y: height / 2, halo: undefined }],
    width,
    height,
    STENCIL_DENSITY,
  );
  const { data } = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d")).getImageData(
    0,
    0,
    canvas.width,
    canvas.height,
  );
  const stride = Math.ceil(canvas.width / 8);
  const bits = new Uint8Array(stride * canvas.height);
  for (let pixel = 0; pixel < data.length / 4; pixel++) {
    const column = pixel % canvas.width;
    if (data[4 * pixel + 3] > 127)
      bits[Math.floor(pixel / canvas.width) * stride + (column >> 3)] |= 128 >> (column % 8);
  }
  const place = `${numbers(width, 0, 0, -height, label.x, label.y + height / 2)} cm`;
  return `q ${rgb(label.fill)} rg ${place} BI /W ${canvas.width} /H ${canvas.height} /IM true /BPC 1 /D [1 0] /F /AHx ID ${hexOf(bits)}> EI Q`;
}

/** @param {Label} label */
function textOperators(label) {
  if (!/^[ -~\u00a0-\u00ff]*$/.test(label.text)) return stencil(label);
  const start = `/${label.bold ? "Bold" : "Regular"} ${label.size} Tf 1 0 0 -1 ${numbers(label.x, label.y + 0.33 * label.size)} Tm`;
  const shown = `<${hexOf([...label.text].map((letter) => letter.charCodeAt(0)))}> Tj`;
  const halo = label.halo
    ? `BT ${start} 1 Tr ${rgb(label.halo)} RG ${HALO_WIDTH} w ${shown} ET `
    : "";
  return `${halo}BT ${start} 0 Tr ${rgb(label.fill)} rg ${shown} ET`;
}

/** @param {Mark} mark */
function operators(mark) {
  if (mark.kind === "text") return `/O20 gs ${textOperators(mark)}`;
  const opacity = `/O${Math.round(20 * (mark.opacity ?? 1))} gs`;
  if (mark.kind === "polygon") {
    const corners = range(mark.points.length / 2).map(
      (at) => `${numbers(...mark.points.slice(2 * at, 2 * at + 2))} ${at ? "l" : "m"}`,
    );
    return `${opacity} ${rgb(mark.fill)} rg ${corners.join(" ")} f`;
  }
  if (mark.fill) return `${opacity} ${rgb(mark.fill)} rg ${circlePath(mark)} f`;
  return mark.stroke && mark.width
    ? `${opacity} ${rgb(mark.stroke)} RG ${numbers(mark.width)} w ${circlePath(mark)} s`
    : "";
}

/** @param {Picture} picture */
export function toPdf({ width, height, tiles }) {
  const drawn = tiles.map(
    (tile) =>
      `q 1 0 0 1 ${numbers(tile.x, tile.y)} cm 0 0 ${numbers(tile.width, tile.height)} re W n\n${tile.marks.map(operators).join("\n")}\nQ`,
  );
  const content = `1 0 0 -1 0 ${height} cm 1 j\n${drawn.join("\n")}`;
  const font = (/** @type {string} */ name) =>
    `<< /Type /Font /Subtype /Type1 /BaseFont /${name} /Encoding /WinAnsiEncoding >>`;
  const opacities = range(21).map((step) => `/O${step} << /ca ${step / 20} /CA ${step / 20} >>`);
  const resources = `<< /Font << /Regular ${font("Helvetica")} /Bold ${font("Helvetica-Bold")} >> /ExtGState << ${opacities.join(" ")} >> >>`;
  const objects = [
    "<< /Type /Catalog /Pages 2 0 R >>",
    "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
    `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 ${width} ${height}] /Contents 4 0 R /Resources ${resources} >>`,
    `<< /Length ${content.length} >>\nstream\n${content}\nendstream`,
  ];
  let file = "%PDF-1.4\n";
  let index = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  objects.forEach((body, at) => {
    index += `${String(file.length).padStart(10, "0")} 00000 n \n`;
    file += `${at + 1} 0 obj\n${body}\nendobj\n`;
  });
  return `${file}${index}trailer\n<< /Size ${objects.length + 1} /Root 1 0 R >>\nstartxref\n${file.length}\n%%EOF\n`;
}
