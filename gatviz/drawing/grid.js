// How panels share out the room that the stage has. All lengths are in pixels.
import { isLineOfWords } from "./cutout.js";
import { boundsOf } from "./scene.js";
import { titleHeight } from "./sheet.js";
import { clamp, range } from "./util.js";

/** @import { PanelSpec } from "./panels.js" */
/** @import { Grid } from "./sheet.js" */
/** @import { Context } from "./view.js" */

export const PHONE_WIDTH = 720;
const MIN_PANEL = 140;
const MIN_PANEL_IN_ROW = 112; // a little less, to keep each layer in a row of its own
const TALLEST_ON_PHONE = 320;
const SPARE_WIDTH_WORTH = 0.25; // it is some use, since it holds the names
const WORDS_IN_A_SQUARE = 5;
const MOLECULE_MARGINS = 1.5; // in bond lengths

// Explore's drawing, and the details beside it.
const SIDE_SHARE = 0.245;
const NARROWEST_SIDE = 280;
const SIDE_GAP = 10;
const PHONE_HEIGHT_PER_WIDTH = { least: 1, most: 1.6 };
const SMALLEST_INSET = 108;
const INSET_SHARE = { ofWidth: 0.18, ofPhone: 0.28 };

// Thumbnails take at most this share of the side's height, and need this much for each row.
const THUMBNAILS_SHARE = 0.42;
const LOWEST_THUMBNAIL = 74;
const THUMBNAILS_IN_ROW = 4;

/**
 * The room for Explore's drawing and its inset, and the width of the details.
 * @param {number} width
 * @param {number} most the height that there is room for
 * @param {number} aspect of the drawing; a wide one has no use for a phone's height
 */
export function exploreLayout(width, most, aspect) {
  if (width < PHONE_WIDTH) {
    const { least, most: tallest } = PHONE_HEIGHT_PER_WIDTH;
    const height = Math.floor(clamp(most, least * width, (aspect > 1 ? least : tallest) * width));
    const inset = Math.floor(width * INSET_SHARE.ofPhone);
    return { width, height, inset, sideWidth: width, isPhone: true };
  }
  const sideWidth = Math.floor(Math.max(NARROWEST_SIDE, width * SIDE_SHARE));
  const across = width - sideWidth - SIDE_GAP;
  const inset = Math.floor(Math.max(SMALLEST_INSET, across * INSET_SHARE.ofWidth));
  return { width: across, height: Math.min(most, across), inset, sideWidth, isPhone: false };
}

/**
 * @param {PanelSpec[]} specs
 * @param {number} width
 * @param {number} sideHeight
 * @param {number} spare the height that the details leave
 * @returns {Grid}
 */
export function thumbnailGrid(specs, width, sideHeight, spare) {
  const count = specs.length;
  const room = Math.min(spare, sideHeight * THUMBNAILS_SHARE);
  let columns = count > 2 * THUMBNAILS_IN_ROW ? 2 * THUMBNAILS_IN_ROW : THUMBNAILS_IN_ROW;
  if (count <= THUMBNAILS_IN_ROW) columns = room >= 2 * LOWEST_THUMBNAIL && count > 3 ? 2 : count;
  const rows = Math.ceil(count / columns);
  const ifSquare = width / columns + titleHeight();
  const rowHeight = Math.min(ifSquare, Math.max(LOWEST_THUMBNAIL, room / rows));
  return { specs, columns, width, height: Math.floor(rows * rowHeight) };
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
 * A molecule's or a sentence's width over its height. Every other drawing is about square.
 * @param {Context} context
 */
export function drawingAspect(context) {
  const { overview, view } = context;
  if (view.scope !== "graph") return 1;
  const isWide = view.mode === "grid" && isLineOfWords(context) && !context.options.gallery;
  if (isWide) return overview.ids.length / WORDS_IN_A_SQUARE;
  if (!overview.strokes) return 1;
  const { width, height } = boundsOf(overview.positions);
  return (width + MOLECULE_MARGINS) / (height + MOLECULE_MARGINS);
}
