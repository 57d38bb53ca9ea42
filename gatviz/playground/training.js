// Learning from the coloured nodes. With so few weights, finite differences give the gradient.
// W is left alone, so that the points stay where the student put them and only the arrows turn.
import { sum } from "../drawing/util.js";
import { forward } from "./forward.js";
import { ARROWS, MOST, NO_LABEL, tidy } from "./setup.js";

/** @import { Pass } from "./forward.js" */
/** @import { Kind, Setup } from "./setup.js" */

export const EPOCHS = 100;
const RATE = 0.05;
const NUDGE = 1e-5;
const MEAN_MEMORY = 0.9;
const SQUARE_MEMORY = 0.99;

/**
 * How a pass does on the coloured nodes. The loss is their mean cross-entropy.
 * @param {Setup} setup
 * @param {Pass} pass
 */
export function marksOf({ nodes }, { logits }) {
  const margins = nodes.flatMap(({ label }, node) => {
    if (label === NO_LABEL) return [];
    return [label ? logits[node] : -logits[node]];
  });
  // log(1 + exp(−margin)), in the form that cannot overflow
  const losses = margins.map((each) => Math.max(0, -each) + Math.log1p(Math.exp(-Math.abs(each))));
  const right = margins.filter((margin) => margin > 0).length;
  return { right, total: margins.length, loss: sum(losses) / (margins.length || 1) };
}

/** Adam on one kind's weights, which it changes in place. */
export class Trainer {
  epoch = 0;

  /**
   * @param {Setup} setup
   * @param {Kind} kind
   */
  constructor(setup, kind) {
    this.setup = setup;
    this.kind = kind;
    const arrays = setup.heads.flatMap((head) => ARROWS[kind].map((arrow) => head[arrow]));
    if (kind === "gatv2") arrays.push(...setup.heads.map((head) => head.W_receiver));
    const readout = setup.readouts[kind];
    this.weights = [...arrays, readout].flatMap((array) => {
      const limit = array === readout ? MOST.readout : MOST.value;
      return array.map((_, at) => ({ array, at, limit, mean: 0, square: 0 }));
    });
  }

  loss() {
    return marksOf(this.setup, forward(this.setup, this.kind)).loss;
  }

  step() {
    const before = this.loss();
    const slopes = this.weights.map(({ array, at }) => {
      const kept = array[at];
      array[at] += NUDGE;
      const after = this.loss();
      array[at] = kept;
      return (after - before) / NUDGE;
    });
    this.epoch++;
    for (const [index, weight] of this.weights.entries()) {
      weight.mean += (1 - MEAN_MEMORY) * (slopes[index] - weight.mean);
      weight.square += (1 - SQUARE_MEMORY) * (slopes[index] ** 2 - weight.square);
      const mean = weight.mean / (1 - MEAN_MEMORY ** this.epoch);
      const spread = Math.sqrt(weight.square / (1 - SQUARE_MEMORY ** this.epoch));
      const moved = weight.array[weight.at] - (RATE * mean) / (spread + NUDGE);
      weight.array[weight.at] = tidy(moved, weight.limit, 3);
    }
  }
}
