// The current view as a file: its panels, their titles and the legend, on white.
import { element } from "./dom.js";
import { legendMarks } from "./legend.js";
import { boxMark, textWidth } from "./marks.js";
import { toPng, toSvg } from "./paint.js";
import { toPdf } from "./pdf.js";

/** @import { Picture, Tile } from "./paint.js" */
/** @import { Viewer } from "./viewer.js" */

const PAPER = { text: "#1a1d24", background: "#ffffff" };
const TITLE_HEIGHT = 24;
const PNG_DENSITY = 3;

/** @param {string} text @param {number} x @param {number} y @param {number} width @returns {Tile} */
function titleTile(text, x, y, width) {
  const left = Math.max(0, (width - textWidth(text, 14, true)) / 2);
  return {
    x,
    y,
    width,
    height: TITLE_HEIGHT,
    marks: [
      { kind: "text", x: left, y: TITLE_HEIGHT / 2, text, size: 14, bold: true, fill: PAPER.text },
    ],
  };
}

/** @param {Viewer} viewer @returns {Picture} */
function currentPicture(viewer) {
  const panels = viewer.stage.panels.filter(
    (panel) => !panel.isThumbnail && panel.surface.clientWidth,
  );
  const boxes = panels.map((panel) => panel.surface.getBoundingClientRect());
  const [left, top] = [
    Math.min(...boxes.map((box) => box.left)),
    Math.min(...boxes.map((box) => box.top)) - 2 * TITLE_HEIGHT,
  ];
  const width = Math.ceil(Math.max(...boxes.map((box) => box.right)) - left);
  const bottom = Math.ceil(Math.max(...boxes.map((box) => box.bottom)) - top);
  const tiles = panels.flatMap((panel, at) => {
    const { x, y, width: across, height: down } = boxes[at];
    const projection = panel.project(PAPER, across, down);
    const marks = [...projection.marks(), ...panel.highlight(projection, null)];
    return [
      titleTile(panel.spec.title, x - left, y - top - TITLE_HEIGHT, across),
      { x: x - left, y: y - top, width: across, height: down, marks },
    ];
  });
  const legend = legendMarks(
    viewer.context,
    panels.some((panel) => panel.spec.minus !== undefined),
    width,
    PAPER,
  );
  const height = bottom + legend.height + 8;
  const paper = {
    x: 0,
    y: 0,
    width,
    height,
    marks: [boxMark(0, 0, width, height, PAPER.background)],
  };
  const heading = titleTile(viewer.describeView(), 0, 0, width);
  return {
    width,
    height,
    tiles: [
      paper,
      heading,
      ...tiles,
      { x: 0, y: bottom + 4, width, height: legend.height, marks: legend.marks },
    ],
  };
}

/** @param {Viewer} viewer @param {string} format "svg", "png" or "pdf" */
export async function savePicture(viewer, format) {
  if (viewer.view.table) viewer.change({ table: false });
  const picture = currentPicture(viewer);
  const blob =
    format === "png"
      ? await toPng(picture, PNG_DENSITY)
      : new Blob([format === "svg" ? toSvg(picture) : toPdf(picture)]);
  const href = URL.createObjectURL(blob);
  element("a", { href, download: `attention.${format}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
