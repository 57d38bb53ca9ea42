// How a sentence's words are set on their line, as large as they fit. typesetting.py is its twin.
//
// "Along" is the way that the line runs, and "across" is the way that its arcs rise.
import { SIZES } from "./constants.js";
import { range, sum } from "./util.js";

/** @import { Word } from "./data.js" */

/**
 * @typedef {object} Setting lengths are in pixels
 * @property {boolean} runsDown
 * @property {number} tiers a long sentence's words take so many lines in turn, like stairs
 * @property {number} font 0 where there is no room for text, so that each word is a dot
 * @property {number} tagFont 0 for no parts of speech
 * @property {number} tierDepth across
 * @property {number[]} centres along, from the line's start
 * @property {number} length
 */

/**
 * By the first plan that has room for its least font.
 * @param {Word[]} words
 * @param {number} width
 * @param {number} height
 * @param {number} zoom lengthens the line
 * @returns {Setting}
 */
export function setWords(words, width, height, zoom = 1) {
  const mayRunDown = width < SIZES.widestDownwards * height;
  // A zoom must not turn the line.
  const ranDown = zoom > 1 ? setWords(words, width, height).runsDown : null;
  for (const plan of SIZES.linePlans) {
    const [along, across] = plan.runsDown ? [height * zoom, width] : [width * zoom, height];
    if (along < plan.leastLength || (plan.runsDown && !mayRunDown)) continue;
    if (ranDown !== null && plan.runsDown !== ranDown) continue;
    const room = along * (1 - 2 * SIZES.lineMargin);
    const deepest = across * plan.depthShare;
    for (let font = SIZES.largestWordFont; font >= plan.leastFont; font--) {
      const tagFont = plan.hasTags ? tagFontFor(font) : 0;
      const setting = setTightly(words, plan.runsDown, plan.tiers, font, tagFont);
      if (setting.length <= room && setting.tiers * setting.tierDepth <= deepest) {
        return spreadOver(setting, room);
      }
    }
  }
  return setAsDots(words.length, width * zoom, height * zoom);
}

/** @param {number} font */
function tagFontFor(font) {
  return Math.max(SIZES.smallestTagFont, Math.floor(font * SIZES.tagSize));
}

/**
 * Its width and height, with its part of speech and the space around both.
 * @param {Word} word
 * @param {number} font
 * @param {number} tagFont
 */
export function wordSize(word, font, tagFont) {
  const letters = Math.max(word.width * font, word.tagWidth * tagFont);
  return [letters + SIZES.wordSpace * font, SIZES.lineHeight * (font + tagFont)];
}

/**
 * @param {Word[]} words
 * @param {boolean} runsDown
 * @param {number} tiers
 * @param {number} font
 * @param {number} tagFont
 * @returns {Setting}
 */
function setTightly(words, runsDown, tiers, font, tagFont) {
  const sizes = words.map((word) => wordSize(word, font, tagFont));
  const lengths = sizes.map(([width, height]) => (runsDown ? height : width));
  const depths = sizes.map(([width, height]) => (runsDown ? width : height));
  const leastStep = (sum(lengths) / lengths.length / tiers) * SIZES.leastWordStep;
  /** @type {number[]} */
  const centres = [];
  for (const [at, length] of lengths.entries()) {
    const freeFrom = at >= tiers ? centres[at - tiers] + lengths[at - tiers] / 2 : 0;
    const inOrder = at ? centres[at - 1] + leastStep : 0;
    centres.push(Math.max(freeFrom + length / 2, inOrder));
  }
  const end = Math.max(...centres.map((centre, at) => centre + lengths[at] / 2));
  const gap = tiers > 1 ? SIZES.tierGap * font : 0;
  const tierDepth = Math.max(...depths) + gap;
  return { runsDown, tiers, font, tagFont, tierDepth, centres, length: end };
}

/**
 * Over the room that is left, but not so far that a few words cease to be a sentence.
 * @param {Setting} setting
 * @param {number} room
 * @returns {Setting}
 */
function spreadOver(setting, room) {
  const stretch = Math.min(room / setting.length, SIZES.widestStretch);
  const centres = setting.centres.map((centre) => centre * stretch);
  return { ...setting, centres, length: setting.length * stretch };
}

/**
 * @param {number} count
 * @param {number} width
 * @param {number} height
 * @returns {Setting}
 */
function setAsDots(count, width, height) {
  const runsDown = height > SIZES.widestDownwards * width;
  const room = Math.max(1, (runsDown ? height : width) - 2 * SIZES.bareMargin);
  const centres = range(count).map((at) => ((at + 0.5) * room) / count);
  return { runsDown, tiers: 1, font: 0, tagFont: 0, tierDepth: 0, centres, length: room };
}
