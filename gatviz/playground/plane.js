// The plane of features: each node as a point, the arrows of a, and the chosen node's calculation.
import { traceOf } from "../drawing/constants.js";
import { addWedge } from "../drawing/geometry.js";
import { stepColour, tinted, toneStep } from "../drawing/theme.js";
import { clamp, range } from "../drawing/util.js";
import { tr } from "../drawing/words.js";
import { STEP } from "./calculation.js";
import { dot, elu } from "./forward.js";
import { ARROW_COLOURS, FAINT, figures, labelLook, pairText, predictedLook } from "./looks.js";
import { tonesOf } from "./network.js";
import { ARROWS, MOST, tidy } from "./setup.js";
import { PEN_UP, lineTrace, markerTrace, nameLabel, textTrace } from "./surface.js";

/** @import { Trace } from "../drawing/constants.js" */
/** @import { Box } from "../drawing/scene.js" */
/** @import { Pass } from "./forward.js" */
/** @import { Playground } from "./playground.js" */
/** @import { Arrow, Setup } from "./setup.js" */
/** @import { Handle, Picture } from "./surface.js" */

const PLANE_MARGIN = 16;
const KEY_STEP_IN_PLANE = 0.1;
const ARROW_HEAD = 14;
const ORIGIN = [0, 0];
const ARROW_MARKUP = { a_sender: "a<sub>s</sub>", a_receiver: "a<sub>r</sub>", a: "a" };
const WORKING_COLOUR = "#e8590c";

/** One drawing of the plane, built from the bottom up. */
class Plane {
  /** @type {Trace[]} */
  traces = [];
  /** @type {{at: number[], text: string}[]} */
  labels = [];

  /**
   * @param {Setup} setup
   * @param {Pass} pass
   * @param {Box} box
   */
  constructor(setup, pass, box) {
    this.setup = setup;
    this.pass = pass;
    this.box = box;
    this.unit = (box.side / 2 - PLANE_MARGIN) / MOST.value;
    this.radius = clamp(box.side / 30, 11, 17);
    this.head = setup.heads[setup.head];
    this.hearing = pass.heads[setup.head].hearings[setup.focus];
    this.z = this.hearing.senders.map((sender) => pass.heads[setup.head].z[sender]);
  }

  /** @type {(point: number[]) => number[]} */
  place = (point) => point.map((value, axis) => this.box.middle[axis] + value * this.unit);

  /** @type {(pixels: number[]) => number[]} */
  valueAt = (pixels) => pixels.map((each, axis) => (each - this.box.middle[axis]) / this.unit);

  /** @type {(points: number[][], line: Trace, more?: Trace) => void} */
  addLine(points, line, more) {
    this.traces.push(lineTrace(points.map(this.place), line, more));
  }

  /** @type {(point: number[], text: string) => void} away from the middle, which is busiest */
  addLabel(point, text) {
    const [x, y] = this.place(point);
    const rise = (point[1] < 0 ? -1 : 1) * (this.radius + 12);
    const isInView = this.box.contains(x, y + 1.4 * rise);
    this.labels.push({ at: [x, isInView ? y + rise : y - rise], text });
  }

  /** @type {(arrows: number[][][], colour: string, width?: number) => void} each from and to */
  addArrows(arrows, colour, width = 3) {
    const strokes = arrows.flatMap((ends) => {
      const [[x0, y0], [x1, y1]] = ends.map(this.place);
      const angle = Math.atan2(y1 - y0, x1 - x0);
      const length = Math.min(ARROW_HEAD, Math.hypot(x1 - x0, y1 - y0) / 2);
      const [left, right] = [angle - 0.45, angle + 0.45].map((turn) => [
        x1 - length * Math.cos(turn),
        y1 - length * Math.sin(turn),
      ]);
      return [[x0, y0], [x1, y1], PEN_UP, left, [x1, y1], right, PEN_UP];
    });
    this.traces.push(lineTrace(strokes, { color: colour, width }));
  }

