// What a panel shows, and where that falls in pixels. scene.py is its twin, but cannot zoom.
import { SIZES } from "./constants.js";
import { clamp } from "./util.js";

/** @import { Cutout } from "./cutout.js" */
/** @import { Letters, Look, Word } from "./data.js" */
/** @import { PanelSpec } from "./panels.js" */

/** @typedef {{zoom: number, x: number, y: number}} Zoom x and y are shares of the panel's size */

/**
 * @typedef {object} Formula as formula.py gives it
 * @property {number[][]} strokes
 * @property {Letters[]} letters
 * @property {Map<string, number>} clearances by the sender's and the receiver's row
 */

/** @type {Zoom} */
export const UNZOOMED = { zoom: 1, x: 0, y: 0 };

// A node answers to a pointer this near its centre.
const NODE_REACH_RADII = 1.2;
const NODE_REACH_PIXELS = 5;

/** Placed nodes and the edges between them. With a focus, it is row 0 and its ring follows. */
export class Scene {
  /** @type {number[][]} */
  positions = [];
  /** @type {(string | null)[]} null for the summed rest */
  ids = [];
  /** @type {string[]} */
  names = [];
  /** @type {Look[]} */
  looks = [];
  /** @type {number[]} each node's, where its look has a scale */
  numbers = [];
  /** @type {number[]} as rows of `positions` */
  senders = [];
  /** @type {number[]} */
  receivers = [];
  /** Of an edge whose size is 1. */
  width = 0;
  /** An edge keeps to one side, beside its reverse. */
  paired = true;
  /** @type {number | null} the number of the focus's neighbours; null in a whole graph */
  ring = null;
  /** @type {number[]} the edges that may show their number */
  own = [];
  /** The last node and edge stand for the neighbours that do not fit. */
  hasRest = false;
  /** @type {string[]} sentences on what is left out */
  hidden = [];
  /** @type {Formula | null} of a molecule, whose positions are then in bond lengths */
  formula = null;
  /** @type {Word[] | null} of a sentence that is drawn on a line */
  words = null;
  /** Words and atoms need not be. */
  isColoured = true;
  /** @type {number | null} the word whose arcs, which are `own`, stand out */
  lit = null;
  /** @type {number[][]} the sender's and the receiver's row of each edge that was cut */
  cut = [];

  /** @param {Partial<Scene>} fields */
  constructor(fields) {
    Object.assign(this, fields);
  }

  get isWhole() {
    return this.ring === null;
  }

  get isMolecule() {
    return this.formula !== null;
  }

  get isCrowded() {
    return (this.ring ?? 0) > SIZES.crowdedRing;
  }

  /** @param {number} edge */
  isRest(edge) {
    return this.hasRest && edge === this.senders.length - 1;
  }

  /**
   * The other end of one of the focus's edges; 0 for its self-loop.
   * @param {number} edge
   */
  farRow(edge) {
    return Math.max(this.senders[edge], this.receivers[edge]);
  }
}

/**
 * @typedef {object} Measures
 * @property {number[]} values
 * @property {number[]} tones −1 to 1 on the colour scale
 * @property {number} digits
 * @property {number[]} [equal] each edge's α under a plain average
 * @property {number} [fullDifference] the end of the scale, if the values are differences
 * @property {number} [fullWeight] the end of the scale, if the values do not sum to 1
 * @property {number} [hideBelow]
 * @property {Panel | null} [halo] a read-out, with a value for each node
 */

/** A scene with a value on each edge. */
export class Panel {
  /**
   * @param {Cutout} cutout
   * @param {PanelSpec} spec
   * @param {Measures} measures
   */
  constructor(cutout, spec, measures) {
    const { values, fullDifference = 0, fullWeight = 0, hideBelow = 0 } = measures;
    this.cutout = cutout;
    this.scene = cutout.scene;
    this.spec = spec;
    this.values = values;
    this.tones = measures.tones;
    this.digits = measures.digits;
    this.equal = measures.equal ?? [];
    this.fullDifference = fullDifference;
    /** @type {Panel | null} */
    this.halo = measures.halo ?? null;
    /** What is drawn as width, or as a halo's area. */
    this.sizes = values.map((value) => {
      if (fullDifference) return (Math.abs(value) / fullDifference) * SIZES.fullDifferenceSize;
      // The summed rest may be more than any one edge can.
      return Math.min(Math.abs(value) / (fullWeight || 1), 1);
    });
    this.isShown = values.map((value) => Math.abs(value) >= hideBelow);
    const { senders, receivers, cut, own, lit } = this.scene;
    for (const [sender, receiver] of cut) {
      const edge = senders.findIndex((each, at) => each === sender && receivers[at] === receiver);
      if (edge >= 0) this.isShown[edge] = false;
    }
    this.isFaded = values.map((_, edge) => lit !== null && !own.includes(edge));
  }

