// The epoch slider, laid over the training curve.
import { element } from "./dom.js";
import { boxMark } from "./marks.js";
import { paint } from "./paint.js";

/** @import { Viewer } from "./viewer.js" */

const FRAME_MS = 180;

export class Timeline {
  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
    this.timer = 0;
    this.button = element("button.play", {
      onclick: () => (this.timer ? this.pause() : this.play()),
    });
    this.curve = element("canvas");
    this.slider = element("input", { type: "range", min: 0, step: 1 });
    this.slider.oninput = () => {
      this.pause();
      viewer.scrub(Number(this.slider.value));
    };
    this.readout = element("output");
    this.root = element(
      "div.timeline",
      {},
      this.button,
      element("div.rail", {}, this.curve, this.slider),
      this.readout,
    );
  }

  play() {
    const last = Number(this.slider.max);
    const isAtRest = this.viewer.frame === null || this.viewer.frame === last;
    let frame = isAtRest ? 0 : Number(this.slider.value);
    const step = () => {
      if (frame === last || !this.root.isConnected) this.pause();
      this.viewer.scrub(frame++);
    };
    this.timer = setInterval(step, FRAME_MS);
    step();
  }

  pause() {
    clearInterval(this.timer);
    this.timer = 0;
    this.button.textContent = `▶ ${this.viewer.say("play")}`;
  }

  update() {
    const { say, context, frame } = this.viewer;
    const { timeline } = context.overview;
    this.root.hidden = !timeline;
    if (!timeline) return;
    const { epochs, kept, curve } = timeline;
    const epoch = frame === null ? kept : epochs[frame];
    this.button.textContent = this.timer ? `❚❚ ${say("pause")}` : `▶ ${say("play")}`;
    Object.assign(this.slider, {
      max: epochs.length - 1,
      value: epochs.indexOf(epoch),
      ariaLabel: say("epoch"),
      ariaValueText: epoch,
      title: say("curveHelp"),
    });
    const exact = curve.find(([at]) => at === epoch);
    const accuracy = exact ? ` · ${say("validation", `${(100 * exact[2]).toFixed(0)}%`)}` : "";
    this.readout.textContent = `${say("epoch")} ${epoch}${epoch === kept ? ` (${say("kept")})` : ""}${accuracy}`;
    this.drawCurve(epochs, curve, epoch);
  }

  /** @param {number[]} epochs @param {number[][]} curve @param {number} now */
  drawCurve(epochs, curve, now) {
    const { clientWidth: width, clientHeight: height } = this.curve;
    const highest = Math.max(...curve.map(([, loss]) => loss)) || 1;
    // The slider's stops are evenly spaced, so the curve is stretched between them.
    const xOf = (/** @type {number} */ epoch) => {
      const next = Math.max(
        1,
        epochs.findIndex((stop) => stop >= epoch),
      );
      return (
        (width * (next - (epochs[next] - epoch) / (epochs[next] - epochs[next - 1]))) /
        (epochs.length - 1)
      );
    };
    const shown = curve.filter(([epoch]) => epoch <= epochs[epochs.length - 1]);
    const outline = shown.flatMap(([epoch, loss]) => [xOf(epoch), height * (1 - loss / highest)]);
    const [fill, , cursor] = this.viewer.context.overview.style.liftColours;
    const points = [0, height, 0, outline[1], ...outline, width, height];
    paint(
      this.curve,
      [
        { kind: "polygon", points, fill, opacity: 0.25 },
        boxMark(xOf(now) - 1, 0, 2, height, cursor),
      ],
      width,
      height,
    );
  }
}
