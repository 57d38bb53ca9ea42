// The graph, drawn by the viewer's own code, for one kind of layer or for all four.
import { panelTraces } from "../drawing/marks.js";
import { Box, Frame, Panel, Scene } from "../drawing/scene.js";
import { liftTone } from "../drawing/theme.js";
import { clamp, sum } from "../drawing/util.js";
import { tr } from "../drawing/words.js";
import { forward } from "./forward.js";
import { FAINT, kindName, labelLook, labelName, predictedLook } from "./looks.js";
import { KINDS, tidy } from "./setup.js";
import { lineTrace, markerTrace, nameLabel, textTrace } from "./surface.js";
import { marksOf } from "./training.js";

/** @import { Hearing } from "./forward.js" */
/** @import { Playground } from "./playground.js" */
/** @import { Kind, Setup } from "./setup.js" */
/** @import { Handle, Picture } from "./surface.js" */

const EDGE_WIDTH = 0.11; // of the panel's shorter side, when α is 1
const TITLE_ROOM = 22;
const KEY_STEP_IN_NETWORK = 0.05;

/**
 * Where each α falls on the viewer's colour scale.
 * @param {Hearing} hearing
 */
export function tonesOf({ alpha }) {
  const equalShare = sum(alpha) / alpha.length;
  return alpha.map((each) => liftTone(each / equalShare, 1));
}

/** It does not refit itself, or the graph would slide away from a dragged node. */
class FixedFrame extends Frame {
  /**
   * @param {Scene} scene
   * @param {Box} box
   */
  constructor(scene, box) {
    super(scene, box);
    this.markScale = box.side;
    this.radius = clamp(box.side / 22, 9, 22);
    this.font = clamp(Math.round(box.side / 22), 13, 18);
    this.hasNames = true;
    this.reach = [box.width / 2 - 1.6 * this.radius, box.height / 2 - 2.2 * this.radius];
    this.points = scene.positions.map((position) =>
      position.map((share, axis) => box.middle[axis] + share * this.reach[axis]),
    );
  }

  /** @param {number[]} point */
  positionOf(point) {
    return point.map((pixels, axis) =>
      tidy((pixels - this.box.middle[axis]) / this.reach[axis], 1),
    );
  }
}

/**
 * @param {Setup} setup
 * @param {Kind} kind
 * @param {Box} box
 */
function networkCell(setup, kind, box) {
  const { nodes, focus, step } = setup;
  const pass = forward(setup, kind);
  const { hearings } = pass.heads[setup.head];
  const receivers = hearings.flatMap(({ senders }, receiver) => senders.map(() => receiver));
  const scene = new Scene({
    positions: nodes.map((node) => node.at),
    names: nodes.map((node) => node.name),
    looks: nodes.map((node) => labelLook(node.label)),
    senders: hearings.flatMap((hearing) => hearing.senders),
    receivers,
    own: receivers.flatMap((receiver, edge) => (receiver === focus ? [edge] : [])),
    width: EDGE_WIDTH,
  });
  const values = hearings.flatMap((hearing) => hearing.alpha);
  const measures = { values, tones: hearings.flatMap(tonesOf), digits: 2 };
  const panel = new Panel(/** @type {any} */ ({ scene }), /** @type {any} */ ({}), measures);
  if (step) panel.isShown = receivers.map((receiver) => receiver === focus);
  return { kind, pass, panel, frame: new FixedFrame(scene, box) };
}

/**
 * @param {Box} box
 * @param {number} index in reading order
 */
function quarterOf({ width, height }, index) {
  const left = (index % 2) * (width / 2);
  const bottom = index < 2 ? height / 2 : 0;
  return new Box(left, bottom, left + width / 2, bottom + height / 2 - TITLE_ROOM);
}

/**
 * @param {Playground} playground
 * @param {Box} box
 * @returns {Picture}
 */
export function networkPicture(playground, box) {
  const { setup, joining } = playground;
  const cells = setup.isSideBySide
    ? KINDS.map((kind, index) => networkCell(setup, kind, quarterOf(box, index)))
    : [networkCell(setup, setup.kind, box)];
  const frames = cells.map((cell) => cell.frame);
  const { radius, font } = frames[0];

  const bonds = frames.flatMap(({ points }) =>
    setup.edges.flatMap(([one, other]) => [points[one], points[other], [NaN, NaN]]),
  );
  const predicted = cells.flatMap(({ pass }) => pass.logits.map(predictedLook));
  const badges = frames.flatMap(({ points }) => points.map(([x, y]) => [x + radius, y - radius]));
  const labels = frames.flatMap(({ points }) =>
    setup.nodes.map(({ name }, node) => nameLabel(name, points[node], radius)),
  );
  const titles = setup.isSideBySide ? cells.map((cell) => cellTitle(setup, cell)) : [];

  const halos = frames.map(({ points }) => points[joining?.from ?? setup.focus]);
  const viewers = panelTraces(cells).filter(({ name }) => name !== "names" && name !== "hover");
  const beneath = [
    markerTrace(halos, { size: 4 * radius, color: "#e0b000", opacity: 0.3 }),
    // An edge whose α is near 0 both ways must still be seen to be there.
    lineTrace(bonds, { color: FAINT, width: 1 }),
  ];
  const attention = viewers.filter((trace) => !trace.marker);
  const nodes = [...viewers.filter((trace) => trace.marker), textTrace(labels, font)];
  const predictions = [
    markerTrace(badges, {
      size: radius,
      symbol: "star",
      color: predicted.map((look) => look.colour),
      line: { width: 1, color: "#fff" },
    }),
    textTrace(titles, font),
  ];
  if (joining?.line) attention.push(lineTrace(joining.line, { width: 3, dash: "3px,3px" }));
  const handles = cells.flatMap(({ kind, frame }) =>
    setup.nodes.map((_, node) => nodeHandle(playground, kind, frame, node)),
  );
  return { layers: [beneath, attention, nodes, predictions], handles };
}

/**
 * @param {Setup} setup
 * @param {ReturnType<typeof networkCell>} cell
 */
function cellTitle(setup, { kind, pass, frame: { box } }) {
  const { right, total } = marksOf(setup, pass);
  const marks = total ? ` ✓${right}/${total}` : "";
  const text = `${kind === setup.kind ? "▸ " : ""}${kindName(kind)}${marks}`;
  return { at: [box.middle[0], box.top + TITLE_ROOM / 2], text };
}

/**
 * @param {Playground} playground
 * @param {Kind} kind
 * @param {FixedFrame} frame
 * @param {number} node
 * @returns {Handle}
 */
function nodeHandle(playground, kind, frame, node) {
  const { setup } = playground;
  const dot = setup.nodes[node];
  const isJoining = playground.tool === "join";
  return {
    key: setup.isSideBySide ? `${kind} ${node}` : String(node),
    label: tr("Node {name}, {colour}", { name: dot.name, colour: labelName(dot.label) }),
    at: frame.points[node],
    isCopy: kind !== setup.kind,
    press: () => playground.useTool(node),
    remove: () => playground.useTool(node, "remove"),
    drag(to) {
      if (isJoining) playground.joining = { from: node, line: [frame.points[node], to] };
      else dot.at = frame.positionOf(to);
      playground.changed();
    },
    drop([x, y]) {
      if (isJoining) playground.finishJoining(frame.rowAt(x, y));
    },
    nudge(by) {
      dot.at = dot.at.map((share, axis) => tidy(share + by[axis] * KEY_STEP_IN_NETWORK, 1));
      playground.changed();
    },
  };
}
