// How panels share out the room that the stage has. All lengths are in pixels.
import { boundsOf } from "./scene.js";
import { titleHeight } from "./sheet.js";
import { clamp, range } from "./util.js";
import { isExploringSet } from "./view.js";

/** @import { PanelSpec } from "./panels.js" */
/** @import { Grid } from "./sheet.js" */
/** @import { Context } from "./view.js" */

export const PHONE_WIDTH = 720;
const MIN_PANEL = 140;
const MIN_PANEL_IN_ROW = 112; // a little less, to keep each layer in a row of its own
const TALLEST_ON_PHONE = 320;
const SPARE_WIDTH_WORTH = 0.25; // it is some use, since it holds the names
const MOLECULE_MARGINS = 1.5; // in bond lengths

// Explore's drawings, and the details beside them.
const SIDE_SHARE = 0.33;
const SIDE_GAP = 12;
const EXPLORED_HEIGHT_ON_PHONE = 340;
const STACKED_HEIGHT_PER_WIDTH = 1.6;
const ABREAST_HEIGHT_PER_WIDTH = 0.75;

// Thumbnails take at most these shares of the side's height.
const ONE_ROW_SHARE = 0.36;
const MORE_ROWS_SHARE = 0.44;
const THUMBNAILS_IN_ROW = 4;
const HEIGHT_FOR_SQUARE_OF_THUMBNAILS = 700;

/**
 * The room for Explore's drawings, and the width of the details.
 * @param {number} panels
 * @param {number} width
 * @param {number} most the height that there is room for
 */
export function exploreLayout(panels, width, most) {
  if (width < PHONE_WIDTH) {
    const height = EXPLORED_HEIGHT_ON_PHONE * panels;
    return { width, height, sideWidth: width, isStacked: true, isPhone: true };
  }
  const sideWidth = Math.floor(width * SIDE_SHARE);
  const across = width - sideWidth - SIDE_GAP;
  const isStacked = most > across;
  const tallest = across * (isStacked ? STACKED_HEIGHT_PER_WIDTH : ABREAST_HEIGHT_PER_WIDTH);
  return { width: across, height: Math.min(most, tallest), sideWidth, isStacked, isPhone: false };
}

/**
 * @param {PanelSpec[]} specs
 * @param {number} width
 * @param {number} sideHeight
 * @returns {Grid}
 */
export function thumbnailGrid(specs, width, sideHeight) {
  const count = specs.length;
  const columns = thumbnailColumns(count, sideHeight);
  const ifSquare = Math.ceil(count / columns) * (width / columns + titleHeight());
  const most = sideHeight * (count > THUMBNAILS_IN_ROW ? MORE_ROWS_SHARE : ONE_ROW_SHARE);
  return { specs, columns, width, height: Math.floor(Math.min(ifSquare, most)) };
}

/**
 * A square of them if there is the height, and otherwise two rows at most.
 * @param {number} count
 * @param {number} sideHeight
 */
function thumbnailColumns(count, sideHeight) {
  if (sideHeight > HEIGHT_FOR_SQUARE_OF_THUMBNAILS) return Math.ceil(Math.sqrt(count));
  if (count > 2 * THUMBNAILS_IN_ROW) return 2 * THUMBNAILS_IN_ROW;
  return Math.min(count, THUMBNAILS_IN_ROW);
}

/**
 * The rows as they are given if they fit, and otherwise in as many columns as suits the room.
 * @param {PanelSpec[][]} rows
 * @param {{width: number, most: number, isPhone: boolean}} room `most` is its height
 * @param {number} aspect of what a panel draws: its width over its height
 * @returns {Grid}
 */
export function panelGrid(rows, { width, most, isPhone }, aspect) {
  const widest = Math.max(...rows.map((row) => row.length));
  const keepsRows = rows.length > 1 && widest > 1 && width / widest >= MIN_PANEL_IN_ROW;
  /** @type {Grid["specs"]} */
  let specs = rows.flat();
  let columns;
  if (keepsRows) {
    specs = rows.flatMap((row) => range(widest).map((at) => row[at] ?? null));
    columns = widest;
  } else if (isPhone) {
    columns = specs.length > 2 ? 2 : 1;
  } else {
    columns = bestColumns(specs.length, width, most, aspect);
  }

  const rowCount = Math.ceil(specs.length / columns);
  const ifSquare = width / columns + titleHeight();
  const rowHeight = isPhone
    ? Math.min(ifSquare, TALLEST_ON_PHONE)
    : clamp(most / rowCount, MIN_PANEL, Math.max(ifSquare, MIN_PANEL));
  return { specs, columns, width, height: Math.floor(rowCount * rowHeight) };
}

/**
 * The number of columns that makes the drawings largest, and all in view if that can be.
 * @param {number} count
 * @param {number} width
 * @param {number} height
 * @param {number} aspect
 */
function bestColumns(count, width, height, aspect) {
  /** @param {number} columns */
  function worth(columns) {
    const across = width / columns;
    const down = Math.max(MIN_PANEL, height / Math.ceil(count / columns)) - titleHeight();
    return Math.min(across / aspect, down) + SPARE_WIDTH_WORTH * Math.min(across, 2 * down);
  }
  const mostColumns = Math.min(count, Math.floor(width / MIN_PANEL));
  let best = 1;
  for (let columns = 2; columns <= mostColumns; columns++) {
    const bestOverflows = Math.ceil(count / best) * MIN_PANEL > height;
    if (bestOverflows || worth(columns) > worth(best)) best = columns;
  }
  return best;
}

/**
 * A molecule's width over its height. Every other drawing is about square.
 * @param {Context} context
 */
export function drawingAspect(context) {
  const { overview, view } = context;
  const isWhole = view.scope === "graph" || isExploringSet(context);
  if (!overview.strokes || !isWhole) return 1;
  const { width, height } = boundsOf(overview.positions);
  return (width + MOLECULE_MARGINS) / (height + MOLECULE_MARGINS);
}
