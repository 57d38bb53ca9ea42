// The text of a sentence: its words, and the α of its lit arcs. captions.py is its twin.
import { SIZES } from "./constants.js";
import { Placer } from "./labels.js";
import { tinted } from "./theme.js";
import { wordSize } from "./typesetting.js";
import { range } from "./util.js";

/** @import { ArcFrame } from "./arcs.js" */
/** @import { Label, Spot } from "./labels.js" */
/** @import { Panel } from "./scene.js" */

/**
 * @param {ArcFrame} frame
 * @param {Panel} panel
 * @returns {Label[]}
 */
export function wordLabels({ words, points, setting, scene }, panel) {
  const raised = (SIZES.lineHeight * setting.tagFont) / 2;
  return points.map(([x, y], row) => {
    let text = row === scene.lit ? `<b>${words[row].text}</b>` : words[row].text;
    const look = scene.looks[row];
    if (panel.hasColouredNodes && !look.scale) text = tinted(text, look.colour);
    return { x, y: y + raised, text };
  });
}

/**
 * Lines from each word to the next, which lead the eye between tiers. A gap follows each.
 * @param {ArcFrame} frame
 */
export function threadOf({ words, points, setting }) {
  const across = setting.runsDown ? 0 : 1;
  /**
   * @param {number} row
   * @param {number} other
   */
  function sideTowards(row, other) {
    const depth = wordSize(words[row], setting.font, setting.tagFont)[across];
    const way = Math.sign(points[other][across] - points[row][across]);
    return points[row].with(across, points[row][across] + (way * depth) / 2);
  }
  const gap = [NaN, NaN];
  const rows = range(points.length - 1);
  return rows.flatMap((row) => [sideTowards(row, row + 1), sideTowards(row + 1, row), gap]);
}

/**
 * @param {ArcFrame} frame
 * @returns {Label[]}
 */
export function tagLabels({ words, points, setting }) {
  const lowered = SIZES.labelHalfHeight * setting.font;
  return points.map(([x, y], row) => ({ x, y: y - lowered, text: words[row].tag }));
}

/** Numbers the lit word's arcs, each just outside its curve. */
export class ArcPlacer extends Placer {
  placeAll() {
    const { isShown, sizes } = this.panel;
    if (this.scene.lit !== null && this.frame.hasNames) {
      const shown = this.scene.own.filter((edge) => isShown[edge]);
      for (const edge of shown.sort((a, b) => sizes[b] - sizes[a])) this.number(edge);
    }
    return this;
  }

  /**
   * @param {number} edge
   * @returns {Spot[]}
   */
  numberSpots(edge) {
    const frame = /** @type {ArcFrame} */ (this.frame);
    const sender = this.scene.senders[edge];
    const receiver = this.scene.receivers[edge];
    const width = frame.widthOf(this.panel.sizes[edge]);
    if (sender === receiver) {
      const [x, y] = frame.knots[sender];
      const [dx, dy] = frame.setting.runsDown ? [1, 0] : [0, 1];
      return [{ x, y, dx, dy, gap: frame.loopReach(width) + SIZES.labelPadding }];
    }

    const course = frame.course(sender, receiver);
    return SIZES.arcNumberSteps.map((step) => {
      const dx = course[step + 1][0] - course[step - 1][0];
      const dy = course[step + 1][1] - course[step - 1][1];
      const length = Math.hypot(dx, dy);
      const gap = (width / 2) * (1 - step / SIZES.arcSteps) + SIZES.labelPadding;
      const [x, y] = course[step];
      return { x, y, dx: -dy / length, dy: dx / length, gap }; // every arc turns clockwise
    });
  }
}
