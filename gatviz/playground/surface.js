// A Plotly drawing in pixels, y upwards, under a real button for each thing that can be moved.
// The buttons give the mouse, a finger, the keyboard and a screen reader the same things to hold.
import { traceOf } from "../drawing/constants.js";
import { element, inPixels } from "../drawing/dom.js";
import { coordinatesOf } from "../drawing/marks.js";
import { CLEAR_BACKGROUND } from "../drawing/plotly.js";
import { Box } from "../drawing/scene.js";
import { inert, plain, tinted } from "../drawing/theme.js";

/** @import { Trace } from "../drawing/constants.js" */
/** @import { Plotly } from "../drawing/plotly.js" */

/**
 * @typedef {object} Handle
 * @property {string} key
 * @property {string} label
 * @property {number[]} at
 * @property {(to: number[]) => void} drag
 * @property {(by: number[]) => void} nudge by arrow keys, one step each
 * @property {(on: number[]) => void} [drop]
 * @property {() => void} [press]
 * @property {() => void} [remove]
 * @property {boolean} [isCopy] of another, so that the keyboard passes it by
 *
 * @typedef {object} Picture
 * @property {Trace[][]} layers from the bottom up; each is drawn again only when it has changed
 * @property {Handle[]} handles
 */

export const PEN_UP = [NaN, NaN];
const SHORTEST_DRAG = 4;
const LETTERS_IN_A_NODE = 2;
/** @type {Record<string, number[]>} */
const ARROW_KEYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

export class Surface {
  /** @type {Map<string, {button: HTMLElement, handle: Handle}>} */
  held = new Map();
  /** @type {{plot: HTMLElement, drawn: string}[]} */
  layers = [];
  isDragged = false;

  /**
   * @param {string} name
   * @param {() => void} onRest called when a drag ends
   */
  constructor(name, onRest) {
    this.onRest = onRest;
    this.canvas = element("canvas.pg-plot");
    this.root = element("div.pg-surface", { "data-surface": name });
  }

  get box() {
    return new Box(0, 0, this.root.clientWidth, this.root.clientHeight);
  }

  /**
   * @param {Plotly} plotly
   * @param {Box} box
   * @param {Picture} picture
   * @param {boolean} isMoving then lines and wedges go on a canvas, since each trace slows Plotly
   */
  draw(plotly, box, { layers, handles }, isMoving) {
    const [background, ...others] = layers;
    /** @param {Trace} trace */
    const isPainted = (trace) => isMoving && trace.mode === "lines";
    this.drawLayer(plotly, box, 0, background);
    for (const [index, traces] of others.entries()) {
      const plotted = traces.filter((trace) => !isPainted(trace));
      this.drawLayer(plotly, box, 1 + index, plotted);
    }
    this.drawCanvas(box, others.flat().filter(isPainted));
    this.placeHandles(handles);
  }

  /**
   * @param {Box} box
   * @param {Trace[]} lines
   */
  drawCanvas(box, lines) {
    const { canvas } = this;
    canvas.hidden = !lines.length;
    if (canvas.hidden) return;
    if (!canvas.isConnected) this.layers[0].plot.after(canvas);
    canvas.width = box.width * devicePixelRatio;
    canvas.height = box.height * devicePixelRatio;
    const pen = canvas.getContext("2d");
    pen.setTransform(devicePixelRatio, 0, 0, -devicePixelRatio, 0, canvas.height);
    for (const trace of lines) sketch(pen, trace);
  }

  /**
   * @param {Plotly} plotly
   * @param {Box} box
   * @param {number} index
   * @param {Trace[]} traces
   */
  drawLayer(plotly, { width, height }, index, traces) {
    this.layers[index] ??= { plot: element("div.pg-plot", { "aria-hidden": true }), drawn: "" };
    const layer = this.layers[index];
    if (!layer.plot.isConnected) this.root.append(layer.plot);
    const fingerprint = JSON.stringify([width, height, traces]);
    if (fingerprint === layer.drawn) return;
    layer.drawn = fingerprint;
    const layout = {
      ...CLEAR_BACKGROUND,
      width,
      height,
      margin: { l: 0, r: 0, t: 0, b: 0, autoexpand: false },
      showlegend: false,
      font: { family: "system-ui, sans-serif" },
      xaxis: { visible: false, range: [0, width] },
      yaxis: { visible: false, range: [0, height] },
    };
    plotly.react(layer.plot, traces, layout, { staticPlot: true });
  }

