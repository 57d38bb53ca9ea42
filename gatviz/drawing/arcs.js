// A sentence as words on a line, with an arc for each edge. arcs.py is its twin.
//
// Arcs to later words rise on one side of the line, and those to earlier words on the other. So at
// each word the tips arrive on one hand, and the wide ends leave on the other.
import { SIZES } from "./constants.js";
import { addRing, addTapered } from "./geometry.js";
import { Frame, UNZOOMED } from "./scene.js";
import { setWords, wordSize } from "./typesetting.js";
import { range } from "./util.js";

/** @import { Outlines } from "./geometry.js" */
/** @import { Box, Scene, Zoom } from "./scene.js" */

const BOLD_WIDTH = 1.09;

/** A sentence fitted into a box. A zoom lengthens the line, and leaves the arcs in view. */
export class ArcFrame extends Frame {
  /**
   * @param {Scene} scene
   * @param {Box} box
   * @param {number} [font]
   * @param {Zoom} [seen]
   */
  constructor(scene, box, font, seen = UNZOOMED) {
    super(scene, box, font, seen);
    this.words = scene.words ?? [];
    const setting = setWords(this.words, box.width, box.height, seen.zoom);
    this.setting = setting;
    this.font = font ?? Math.max(SIZES.smallestFont, setting.font * SIZES.arcNumberSize);
    this.hasNames = setting.font > 0;

    const across = setting.runsDown ? box.width : box.height;
    const meanStep = setting.length / this.words.length;
    this.fullWidth = Math.min(
      meanStep * SIZES.arcWidthPerStep + SIZES.leastArcWidth,
      across * SIZES.arcWidthPerDepth,
    );
    this.markScale = this.fullWidth / SIZES.arcWidth;
    this.hole = this.fullWidth * SIZES.wordLoopRadius;
    this.radius = Math.max(this.hole, setting.font * SIZES.wordRadius);
    // Arcs stand this far from the line's middle, and rise at most so much further.
    this.foot = (setting.tiers * setting.tierDepth) / 2 + SIZES.arcGap;
    const forNumbers = this.hasNames ? this.font * (setting.runsDown ? 2 : 1) : 0;
    this.rise = Math.max(1, across / 2 - this.foot - SIZES.bareMargin - forNumbers);

    this.points = setting.centres.map((centre, row) => this.at(centre, this.tier(row)));
    this.usualLoop = this.loopReach(this.fullWidth / 2);
    const loopsAt = this.hasNames ? this.foot + this.usualLoop : 0;
    this.knots = setting.centres.map((centre) => this.at(centre, loopsAt));
    this.feet = this.placeFeet();
    const spans = [...this.feet.values()].map(([start, end]) => Math.abs(end - start));
    this.longest = spans.length ? Math.max(...spans) : 1;
  }

  /**
   * @param {number} along from the line's start
   * @param {number} across from its middle, towards the arcs to later words
   */
  at(along, across) {
    const { box, seen, setting } = this;
    const [x, y] = box.middle;
    const fromMiddle = along - setting.length / 2;
    if (setting.runsDown) return [x + across, y - fromMiddle - seen.y * box.height * seen.zoom];
    return [x + fromMiddle - seen.x * box.width * seen.zoom, y + across];
  }

  /**
   * The outer radius of a word's self-loop.
   * @param {number} width
   */
  loopReach(width) {
    return this.hole + (width * SIZES.wordLoopWidth) / 2;
  }

  /**
   * The first is on top, or at the left.
   * @param {number} row
   */
  tier(row) {
    const { tiers, tierDepth, runsDown } = this.setting;
    const offset = ((row % tiers) - (tiers - 1) / 2) * tierDepth;
    return runsDown ? offset : -offset;
  }