  /** A difference has only its own colours. */
  get hasColouredNodes() {
    return this.scene.isColoured && !this.fullDifference;
  }

  /** @param {number} edge */
  text(edge, moreDigits = 0) {
    const value = this.values[edge];
    const digits = this.digits + moreDigits;
    const rounded = Math.floor(Math.abs(value) * 10 ** digits + 0.5) / 10 ** digits;
    const number = rounded.toFixed(digits);
    if (!this.fullDifference || !rounded) return number;
    return value < 0 ? `−${number}` : `+${number}`;
  }
}

/** In pixels, with y upwards. */
export class Box {
  /**
   * @param {number} left
   * @param {number} bottom
   * @param {number} right
   * @param {number} top
   */
  constructor(left, bottom, right, top) {
    this.left = left;
    this.bottom = bottom;
    this.right = right;
    this.top = top;
    this.width = right - left;
    this.height = top - bottom;
    this.side = Math.min(this.width, this.height);
    this.middle = [(left + right) / 2, (bottom + top) / 2];
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  contains(x, y) {
    return this.left <= x && x <= this.right && this.bottom <= y && y <= this.top;
  }
}

/** A scene fitted into a box. */
export class Frame {
  /**
   * @param {Scene} scene
   * @param {Box} box
   * @param {number} [font]
   * @param {Zoom} [seen]
   */
  constructor(scene, box, font, seen = UNZOOMED) {
    this.scene = scene;
    this.box = box;
    this.seen = seen;
    this.hasNames = hasRoomForNames(box);
    this.font = font ?? fontFor(scene, box);

    const bounds = extent(scene);
    this.centre = bounds.middle;
    this.unit = this.fit(
      Math.max(bounds.width, SIZES.smallestSpan),
      Math.max(bounds.height, SIZES.smallestSpan),
    );
    this.zoomedUnit = this.unit * seen.zoom;
    // Nodes and edges are measured in this, so that a sparse scene's are not blown up.
    // It grows more slowly than distances, so that zooming in pulls a tangle apart.
    this.markScale = Math.min(this.unit, box.side * SIZES.largestMarkScale) * Math.sqrt(seen.zoom);
    this.radius = Math.max(SIZES.smallestRadius, this.markScale * nodeRadius(scene));
    this.points = scene.positions.map((position) => this.place(position[0], position[1]));
  }

  /**
   * The pixels to one of the scene's units, at which these spans fill the box.
   * @param {number} across
   * @param {number} up
   */
  fit(across, up) {
    const { width, height } = this.box;
    if (this.scene.isMolecule) {
      const [beside, above] = SIZES.moleculePadding;
      return Math.min(width / (across + beside), height / (up + above), SIZES.longestBond);
    }
    const [beside, above] = this.margins();
    return Math.min((width - 2 * beside) / across, (height - 2 * above) / up);
  }

  /**
   * At each side, and above and below.
   * @returns {[number, number]}
   */
  margins() {
    const { scene, box } = this;
    const radii = scene.isWhole ? SIZES.wholeMargin : SIZES.focusMargin;
    const forNodes = box.side * nodeRadius(scene) * radii;
    const isTangle = scene.isWhole && scene.names.length > SIZES.fewNodes;
    if (isTangle || !this.hasNames) {
      const margin = Math.max(SIZES.bareMargin, forNodes);
      return [margin, margin];
    }

    const forNames = box.side * SIZES.nameMargin + SIZES.lineHeight * this.font;
    const margin = Math.max(forNames, forNodes);
    if (!scene.isCrowded) return [margin, margin];
    const ringNames = scene.names.slice(1, 1 + (scene.ring ?? 0));
    const longest = Math.max(...ringNames.map((name) => [...name].length));
    const forLongest = SIZES.letterWidth * this.font * (longest + SIZES.numberLetters);
    return [Math.min(box.width / SIZES.widthPerSideMargin, forLongest), margin];
  }

  /**
   * From the scene's units to pixels.
   * @param {number} x
   * @param {number} y
   */
  place(x, y) {
    const { box, centre, unit, seen } = this;
    return [
      box.middle[0] + ((x - centre[0]) * unit - seen.x * box.width) * seen.zoom,
      box.middle[1] + ((y - centre[1]) * unit - seen.y * box.height) * seen.zoom,
    ];
  }

