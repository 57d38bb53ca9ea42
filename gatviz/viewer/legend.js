// The key to a drawing, as marks, so that saved pictures carry the same one as the screen.
import { range, shorten } from "./dom.js";
import { toneColour, wedge } from "./geometry.js";
import { boxMark, nodeMark, textWidth } from "./marks.js";

/** @import { Mark, Theme } from "./marks.js" */
/** @import { Context } from "./viewer.js" */

/** @typedef {{width: number, draw: (x: number, y: number) => Mark[]}} Piece */

const MAX_LOOKS = 12;

/**
 * @param {Context} context @param {boolean} hasDifference @param {number} width @param {Theme} theme
 * @returns {{marks: Mark[], height: number, text: string}}
 */
export function legendMarks(context, hasDifference, width, theme) {
  const { overview, view, say } = context;
  const { style } = overview;
  const size = context.options.large ? 16 : 13;
  const grey = style.liftColours[1];
  /** @param {string} text @returns {Piece} */
  const words = (text) => ({
    width: textWidth(text, size),
    draw: (x, y) => [{ kind: "text", x, y, text, size, fill: theme.text }],
  });
  /** @param {string[]} colours @returns {Piece} */
  const bar = (colours) => ({
    width: 66,
    draw: (x, y) =>
      range(11).map((step) =>
        boxMark(x + 6 * step, y - 5, 6.3, 10, toneColour(step / 5 - 1, colours)),
      ),
  });
  /** @param {string} stroke @returns {Piece} */
  const ring = (stroke) => ({
    width: 14,
    draw: (x, y) => [{ kind: "circle", x: x + 7, y, r: 5.5, stroke, width: 2 }],
  });
  /** @type {Piece} */
  const arrow = {
    width: 30,
    draw: (x, y) => [
      { kind: "polygon", points: wedge([x, y], [x + 30, y], 11, 0, false), fill: grey },
    ],
  };

  const top = style.fullLift ** (view.magnify ? 0.1 : 1);
  const liftName = view.magnify ? `${say("lift")} (${say("magnified")}):` : `${say("lift")}:`;
  const items = [
    [words(say("sender")), arrow, words(`${say("receiver")}, ${say("width")}`)],
    [ring(grey), words(say("selfLoop"))],
    [
      words(liftName),
      words(`${+(1 / top).toFixed(2)}×`),
      bar(style.liftColours),
      words(`${+top.toFixed(2)}×`),
    ],
  ];
  if (hasDifference) {
    items.push([
      words(`${say("difference")}:`),
      words(`−${style.fullDifference}`),
      bar(style.differenceColours),
      words(`+${style.fullDifference}`),
    ]);
  }
  if (context.marked.size) items.push([ring(theme.text), words(say("marked"))]);
  const used = new Set([
    ...overview.groups[context.colour],
    ...context.detail.groups[context.colour],
  ]);
  const looks = overview.looks[context.colour].filter((_, group) => used.has(group));
  for (const look of looks.slice(0, MAX_LOOKS)) {
    const name = look.name === "unlabelled" ? say("unlabelled") : shorten(look.name, 24);
    items.push([{ width: 11, draw: (x, y) => [nodeMark(look, x + 5.5, y, 5)] }, words(name)]);
  }
  if (looks.length > MAX_LOOKS) items.push([words(say("moreClasses", looks.length - MAX_LOOKS))]);

  const line = size + 7;
  let [x, y] = [2, line / 2];
  /** @type {Mark[]} */
  const marks = [];
  for (const pieces of items) {
    const length = pieces.reduce((sum, piece) => sum + piece.width + 5, 0);
    if (x > 2 && x + length > width) [x, y] = [2, y + line];
    for (const piece of pieces) {
      marks.push(...piece.draw(x, y));
      x += piece.width + 5;
    }
    x += 11;
  }
  const text = marks.flatMap((mark) => (mark.kind === "text" ? [mark.text] : [])).join(" ");
  return { marks, height: y + line / 2, text };
}
