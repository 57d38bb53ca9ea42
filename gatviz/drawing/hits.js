// Which edge is under a point, and the marks that follow an edge's course: a cut and a highlight.
import { traceOf } from "./constants.js";
import { coordinatesOf } from "./marks.js";
import { clamp } from "./util.js";

/** @import { Cell } from "./marks.js" */
/** @import { Frame } from "./scene.js" */

/** @typedef {{sender: string, receiver: string}} Edge by its ends' ids */

const EDGE_SLACK = 8;
// A cut or very thin edge is taken to be this wide, which sets it apart from its reverse.
const LEAST_COURSE_WIDTH = 6;

/**
 * A panel's edges that are drawn or cut, but for self-loops and the summed rest.
 * @param {Cell} cell
 */
function touchableEdges({ panel, frame }) {
  const { senders, receivers, cut } = panel.scene;
  const edges = cut.map(([sender, receiver]) => ({ sender, receiver, width: 0 }));
  for (let edge = 0; edge < panel.values.length; edge++) {
    const sender = senders[edge];
    const receiver = receivers[edge];
    if (!panel.isShown[edge] || sender === receiver || panel.scene.isRest(edge)) continue;
    edges.push({ sender, receiver, width: frame.widthOf(panel.sizes[edge]) });
  }
  return edges;
}

/**
 * @param {Frame} frame
 * @param {{sender: number, receiver: number, width: number}} edge
 */
function courseOf(frame, { sender, receiver, width }) {
  return frame.course(sender, receiver, Math.max(width, LEAST_COURSE_WIDTH));
}

/**
 * @param {Cell} cell
 * @param {number} x on the cell's axes
 * @param {number} y
 * @returns {Edge | null}
 */
export function edgeNear(cell, x, y) {
  const ids = /** @type {string[]} */ (cell.panel.scene.ids);
  let found = null;
  let nearest = Infinity;
  for (const edge of touchableEdges(cell)) {
    const course = courseOf(cell.frame, edge);
    for (let at = 1; at < course.length; at++) {
      const distance = distanceToSegment(x, y, course[at - 1], course[at]);
      const halfWidth = (edge.width / 2) * (1 - (at - 1) / course.length);
      if (distance < nearest && distance <= halfWidth + EDGE_SLACK) {
        found = { sender: ids[edge.sender], receiver: ids[edge.receiver] };
        nearest = distance;
      }
    }
  }
  return found;
}

/**
 * @param {number} x
 * @param {number} y
 * @param {number[]} start
 * @param {number[]} end
 */
function distanceToSegment(x, y, start, end) {
  const dx = end[0] - start[0];
  const dy = end[1] - start[1];
  const projected = ((x - start[0]) * dx + (y - start[1]) * dy) / (dx * dx + dy * dy || 1);
  const along = clamp(projected, 0, 1);
  return Math.hypot(start[0] + along * dx - x, start[1] + along * dy - y);
}

/**
 * The points along an edge, on the cell's axes; none if the cell does not draw it.
 * @param {Cell} cell
 * @param {Edge} wanted
 */
export function courseIn(cell, wanted) {
  const { ids } = cell.panel.scene;
  const edge = touchableEdges(cell).find(
    ({ sender, receiver }) => ids[sender] === wanted.sender && ids[receiver] === wanted.receiver,
  );
  return edge ? courseOf(cell.frame, edge) : [];
}

/**
 * A dashed line where each cut edge was.
 * @param {Cell[]} cells
 */
export function cutTraces(cells) {
  const points = cells.flatMap(({ frame }) =>
    frame.scene.cut.flatMap(([sender, receiver]) => [
      ...courseOf(frame, { sender, receiver, width: 0 }),
      [NaN, NaN],
    ]),
  );
  return points.length ? [traceOf("cut", coordinatesOf(points))] : [];
}
