// Names and numbers placed where they cover nothing. labels.py is its twin.
import { SIZES } from "./constants.js";
import { plain } from "./theme.js";
import { clamp, range, shorten } from "./util.js";

/** @import { Frame, Panel } from "./scene.js" */

/**
 * @typedef {{x: number, y: number, text: string}} Label
 * @typedef {{x: number, y: number, dx: number, dy: number, gap: number}} Spot
 *   a place to try for a label: `gap` away from a point, in the direction (dx, dy)
 * @typedef {{x: number, y: number, halfWidth: number, halfHeight: number}} Patch
 *   the room that a node or a label takes up, around its centre
 */

/**
 * @param {Patch} a
 * @param {Patch} b
 */
function overlaps(a, b) {
  return (
    Math.abs(a.x - b.x) < a.halfWidth + b.halfWidth &&
    Math.abs(a.y - b.y) < a.halfHeight + b.halfHeight
  );
}

/** Places the most telling labels first. One that finds no room is left to the hover text. */
export class Placer {
  /**
   * @param {Frame} frame
   * @param {Panel} panel
   */
  constructor(frame, panel) {
    this.frame = frame;
    this.panel = panel;
    this.scene = panel.scene;
    this.area = frame.box.width * frame.box.height;
    /** @type {Patch[]} */
    this.taken = [];
    /** @type {Label[]} */
    this.names = [];
    /** @type {Label[]} */
    this.values = [];
    /** @type {number[][][]} each from a node to its name */
    this.leaders = [];
  }

  placeAll() {
    const { frame, panel, scene } = this;
    if (panel.halo && frame.radius >= SIZES.lettered) this.numberHalos(panel.halo);

    const inside = range(scene.names.length).filter((row) => frame.isInside(row));
    const isRoomy = frame.hasNames && inside.length * SIZES.roomPerName <= this.area;
    if (scene.isWhole && (scene.isMolecule || !isRoomy)) return this;
    const rows = isRoomy ? inside : range(1 + (scene.ring ?? 0));
    this.keepClear(rows);
    if (frame.hasNames) this.labelFully(rows);
    else if (!scene.isCrowded) this.numberStrongest();
    return this;
  }

  /**
   * The edges with the nodes at their far ends, then the nodes that are left.
   * @param {number[]} rows
   */
  labelFully(rows) {
    const { scene } = this;
    const named = new Set();
    let edges = this.edgesInTurn();
    if (scene.isCrowded) {
      // At two hops, more of the focus's neighbours stand among the outer nodes.
      const onRing = edges.filter((edge) => this.leadsToRing(edge));
      this.nameInColumns(onRing.filter((edge) => this.frame.isInside(scene.farRow(edge))));
      for (const edge of onRing) named.add(scene.farRow(edge));
      edges = edges.filter((edge) => scene.farRow(edge) === 0);
    }
    for (const edge of edges) {
      const row = scene.farRow(edge);
      if (!scene.isWhole && row !== 0) {
        named.add(row);
        this.name(row);
      }
      this.number(edge);
    }

    if (!scene.isWhole) named.add(0); // the title names the focus
    for (const row of rows) {
      if (!named.has(row)) this.name(row);
    }
  }

  /** @param {number} edge */
  leadsToRing(edge) {
    const row = this.scene.farRow(edge);
    return this.scene.isRest(edge) || (0 < row && row <= (this.scene.ring ?? 0));
  }

  /**
   * A crowded ring's names and numbers, down each side of it. If any must go, the weakest.
   * @param {number[]} edges
   */
  nameInColumns(edges) {
    const { frame, scene } = this;
    const { box, points } = frame;
    const [focusX, focusY] = points[0];
    const gap = SIZES.nameGapRadii * frame.radius + SIZES.nameGapPixels;
    const reach = Math.max(...points.map(([x, y]) => Math.hypot(x - focusX, y - focusY))) + gap;
    const step = SIZES.columnStep * frame.font;
    const ways = edges.map((edge) => {
      const [dx, dy] = frame.direction(0, scene.farRow(edge));
      return { edge, dx, dy };
    });
    for (const side of [1, -1]) {
      const own = ways
        .filter(({ dx }) => dx >= -SIZES.level === (side === 1))
        .slice(0, Math.floor(box.height / step))
        .sort((a, b) => a.dy - b.dy);
      const wanted = own.map(({ dy }) => focusY + dy * (reach + step * Math.abs(dy)));
      const heights = spacedOut(wanted, step, box.bottom + step / 2, box.top - step / 2);
      for (const [at, { edge }] of own.entries()) {
        const rise = Math.max(0, Math.abs(heights[at] - focusY) - step / 2);
        const clearOfRing = Math.sqrt(Math.max(0, reach ** 2 - rise ** 2));
        const overNode = Math.abs(points[scene.farRow(edge)][0] - focusX);
        const x = focusX + side * Math.max(clearOfRing, overNode, gap / 2);
        this.nameInColumn(edge, x, heights[at], side);
      }
    }
  }