  gridTrace() {
    const end = MOST.value;
    /** @param {number} at */
    const cross = (at) => [[at, -end], [at, end], PEN_UP, [-end, at], [end, at], PEN_UP];
    const stops = range(2 * end + 1).map((stop) => stop - end);
    // The axes are drawn three times over, which darkens them without another trace.
    const points = [...stops, 0, 0].flatMap(cross).map(this.place);
    return lineTrace(points, { color: "rgba(154,160,170,0.25)", width: 1 });
  }

  addHull() {
    const fill = { fill: "toself", fillcolor: "rgba(224,176,0,0.14)" };
    this.addLine(hullOf(this.z), { color: "#e0b000", width: 1.5 }, fill);
  }

  /** From each sender's features to its z, unless W leaves them where they are. */
  addProjections() {
    const moves = this.hearing.senders.map((sender, at) => [
      this.setup.nodes[sender].h,
      this.z[at],
    ]);
    if (moves.every(([h, z]) => String(h) === String(z))) return;
    this.addArrows(moves, FAINT, 1.5);
    this.traces.push(markerTrace(this.z.map(this.place), { size: 10, color: "#e0b000" }));
  }

  /** In GAT, a sender's part of the score is how far it lies along the sender's arrow. */
  addShadows() {
    const a = this.head.a_sender;
    if (!dot(a, a)) return;
    /** @param {number} times */
    const along = (times) => a.map((each) => each * times);
    const far = (4 * MOST.value) / Math.hypot(...a);
    const drops = this.z.flatMap((z) => [z, along(dot(a, z) / dot(a, a)), PEN_UP]);
    const line = { color: ARROW_COLOURS.a_sender, width: 1.5, dash: "4px,4px" };
    this.addLine([along(-far), along(far), PEN_UP, ...drops], line);
  }

  /** Each sender pulls the new value, by a wedge like its edge's. */
  addPulls() {
    const { alpha, value } = this.hearing;
    for (const [at, tone] of tonesOf(this.hearing).entries()) {
      const outline = { x: [], y: [] };
      const width = 2 * this.radius * alpha[at];
      addWedge(outline, this.place(this.z[at]), this.place(value), width, 0, false);
      const color = stepColour(toneStep(tone), false);
      this.traces.push(
        traceOf("edges", { ...outline, fillcolor: color, line: { color, width: 1 } }),
      );
    }
  }

  /** Each α z, tip to tail. */
  addTerms() {
    let reached = ORIGIN;
    const terms = this.z.map((z, at) => {
      const from = reached;
      reached = from.map((each, axis) => each + this.hearing.alpha[at] * z[axis]);
      return [from, reached];
    });
    this.addLine(
      this.z.flatMap((z) => [ORIGIN, z, PEN_UP]),
      { width: 1.5, dash: "4px,4px" },
    );
    this.addArrows(terms, WORKING_COLOUR);
  }

  /** @param {number[]} point */
  addNewValue(point) {
    const color = predictedLook(this.pass.logits[this.setup.focus]).colour;
    const marker = {
      symbol: "star",
      size: 1.5 * this.radius,
      color,
      line: { width: 1, color: "#fff" },
    };
    this.traces.push(markerTrace([this.place(point)], marker));
  }

  /** @param {Arrow} arrow */
  addAttentionArrow(arrow) {
    const tip = this.head[arrow];
    const colour = ARROW_COLOURS[arrow];
    this.addArrows([[ORIGIN, tip]], colour, 4);
    this.addLabel(tip, tinted(ARROW_MARKUP[arrow], colour));
  }

  addNodes() {
    const { nodes } = this.setup;
    const points = nodes.map((node) => this.place(node.h));
    const looks = nodes.map((node) => labelLook(node.label));
    const marker = {
      size: 2 * this.radius,
      color: looks.map((look) => look.colour),
      symbol: looks.map((look) => look.symbol),
      opacity: nodes.map((_, node) => (this.hearing.senders.includes(node) ? 1 : 0.55)),
    };
    this.traces.push(markerTrace(points, marker));
    this.labels.push(...nodes.map(({ name }, node) => nameLabel(name, points[node], this.radius)));
  }

