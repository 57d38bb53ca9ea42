// The current view as a file, on white, with its title, its key and what it leaves out.
import { COLOURS, SIZES } from "./constants.js";
import { element } from "./dom.js";
import { barTraces, legendTraces } from "./key.js";
import { describeView, howToRead, whatIsHidden } from "./notes.js";
import { buildSheet, titleHeight, withoutColourBar } from "./sheet.js";
import { inert } from "./theme.js";
import { tr } from "./words.js";

/** @import { Grid, SheetCell } from "./sheet.js" */
/** @import { Context } from "./view.js" */
/** @import { Viewer } from "./viewer.js" */

const PICTURE_WIDTH = 1040;
const TALLEST_PANEL = 560;
const TALLEST_PANEL_OF_SET = 340;
const ROOM_FOR_PANEL_TITLE = 30;
const PICTURE_MARGIN = { l: 10, r: 150, b: 70, autoexpand: false };
const HEADING_HEIGHT = 50;
const HEADING_PLACE = { x: 0.01, y: 1, yanchor: "top", pad: { t: 22 } };
const NOTE_HEIGHT = 18;
const NOTE_FONT = 13;
const ON_PAPER = { xref: "paper", yref: "paper", xanchor: "center" };

const PNG_DENSITY = 3;
const FILE_NAME_LENGTH = 120;
const DOWNLOAD_MS = 60_000; // for which the browser may read a file that it was offered

/**
 * @param {Viewer} viewer
 * @param {string} format "svg", "png" or "pdf"
 */
export async function savePicture(viewer, format) {
  const figure = currentFigure(viewer);
  const { width, height } = figure.layout;
  const name = fileName(viewer.context);
  if (format === "png") {
    const options = { width, height, format, scale: PNG_DENSITY };
    download(await viewer.plotly.toImage(figure, options), `${name}.png`);
    return;
  }
  const options = { width, height, format: "svg", imageDataOnly: true };
  const svg = await viewer.plotly.toImage(figure, options);
  if (format === "pdf") {
    printPicture(svg, name, width, height);
    return;
  }
  const address = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
  download(address, `${name}.svg`);
  setTimeout(() => URL.revokeObjectURL(address), DOWNLOAD_MS);
}

/** @param {Context} context */
function fileName(context) {
  const words = describeView(context).join(" ").toLowerCase();
  return words.replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, FILE_NAME_LENGTH);
}

/**
 * @param {string} href
 * @param {string} name
 */
function download(href, name) {
  element("a", { href, download: name }).click();
}

/**
 * A PDF comes from the browser's printing, which embeds the fonts of any script.
 * @param {string} svg
 * @param {string} name
 * @param {number} width
 * @param {number} height
 */
function printPicture(svg, name, width, height) {
  document.querySelector(".gv-print")?.remove();
  const style = `@page{size:${width}px ${height}px;margin:0}body{margin:0}svg{display:block}`;
  const srcdoc = `<!doctype html><title>${name}</title><style>${style}</style>${svg}`;
  const frame = element("iframe.print", { srcdoc });
  frame.onload = () => {
    // The browser names the file after the outermost page.
    const { title } = document;
    document.title = name;
    frame.contentWindow.onafterprint = () => {
      document.title = title;
    };
    frame.contentWindow.print();
  };
  document.body.append(frame);
}

/** @param {Viewer} viewer */
function currentFigure(viewer) {
  const { context } = viewer;
  const grid = pictureGrid(viewer);
  const sheet = buildSheet(context, grid, viewer.zooms);
  const panels = sheet.cells.map((cell) => cell.panel);

  const drawn = sheet.parts
    .flatMap((part) => part.traces)
    .map((trace) => ({ ...withoutColourBar(trace), showlegend: false }));
  const bars = barTraces(context, panels);
  bars.forEach(({ marker: { colorbar } }, at) => {
    colorbar.y = 1 - at / 2;
    colorbar.title.side = "right";
  });

  const notes = [...howToRead(context).split(/(?<=\.) /), ...whatIsHidden(context, panels)];
  if (sheet.isZoomed) notes.push(tr("Zoomed in on part of the drawing."));
  const margin = { ...PICTURE_MARGIN, t: HEADING_HEIGHT + NOTE_HEIGHT * notes.length };
  const layout = {
    ...sheet.layout,
    annotations: sheet.cells.flatMap((cell) => annotationsOf(context, cell, grid)),
    margin,
    width: grid.width + margin.l + margin.r,
    height: Math.round(grid.height + margin.t + margin.b),
    font: { size: SIZES.font, color: COLOURS.ink },
    title: {
      text: inert(describeView(context).join(" · ")),
      subtitle: { text: notes.map(inert).join("<br>"), font: { size: NOTE_FONT } },
      ...HEADING_PLACE,
    },
  };
  return { data: [...drawn, ...legendTraces(context), ...bars], layout };
}

/**
 * The panels as they stand on the screen.
 * @param {Viewer} viewer
 * @returns {Grid}
 */
function pictureGrid({ context, stage: { figure } }) {
  const { specs, columns } = figure.grid;
  const tallest = context.overview.isSet && specs.length > 1 ? TALLEST_PANEL_OF_SET : TALLEST_PANEL;
  const panelHeight = Math.min(tallest, PICTURE_WIDTH / columns + ROOM_FOR_PANEL_TITLE);
  const height = Math.ceil(specs.length / columns) * panelHeight;
  return { specs, columns, width: PICTURE_WIDTH, height };
}

/**
 * What is not Plotly's on the screen: a panel's title, and in a whole graph the focus's name.
 * @param {Context} context
 * @param {SheetCell} cell
 * @param {Grid} grid
 */
function annotationsOf({ overview, view }, { panel, frame, box, origin }, { width, height }) {
  const { scene } = panel;
  const title = {
    ...ON_PAPER,
    text: `<b>${inert(panel.spec.title)}</b>`,
    x: box.middle[0] / width,
    y: (box.top + titleHeight()) / height,
    yanchor: "top",
    showarrow: false,
  };
  const needsName = scene.isWhole && !overview.isSet && !scene.words;
  const row = needsName ? scene.ids.indexOf(view.node) : -1;
  if (row < 0 || !frame.isInside(row)) return [title];
  const focus = {
    ...ON_PAPER,
    text: inert(scene.names[row]),
    x: (origin[0] + frame.points[row][0]) / width,
    y: (origin[1] + frame.points[row][1]) / height,
    showarrow: true,
    bgcolor: "white",
  };
  return [title, focus];
}
