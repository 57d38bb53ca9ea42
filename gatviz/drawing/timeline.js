// The epoch slider, laid over the training curve.
import { element } from "./dom.js";
import { epochTitle, tr } from "./words.js";

/** @import { Epochs } from "./data.js" */
/** @import { Viewer } from "./viewer.js" */

const FRAME_MS = 95;
const REST_MS = 400;

/** Frames are drawn here. A server hears only of the epoch on which the slider comes to rest. */
export class Timeline {
  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
    // Timers, or 0.
    this.playing = 0;
    this.resting = 0;
    this.isPressed = false;
    for (const type of ["pointerdown", "pointerup", "pointercancel"]) {
      addEventListener(type, () => (this.isPressed = type === "pointerdown"), { capture: true });
    }

    this.button = element("button.play");
    this.button.onclick = () => {
      if (this.playing) this.restAfter(0);
      else this.play();
    };
    this.slider = element("input", { type: "range", min: 0, step: 1 });
    this.slider.oninput = () => {
      this.stop();
      this.show(Number(this.slider.value));
    };
    this.slider.onchange = () => this.restAfter(REST_MS);
    this.back = element("button.back");
    this.back.onclick = () => {
      this.stop();
      viewer.change({ epoch: null });
    };
    this.curve = element("i.curve");
    this.readout = element("output");
    const rail = element("div.rail", {}, this.curve, this.slider);
    this.root = element("div.timeline", {}, this.button, rail, this.readout, this.back);
  }

  get isMoving() {
    return "moving" in this.viewer.root.dataset;
  }

  /** @param {number} frame */
  show(frame) {
    const { timeline } = this.viewer.context.overview;
    if (!timeline) return;
    const epoch = timeline.epochs[frame];
    this.viewer.root.dataset.moving = "";
    this.viewer.preview({ epoch: epoch === timeline.kept ? null : epoch });
  }

  play() {
    this.stop();
    const last = Number(this.slider.max);
    let frame = Number(this.slider.value);
    if (frame === last || this.viewer.view.epoch === null) frame = 0;
    const step = () => {
      if (this.isPressed) return; // a new frame would replace what is being clicked
      if (frame > last || !this.root.isConnected) this.restAfter(0);
      else this.show(frame++);
    };
    this.playing = setInterval(step, FRAME_MS);
    step();
  }

  stop() {
    clearInterval(this.playing);
    clearTimeout(this.resting);
    this.playing = 0;
    delete this.viewer.root.dataset.moving;
  }

  /**
   * Stop, and tell the server of the epoch.
   * @param {number} milliseconds
   */
  restAfter(milliseconds) {
    clearTimeout(this.resting);
    this.resting = setTimeout(() => {
      this.stop();
      if (this.root.isConnected) this.viewer.change({});
    }, milliseconds);
  }

  draw() {
    const { overview, view } = this.viewer.context;
    const { timeline } = overview;
    this.root.hidden = !timeline;
    if (!timeline) return;
    const { epochs, kept, isStored, unit } = timeline;
    const epoch = view.epoch ?? kept;

    this.button.textContent = this.playing ? tr("❚❚ Pause") : tr("▶ Play");
    this.curve.style.clipPath = `polygon(${timeline.outline})`;
    Object.assign(this.slider, {
      max: epochs.length - 1,
      value: epochs.indexOf(epoch),
      ariaLabel: unit === "step" ? tr("Step") : tr("Epoch"),
      ariaValueText: epoch,
      title: isStored ? "" : tr("The curve is the validation loss."),
    });
    this.readout.textContent = describeEpoch(timeline, epoch);
    this.back.disabled = epoch === kept;
    this.back.textContent = describeWayBack(timeline);
  }
}

/** @param {Epochs} timeline */
export function describeWayBack({ kept, isStored, unit }) {
  if (unit === "step") return tr("Back to the mean");
  if (isStored) return tr("Back to the last epoch, {epoch}", { epoch: kept });
  return tr("Back to the kept epoch, {epoch}", { epoch: kept });
}

/**
 * @param {Epochs} timeline
 * @param {number} epoch
 */
export function describeEpoch({ epochs, kept, scores, metric, isStored, unit }, epoch) {
  if (unit === "step" && epoch === kept) return tr("Mean of all steps");
  const isKept = epoch === kept && !isStored;
  const name = isKept ? tr("Epoch {epoch} (kept)", { epoch }) : epochTitle(unit, epoch);
  const score = scores[epochs.indexOf(epoch)];
  if (!score) return name;
  if (isStored) return `${name} · ${tr("{metric} {score}", { metric, score })}`;
  return `${name} · ${tr("validation {metric} {score}", { metric, score })}`;
}