  addStep() {
    const { step, kind } = this.setup;
    const { scores, alpha, value } = this.hearing;
    /** @type {(texts: string[]) => void} */
    const labelSenders = (texts) => this.z.forEach((z, at) => this.addLabel(z, texts[at]));
    if (step === STEP.project) {
      labelSenders(this.z.map(pairText));
    } else if (step === STEP.score) {
      if (kind === "gat") this.addShadows();
      if (kind !== "gcn") labelSenders(scores.map((score) => `e ${figures(score)}`));
    } else if (step === STEP.activate) {
      this.addArrows([[value, value.map(elu)]], WORKING_COLOUR);
      this.addLabel(value.map(elu), pairText(value.map(elu)));
    } else {
      if (step === STEP.sum) this.addTerms();
      else this.addPulls();
      labelSenders(alpha.map((each) => `α ${figures(each)}`));
    }
  }
}

/**
 * @param {Playground} playground
 * @param {Pass} pass
 * @param {Box} box
 * @returns {Picture}
 */
export function planePicture(playground, pass, box) {
  const { setup } = playground;
  const { step } = setup;
  const plane = new Plane(setup, pass, box);
  const { value } = plane.hearing;
  // The sum's own arrows start at the origin too.
  const arrows = step >= STEP.sum ? [] : ARROWS[setup.kind];
  plane.addHull();
  plane.addProjections();
  plane.addStep();
  for (const arrow of arrows) plane.addAttentionArrow(arrow);
  plane.addNodes();
  if (!step || step >= STEP.sum) plane.addNewValue(step === STEP.activate ? value.map(elu) : value);
  plane.traces.push(textTrace(plane.labels, Math.round(plane.radius) + 2));

  /** @type {(key: string, name: string, point: number[]) => Handle} */
  function handleOf(key, name, point) {
    /** @param {number[]} to */
    function move(to) {
      to.forEach((each, axis) => (point[axis] = tidy(each)));
      playground.changed();
    }
    return {
      key,
      label: `${name} ${pairText(point)}`,
      at: plane.place(point),
      drag: (to) => move(plane.valueAt(to)),
      nudge: (by) => move(point.map((each, axis) => each + by[axis] * KEY_STEP_IN_PLANE)),
    };
  }
  const names = {
    a_sender: tr("The sender's arrow"),
    a_receiver: tr("The receiver's arrow"),
    a: "a",
  };
  const handles = [
    ...setup.nodes.map(({ name, h }, node) => ({
      ...handleOf(String(node), tr("Features of {name}", { name }), h),
      press: () => playground.useTool(node, "choose"),
    })),
    ...arrows.map((arrow) => handleOf(arrow, names[arrow], plane.head[arrow])),
  ];
  return { layers: [[plane.gridTrace()], plane.traces], handles };
}

/**
 * The convex hull as a closed path, by Andrew's monotone chain.
 * @param {number[][]} points
 */
function hullOf(points) {
  /** @type {(a: number[], b: number[], c: number[]) => boolean} */
  const turnsLeft = (a, b, c) => (b[0] - a[0]) * (c[1] - a[1]) > (b[1] - a[1]) * (c[0] - a[0]);
  /** @param {number[][]} ordered */
  function chainOf(ordered) {
    /** @type {number[][]} */
    const chain = [];
    for (const point of ordered) {
      while (
        chain.length > 1 &&
        !turnsLeft(chain[chain.length - 2], chain[chain.length - 1], point)
      ) {
        chain.pop();
      }
      chain.push(point);
    }
    return chain;
  }
  const sorted = points.toSorted((a, b) => a[0] - b[0] || a[1] - b[1]);
  return [...chainOf(sorted), ...chainOf(sorted.toReversed())];
}