  /**
   * The area outside the node is the read-out's α. An atom has no disc to be outside of.
   * @param {number} size
   */
  haloRadius(size) {
    if (this.scene.isMolecule) return Math.sqrt(size) * this.markScale * SIZES.atomHaloReach;
    return Math.sqrt(this.radius ** 2 + size * (this.markScale * SIZES.haloReach) ** 2);
  }

  /** @param {number} size */
  widthOf(size) {
    return size * this.scene.width * this.markScale;
  }

  /**
   * Of the hole in a node's self-loop.
   * @param {number} row
   */
  loopRadius(row) {
    const isFocus = row === 0 && !this.scene.isWhole;
    if (isFocus) return (this.markScale * this.scene.width) / 2;
    return this.radius * SIZES.loopRadius;
  }

  /**
   * Where an edge has its hover text.
   * @param {number} sender
   * @param {number} receiver
   */
  middleOf(sender, receiver) {
    const along = SIZES.hoverAt;
    const lifted = sender === receiver ? 2 * this.loopRadius(sender) : 0;
    const [x0, y0] = this.points[sender];
    const [x1, y1] = this.points[receiver];
    return [(1 - along) * x0 + along * x1, (1 - along) * y0 + along * y1 + lifted];
  }

  /**
   * The points along the middle of an edge that is this wide.
   * @param {number} sender
   * @param {number} receiver
   * @param {number} width
   */
  course(sender, receiver, width) {
    const [x0, y0] = this.points[sender];
    const [x1, y1] = this.points[receiver];
    const [dx, dy] = this.direction(sender, receiver);
    const inset = Math.min(this.radius, Math.hypot(x1 - x0, y1 - y0) / SIZES.lengthPerInset);
    const aside = this.scene.paired ? width / 2 : 0;
    return [
      [x0 + dx * inset + dy * aside, y0 + dy * inset - dx * aside],
      [x1 - dx * inset + (dy * aside) / 4, y1 - dy * inset - (dx * aside) / 4],
    ];
  }

  /**
   * The width and height of a node that is not round, or else null.
   * @param {number} _row
   * @returns {number[] | null}
   */
  sizeOf(_row) {
    return null;
  }

  /**
   * The node under a point, or −1.
   * @param {number} x
   * @param {number} y
   */
  rowAt(x, y) {
    let found = -1;
    let nearest = this.radius * NODE_REACH_RADII + NODE_REACH_PIXELS;
    for (let row = 0; row < this.points.length; row++) {
      const distance = Math.hypot(this.points[row][0] - x, this.points[row][1] - y);
      if (distance < nearest) {
        found = row;
        nearest = distance;
      }
    }
    return found;
  }

  /**
   * A unit vector from one row to another; downwards if they are in one place.
   * @param {number} start
   * @param {number} end
   */
  direction(start, end) {
    const dx = this.points[end][0] - this.points[start][0];
    const dy = this.points[end][1] - this.points[start][1];
    const length = Math.hypot(dx, dy);
    return length ? [dx / length, dy / length] : [0, -1];
  }

  /**
   * A zoom may have moved a node out of the box.
   * @param {number} row
   */
  isInside(row) {
    return this.box.contains(this.points[row][0], this.points[row][1]);
  }
}

/** @param {Box} box */
function hasRoomForNames(box) {
  const [width, side] = SIZES.stripForNames;
  return box.side >= SIZES.sideForNames || (box.width >= width && box.side >= side);
}

/**
 * @param {Scene} scene
 * @param {Box} box
 */
function fontFor(scene, box) {
  const hasFew = scene.names.length <= SIZES.fewNodes;
  const sidePerFont = hasFew ? SIZES.sidePerFont : SIZES.crowdedSidePerFont;
  return clamp(Math.floor(box.side / sidePerFont), SIZES.smallestFont, SIZES.largestFont);
}

/**
 * What must be in view, in the scene's units.
 * @param {Scene} scene
 */
function extent(scene) {
  return boundsOf(scene.isWhole ? scene.positions : [...scene.positions, ...SIZES.focusExtent]);
}

/** @param {number[][]} points */
export function boundsOf(points) {
  const xs = points.map((point) => point[0]);
  const ys = points.map((point) => point[1]);
  return new Box(Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys));
}

/**
 * In marks.
 * @param {Scene} scene
 */
function nodeRadius(scene) {
  if (scene.isMolecule) return SIZES.atomRadius;
  const alone = scene.isWhole ? SIZES.wholeRadius : SIZES.focusRadius;
  return Math.min(SIZES.largestRadius, alone / Math.sqrt(scene.names.length));
}