  /**
   * Outwards from this point, with a line from the node if that is not beside it.
   * @param {number} edge
   * @param {number} x
   * @param {number} y
   * @param {number} side 1 is the right
   */
  nameInColumn(edge, x, y, side) {
    const { box, font, points, radius } = this.frame;
    const row = this.scene.farRow(edge);
    const number = this.panel.text(edge);
    const room = side === 1 ? box.right - x : x - box.left;
    let name = "";
    let width = 0;
    for (const length of SIZES.nameLengths) {
      name = shorten(this.scene.names[row], length, SIZES.nameTail);
      width = widthInFonts(`${name} ${number}`) * font;
      if (width <= room) break;
    }
    const start = x - side * Math.max(0, width - room);
    const middle = start + (side * width) / 2;
    const halfHeight = font * SIZES.labelHalfHeight;
    this.taken.push({ x: middle, y, halfWidth: width / 2, halfHeight });
    this.names.push({ x: middle, y, text: `${plain(name)} <b>${number}</b>` });
    const [nodeX, nodeY] = points[row];
    if (Math.hypot(start - nodeX, y - nodeY) > radius + font) {
      this.leaders.push([points[row], [start, y]]);
    }
  }

  /** Strongest first, after the summed rest, which must never be a number without a name. */
  edgesInTurn() {
    const { scene } = this;
    const { isShown, sizes } = this.panel;
    if (scene.isWhole && scene.own.length * SIZES.roomPerNumber > this.area) return [];
    const shown = scene.own.filter((edge) => isShown[edge]);
    return shown.sort(
      (a, b) => Number(scene.isRest(b)) - Number(scene.isRest(a)) || sizes[b] - sizes[a],
    );
  }

  numberStrongest() {
    const edge = this.edgesInTurn().find((each) => !this.scene.isRest(each));
    if (edge !== undefined) this.number(edge);
  }

  /**
   * On the few nodes that stand out most.
   * @param {Panel} halo
   */
  numberHalos(halo) {
    const { frame } = this;
    const rows = range(frame.points.length);
    this.keepClear(rows);
    for (const piece of this.scene.formula?.letters ?? []) {
      const [x, y] = frame.place(piece.x, piece.y);
      const reach = piece.size * frame.zoomedUnit * SIZES.letterReach;
      this.taken.push({ x, y, halfWidth: reach, halfHeight: reach });
    }
    const gap = frame.radius + SIZES.labelPadding;
    const largest = rows.sort((a, b) => halo.sizes[b] - halo.sizes[a]).slice(0, SIZES.haloNumbers);
    for (const row of largest) {
      const isColoured = Math.abs(halo.tones[row]) > SIZES.haloNumberTone;
      if (isColoured && halo.sizes[row] > SIZES.haloNumberSize && frame.isInside(row)) {
        const [x, y] = frame.points[row];
        const spots = this.awayFromEdges(row).map(([dx, dy]) => ({ x, y, dx, dy, gap }));
        this.writeValue(halo.text(row), spots);
      }
    }
  }

  /**
   * The compass's directions, from the one that is furthest from the nodes nearby.
   * @param {number} row
   */
  awayFromEdges(row) {
    const { frame } = this;
    const [x, y] = frame.points[row];
    const reach = SIZES.nearby * frame.markScale * Math.sqrt(frame.seen.zoom);
    const ways = frame.points.flatMap((point, other) => {
      const distance = Math.hypot(point[0] - x, point[1] - y);
      return distance > 0 && distance < reach ? [frame.direction(row, other)] : [];
    });
    /** @param {number[]} way */
    function crowding(way) {
      const alignments = ways.map(([dx, dy]) => way[0] * dx + way[1] * dy);
      const most = ways.length ? Math.max(...alignments) : 0;
      return Math.floor(most * SIZES.crowdingSteps + 0.5);
    }
    return SIZES.compass.toSorted((a, b) => crowding(a) - crowding(b));
  }

  /**
   * As much of a node's name as fits.
   * @param {number} row
   */
  name(row) {
    if (!this.frame.isInside(row)) return;
    const spots = this.nameSpots(row);
    for (const length of SIZES.nameLengths) {
      const name = shorten(this.scene.names[row], length, SIZES.nameTail);
      const patch = this.takeRoom(name, spots);
      if (patch) {
        this.names.push({ x: patch.x, y: patch.y, text: plain(name) });
        return;
      }
    }
  }

