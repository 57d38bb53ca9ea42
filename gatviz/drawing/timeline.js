// The epoch slider, laid over the training curve.
import { element } from "./dom.js";
import { tr } from "./words.js";

/** @import { Viewer } from "./viewer.js" */

const FRAME_MS = 95;
const REST_MS = 400;

/** Frames are drawn here. A server hears only of the epoch on which the slider comes to rest. */
export class Timeline {
  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
    this.playing = 0;
    this.resting = 0;
    this.button = element("button.play", {
      onclick: () => (this.playing ? this.rest(0) : this.play()),
    });
    this.curve = element("i.curve");
    this.slider = element("input", {
      type: "range",
      min: 0,
      step: 1,
      onchange: () => this.rest(REST_MS),
    });
    this.slider.oninput = () => {
      this.stop();
      this.show(Number(this.slider.value));
    };
    this.readout = element("output");
    this.back = element("button.back", {
      onclick: () => (this.stop(), this.viewer.change({ epoch: null })),
    });
    this.root = element(
      "div.timeline",
      {},
      this.button,
      element("div.rail", {}, this.curve, this.slider),
      this.readout,
      this.back,
    );
  }

  get isMoving() {
    return "moving" in this.viewer.root.dataset;
  }

  /** @param {number} frame */
  show(frame) {
    const { epochs, kept } = this.viewer.context.overview.timeline;
    this.viewer.root.dataset.moving = "";
    this.viewer.preview({ epoch: epochs[frame] === kept ? null : epochs[frame] });
  }

  play() {
    this.stop();
    const [last, now] = [Number(this.slider.max), Number(this.slider.value)];
    let frame = this.viewer.view.epoch === null || now === last ? 0 : now;
    const step = () => (frame > last || !this.root.isConnected ? this.rest(0) : this.show(frame++));
    this.playing = setInterval(step, FRAME_MS);
    step();
  }

  stop() {
    clearInterval(this.playing);
    clearTimeout(this.resting);
    this.playing = 0;
    delete this.viewer.root.dataset.moving;
  }

  /** @param {number} wait */
  rest(wait) {
    clearTimeout(this.resting);
    this.resting = setTimeout(() => {
      this.stop();
      if (this.root.isConnected) this.viewer.change({});
    }, wait);
  }

  draw() {
    const { context, view } = this.viewer;
    this.root.hidden = !context.overview.timeline;
    if (this.root.hidden) return;
    const { epochs, kept, scores, metric, isStored, outline } = context.overview.timeline;
    const epoch = view.epoch ?? kept;
    const frame = epochs.indexOf(epoch);
    this.button.textContent = (this.playing ? tr("❚❚ Pause") : tr("▶ Play"));
    Object.assign(this.slider, {
      max: epochs.length - 1,
      value: frame,
      ariaLabel: tr("Epoch"),
      ariaValueText: epoch,
      title: isStored ? "" : tr("The curve is the validation loss."),
    });
    const score =
      scores[frame] &&
      ` · ${(isStored ? tr("{metric} {score}", { metric, score: scores[frame] }) : tr("validation {metric} {score}", { metric, score: scores[frame] }))}`;
    this.readout.textContent =
      (epoch === kept && !isStored ? tr("Epoch {epoch} (kept)", { epoch }) : tr("Epoch {epoch}", { epoch })) + score;
    Object.assign(this.back, {
      textContent: (isStored ? tr("Back to the last epoch, {epoch}", { epoch: kept }) : tr("Back to the kept epoch, {epoch}", { epoch: kept })),
      disabled: epoch === kept,
    });
    this.curve.style.clipPath = `polygon(${outline})`;
  }
}
