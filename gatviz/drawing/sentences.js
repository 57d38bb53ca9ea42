// One sentence on what a head does at the focus, or in the read-out.
import { range, shorten, sum } from "./util.js";
import { tr } from "./words.js";

/** @import { Panel } from "./scene.js" */
/** @import { Context } from "./view.js" */

// A head is called a plain average only if its largest α is less than this many equal shares.
const PLAIN_LIFT = 1.5;
const PLAIN_READOUT_LIFT = 1.3;
const ROUNDING_ERROR = 1e-6;
const SMALL_SHARE = 0.1; // which is given to a tenth of a per cent
const SUM_DIGITS = 3;
const SENTENCE_NAME_LENGTH = 30;

/**
 * A panel's edges by their value, with any summed rest last.
 * @param {Panel} panel
 */
export function strongestFirst({ values, scene }) {
  return range(values.length).sort(
    (a, b) => Number(scene.isRest(a)) - Number(scene.isRest(b)) || values[b] - values[a],
  );
}

/**
 * @param {Context} context
 * @param {Panel} panel of one hop around the focus
 */
export function nodeSentence({ view, overview }, panel) {
  if (view.direction === "given") return heardBySentence(panel);
  if (!panel.values.length) return tr("This node has no senders.");
  return withSum(panel, (total) => listeningSentence(panel, total, overview.nearlyUniform));
}

/**
 * A sentence on one receiver's shares, and what they are shares of if that is not 1.
 * @param {Panel} panel
 * @param {(total: number) => string} sentenceFor the sum of the receiver's weights
 */
function withSum({ cutout, values }, sentenceFor) {
  if (!cutout.layer.unnormalised) return sentenceFor(1);
  const total = sum(values);
  if (total === 0) return tr("Every weight here is 0.");
  const rounded = Number(total.toPrecision(SUM_DIGITS));
  return `${sentenceFor(total)} ${tr("The weights here have a sum of {sum}.", { sum: rounded })}`;
}

/**
 * @param {Panel} panel
 * @param {number} total
 * @param {number} nearlyUniform
 */
function listeningSentence(panel, total, nearlyUniform) {
  const { values, equal, scene } = panel;
  const [top] = strongestFirst(panel);
  const row = scene.farRow(top);
  if (values.length === 1 && row === 0) {
    return tr("This node has no other sender, so it listens only to itself.");
  }

  const head = panel.spec.title;
  const moved = sum(values.map((value, edge) => Math.abs(value - equal[edge]))) / total / 2;
  const share = values[top] / total;
  const lift = values[top] / equal[top];
  if (moved < nearlyUniform && lift < PLAIN_LIFT) {
    if (moved < ROUNDING_ERROR) return tr("{head} is a plain average here.", { head });
    return tr("{head} is almost a plain average here.", { head });
  }
  return tr("{head} listens most to {name}: {share} of its attention, {lift}× an equal share.", {
    head,
    name: senderName(scene, row),
    share: perCent(share, share < SMALL_SHARE ? 1 : 0),
    lift: lift.toFixed(1),
  });
}

/**
 * A name without a letter or a digit, such as a full stop, would be lost in a sentence.
 * @param {Panel["scene"]} scene around the focus
 * @param {number} row
 */
export function senderName(scene, row) {
  if (row === 0) return tr("itself");
  const text = shorten(scene.names[row], SENTENCE_NAME_LENGTH);
  return /[\p{L}\p{N}]/u.test(text) ? text : tr("“{text}”", { text });
}

/** @param {Panel} panel */
function heardBySentence({ scene, cutout }) {
  const drawn = range(cutout.edges.length).filter((edge) => scene.farRow(edge) !== 0);
  const count = drawn.length + cutout.summed.length;
  if (!count) return tr("No other node listens to this one.");
  return tr("Heard by {count:other node|other nodes}.", { count });
}

/** @param {Panel} halo */
export function readoutSentence(halo) {
  return withSum(halo, (total) => poolingSentence(halo, total));
}

/**
 * @param {Panel} halo
 * @param {number} total
 */
function poolingSentence(halo, total) {
  const head = halo.spec.title.toLowerCase();
  const [top] = strongestFirst(halo);
  const lift = halo.values[top] / halo.equal[top];
  if (lift < PLAIN_READOUT_LIFT) {
    return tr("The read-out of {head} is almost a plain average here.", { head });
  }
  return tr("The read-out of {head} gives most to {name}: {share}, {lift}× an equal share.", {
    head,
    name: halo.scene.names[top],
    share: perCent(halo.values[top] / total, 0),
    lift: lift.toFixed(1),
  });
}

/**
 * @param {number} share
 * @param {number} digits
 */
function perCent(share, digits) {
  return `${(100 * share).toFixed(digits)}%`;
}