  /**
   * Where each arc starts and ends, along the line, by its sender and receiver.
   * @returns {Map<string, number[]>}
   */
  placeFeet() {
    const { senders, receivers, cut } = this.scene;
    const pairs = [...senders.map((sender, edge) => [sender, receivers[edge]]), ...cut];
    const arcs = pairs.filter(([sender, receiver]) => sender !== receiver);
    const receiversOf = this.words.map(() => new Set());
    const sendersOf = this.words.map(() => new Set());
    for (const [sender, receiver] of arcs) {
      receiversOf[sender].add(receiver);
      sendersOf[receiver].add(sender);
    }
    const feet = new Map();
    for (const [sender, receiver] of arcs) {
      const start = this.footOf(sender, receiver, [...receiversOf[sender]], true);
      const end = this.footOf(receiver, sender, [...sendersOf[receiver]], false);
      feet.set(`${sender} ${receiver}`, [start, end]);
    }
    return feet;
  }

  /**
   * The longest arc stands nearest the word's middle, so that a word's arcs do not cross.
   * @param {number} row
   * @param {number} other
   * @param {number[]} others
   * @param {boolean} isWide
   */
  footOf(row, other, others, isWide) {
    const { centres } = this.setting;
    const way = other > row ? 1 : -1;
    const beside = others.filter((each) => (each - row) * way > 0);
    const longer = beside.filter((each) => (each - other) * way > 0).length;
    const room = Math.abs(centres[row + way] - centres[row]) * SIZES.feetShare;
    const passesLoop = this.hasNames && isWide === way > 0;
    const clear = passesLoop ? Math.min(room / 2, this.usualLoop) : 0;
    const widest = this.fullWidth * (isWide ? SIZES.wideFootStep : SIZES.tipFootStep);
    const step = Math.min(widest, (room - clear) / beside.length);
    return centres[row] + way * (clear + (longer + 0.5) * step);
  }

  /**
   * Half an ellipse.
   * @param {number} sender
   * @param {number} receiver
   */
  course(sender, receiver) {
    const [start, end] = /** @type {number[]} */ (this.feet.get(`${sender} ${receiver}`));
    const span = Math.abs(end - start);
    const unbounded = this.rise * (span / this.longest) ** SIZES.arcRisePower;
    const height = Math.min(unbounded, span * SIZES.steepestArc);
    const side = receiver > sender ? 1 : -1;
    return range(SIZES.arcSteps + 1).map((step) => {
      const turn = (Math.PI * step) / SIZES.arcSteps;
      const along = start + ((end - start) * (1 - Math.cos(turn))) / 2;
      return this.at(along, side * (this.foot + height * Math.sin(turn)));
    });
  }

  /**
   * @param {Outlines} outlines
   * @param {number} sender
   * @param {number} receiver
   * @param {number} width
   */
  addOutline(outlines, sender, receiver, width) {
    if (sender !== receiver) addTapered(outlines, this.course(sender, receiver), width);
    else addRing(outlines, this.knots[sender], this.hole, width * SIZES.wordLoopWidth);
  }

  /**
   * @param {number} sender
   * @param {number} receiver
   */
  middleOf(sender, receiver) {
    if (sender === receiver) return this.knots[sender];
    return this.course(sender, receiver)[SIZES.arcSteps / 2];
  }

  /**
   * The width and height of a word with its part of speech; null where words are dots.
   * @param {number} row
   */
  sizeOf(row) {
    const { font, tagFont } = this.setting;
    if (!font) return null;
    const word = this.words[row];
    const width = row === this.scene.lit ? word.width * BOLD_WIDTH : word.width;
    return wordSize({ ...word, width }, font, tagFont);
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  rowAt(x, y) {
    if (!this.hasNames) return super.rowAt(x, y);
    return this.points.findIndex((point, row) => {
      const [width, height] = /** @type {number[]} */ (this.sizeOf(row));
      return Math.abs(point[0] - x) <= width / 2 && Math.abs(point[1] - y) <= height / 2;
    });
  }
}