  /**
   * A button outlasts a drawing, or it would lose the pointer and the keyboard.
   * @param {Handle[]} handles
   */
  placeHandles(handles) {
    for (const [key, { button }] of this.held) {
      if (handles.some((handle) => handle.key === key)) continue;
      button.remove();
      this.held.delete(key);
    }
    for (const handle of handles) {
      const entry = this.held.get(handle.key) ?? this.hold(handle);
      entry.handle = handle;
      entry.button.style.cssText = inPixels({ left: handle.at[0], bottom: handle.at[1] });
      entry.button.ariaLabel = handle.label;
      entry.button.tabIndex = handle.isCopy ? -1 : 0;
    }
  }

  /** @param {Handle} handle */
  hold(handle) {
    /** @type {HTMLElement} */
    const button = element("button.pg-handle", { "data-handle": handle.key });
    const entry = { button, handle };
    /** @type {number[] | null} */
    let start = null;
    let hasMoved = false;
    button.onpointerdown = (event) => {
      if (event.button) return;
      start = this.pointOf(event);
      hasMoved = false;
      button.setPointerCapture(event.pointerId);
    };
    button.onpointermove = (event) => {
      if (!start) return;
      const point = this.pointOf(event);
      hasMoved ||= Math.hypot(point[0] - start[0], point[1] - start[1]) > SHORTEST_DRAG;
      this.isDragged = hasMoved;
      if (hasMoved) entry.handle.drag(point);
    };
    button.onpointerup = button.onpointercancel = (event) => {
      const isCancelled = event.type === "pointercancel";
      if (start && hasMoved) entry.handle.drop?.(isCancelled ? start : this.pointOf(event));
      start = null;
      this.isDragged = false;
      this.onRest();
    };
    button.onclick = (event) => {
      const isByKey = event.detail === 0;
      if (isByKey || !hasMoved) entry.handle.press?.();
    };
    button.onkeydown = (event) => {
      const way = ARROW_KEYS[event.key];
      if (way) entry.handle.nudge(way.map((step) => step * (event.shiftKey ? 5 : 1)));
      else if (event.key === "Delete") entry.handle.remove?.();
      else return;
      event.preventDefault();
    };
    this.root.append(button);
    this.held.set(handle.key, entry);
    return entry;
  }

  /** @param {PointerEvent} event */
  pointOf({ clientX, clientY }) {
    const { left, bottom } = this.root.getBoundingClientRect();
    return [clientX - left, bottom - clientY];
  }
}

/**
 * A trace of lines, as Plotly would draw it.
 * @param {CanvasRenderingContext2D} pen
 * @param {Trace} trace
 */
function sketch(pen, { x, y, line, fillcolor, opacity = 1 }) {
  pen.beginPath();
  for (let at = 0; at < x.length; at++) {
    if (Number.isNaN(x[at - 1])) pen.moveTo(x[at], y[at]);
    else pen.lineTo(x[at], y[at]); // which ignores a point that is not a number
  }
  pen.globalAlpha = opacity;
  if (fillcolor) {
    pen.fillStyle = fillcolor;
    pen.fill();
  }
  if (!line.width) return;
  pen.strokeStyle = line.color;
  pen.lineWidth = line.width;
  pen.setLineDash(line.dash?.split(",").map(parseFloat) ?? []);
  pen.stroke();
}

/**
 * @param {number[][]} points
 * @param {Trace} line
 * @param {Trace} [more]
 */
export function lineTrace(points, line, more = {}) {
  return traceOf("thread", {
    ...coordinatesOf(points),
    line: { simplify: false, ...line },
    ...more,
  });
}

/**
 * @param {number[][]} points
 * @param {Trace} marker
 */
export function markerTrace(points, marker) {
  return traceOf("nodes", { ...coordinatesOf(points), marker });
}

/**
 * @param {{at: number[], text: string}[]} labels
 * @param {number} size
 */
export function textTrace(labels, size) {
  const places = coordinatesOf(labels.map((label) => label.at));
  return traceOf("values", { ...places, text: labels.map(({ text }) => text), textfont: { size } });
}

/**
 * Inside its node if it fits, and otherwise beneath.
 * @param {string} name
 * @param {number[]} point
 * @param {number} radius
 */
export function nameLabel(name, [x, y], radius) {
  if (name.length <= LETTERS_IN_A_NODE) return { at: [x, y], text: tinted(inert(name), "#fff") };
  return { at: [x, y - radius - 12], text: plain(name) };
}