  /**
   * @param {number} row
   * @returns {Spot[]}
   */
  nameSpots(row) {
    const { frame } = this;
    const [x, y] = frame.points[row];
    const [dx, dy] = this.scene.isWhole ? [0, -1] : frame.direction(0, row);
    const gap = SIZES.nameGapRadii * frame.radius + SIZES.nameGapPixels;
    const outwards = { x, y, dx, dy, gap };
    const beside = { x, y, dx: dx >= -SIZES.level ? 1 : -1, dy: 0, gap };
    const up = dy > SIZES.level ? 1 : -1;
    return [outwards, { x, y, dx: 0, dy: up, gap }, beside, { x, y, dx: 0, dy: -up, gap }];
  }

  /** @param {number} edge */
  number(edge) {
    const { frame, scene } = this;
    if (frame.isInside(scene.senders[edge]) && frame.isInside(scene.receivers[edge])) {
      this.writeValue(this.panel.text(edge), this.numberSpots(edge));
    }
  }

  /**
   * @param {number} edge
   * @returns {Spot[]}
   */
  numberSpots(edge) {
    const { frame, scene } = this;
    const sender = scene.senders[edge];
    const receiver = scene.receivers[edge];
    const [x0, y0] = frame.points[sender];
    const [x1, y1] = frame.points[receiver];
    const width = frame.widthOf(this.panel.sizes[edge]);
    if (sender === receiver) {
      const topOfLoop = 2 * frame.loopRadius(sender) + frame.radius / 2 + width / 2;
      return [{ x: x0, y: y0, dx: 0, dy: 1, gap: topOfLoop }];
    }

    // Side 1 is the wedge's right. One that is not paired tries above before below.
    const [dx, dy] = frame.direction(sender, receiver);
    let sides = [1];
    let overhang = width;
    if (!scene.paired) {
      sides = dx < -SIZES.level ? [1, -1] : [-1, 1];
      overhang = width / 2;
    }
    const spots = [];
    for (const stop of SIZES.numberStops) {
      const x = x0 + (x1 - x0) * stop;
      const y = y0 + (y1 - y0) * stop;
      const gap = overhang * (1 - stop);
      for (const side of sides) spots.push({ x, y, dx: dy * side, dy: -dx * side, gap });
    }
    return spots;
  }

  /**
   * @param {string} text
   * @param {Spot[]} spots
   */
  writeValue(text, spots) {
    const patch = this.takeRoom(text, spots);
    if (patch) this.values.push({ x: patch.x, y: patch.y, text });
  }

  /** @param {number[]} rows */
  keepClear(rows) {
    const { points, radius } = this.frame;
    for (const row of rows) {
      const [x, y] = points[row];
      this.taken.push({ x, y, halfWidth: radius, halfHeight: radius });
    }
  }

  /**
   * At the first spot where this line covers nothing and stays in the box.
   * @param {string} line
   * @param {Spot[]} spots
   * @returns {Patch | null}
   */
  takeRoom(line, spots) {
    const { box, font } = this.frame;
    const halfWidth = (widthInFonts(line) * font) / 2 + SIZES.labelPadding;
    const halfHeight = font * SIZES.labelHalfHeight;
    for (const spot of spots) {
      // Far enough out that the label's edge, and not its centre, is at the gap.
      const steepest = Math.max(Math.abs(spot.dx), Math.abs(spot.dy));
      let x = spot.x + spot.dx * (spot.gap + halfWidth / steepest);
      const y = spot.y + spot.dy * (spot.gap + halfHeight / steepest);
      x = Math.max(box.left + halfWidth, Math.min(box.right - halfWidth, x));
      const patch = { x, y, halfWidth, halfHeight };
      const isInBox = box.bottom <= y - halfHeight && y + halfHeight <= box.top;
      if (isInBox && !this.taken.some((other) => overlaps(patch, other))) {
        this.taken.push(patch);
        return patch;
      }
    }
    return null;
  }
}

/**
 * Near these ascending heights, but a step apart and between the two bounds.
 * @param {number[]} wanted
 * @param {number} step
 * @param {number} low
 * @param {number} high
 */
function spacedOut(wanted, step, low, high) {
  // Less the steps below each, they need only ascend.
  const slack = wanted.map((height, at) => height - step * at);
  return slack.map((_, at) => {
    const pushedUp = Math.max(...slack.slice(0, at + 1));
    const pushedDown = Math.min(...slack.slice(at));
    return clamp((pushedUp + pushedDown) / 2, low, high - step * (wanted.length - 1)) + step * at;
  });
}

/**
 * An estimate, since Python has no font to measure with and the twins must agree.
 * @param {string} text
 */
function widthInFonts(text) {
  let width = 0;
  for (const letter of text) {
    width += letter.charCodeAt(0) > SIZES.lastNarrowLetter ? 1 : SIZES.letterWidth;
  }
  return width;
}
