// The chosen node's calculation in symbols and in words. Every figure in the words is computed.
import { sum } from "../drawing/util.js";
import { tr } from "../drawing/words.js";
import { elu } from "./forward.js";
import { figures, pairText } from "./looks.js";

/** @import { HeadPass } from "./forward.js" */
/** @import { Kind, Setup } from "./setup.js" */

export const STEP = { project: 1, score: 2, softmax: 3, sum: 4, activate: 5 };

/**
 * Each step's name and formula. A letter after "_" is a subscript.
 * @param {Kind} kind
 */
export function stepsOf(kind) {
  const score = {
    uniform: "e = 0",
    gcn: "d = |N ∪ {v}|",
    gat: "e = LeakyReLU(a_r·z_v + a_s·z_u)",
    gatv2: "e = a·LeakyReLU(W_r h_v + z_u)",
  }[kind];
  const isGcn = kind === "gcn";
  return [
    [tr("Project"), "z = W h"],
    [isGcn ? tr("Count") : tr("Score each"), score],
    isGcn ? [tr("Weigh"), "α = 1 / √(d_v d_u)"] : [tr("Softmax"), "α = exp e / Σ exp e"],
    [tr("Add up"), "s = Σ α z_u"],
    [tr("Activate"), "h′ = ELU(s)"],
  ];
}

/**
 * Whom the chosen node listens to.
 * @param {Setup} setup
 * @param {HeadPass} head
 */
export function headlineOf({ nodes, focus, kind }, head) {
  const { senders, alpha } = head.hearings[focus];
  const { name } = nodes[focus];
  if (senders.length === 1) {
    return tr("{name} has no neighbours, so it hears only itself.", { name });
  }
  if (kind === "gcn") {
    const total = figures(sum(alpha));
    return tr("The degrees alone fix {name}'s weights. They sum to {total}.", { name, total });
  }
  const highest = figures(Math.max(...alpha));
  const favourites = senders.filter((_, at) => figures(alpha[at]) === highest);
  if (favourites.length === senders.length) {
    return tr("{name} gives each of its senders an equal share: {highest}.", { name, highest });
  }
  return tr("{name} listens most to {senders}: α is {highest}, and an equal share is {equal}.", {
    name,
    highest,
    senders: favourites.map((sender) => nodes[sender].name).join(", "),
    equal: figures(1 / senders.length),
  });
}

/**
 * What the step on view does.
 * @param {Setup} setup
 * @param {HeadPass} head
 */
export function stepSentence({ nodes, focus, kind, step }, head) {
  const { senders, scores, alpha, value } = head.hearings[focus];
  const { name, h } = nodes[focus];
  const total = figures(sum(alpha));
  const point = pairText(value);
  if (step === STEP.project) {
    const values = { name, h: pairText(h), z: pairText(head.z[focus]) };
    return tr("W takes each node's features h to z. For {name}, {h} becomes {z}.", values);
  }
  if (step === STEP.score && kind === "gcn") {
    const values = { name, count: senders.length };
    return tr("Each node counts its neighbours and itself. For {name}, d is {count}.", values);
  }
  if (step === STEP.score) {
    const values = { name, low: figures(Math.min(...scores)), high: figures(Math.max(...scores)) };
    return tr("{name} gives each sender a score e, here from {low} to {high}.", values);
  }
  if (step === STEP.softmax && kind === "gcn") {
    return tr("The degrees alone fix {name}'s weights. They sum to {total}.", { name, total });
  }
  if (step === STEP.softmax) {
    return tr("The softmax turns the scores into shares α, which sum to {total}.", { total });
  }
  if (step === STEP.sum) {
    return tr("Each sender's z is shrunk by its α. Tip to tail, they reach {point}.", { point });
  }
  if (step === STEP.activate) {
    const values = { point, result: pairText(value.map(elu)) };
    return tr(
      "ELU keeps what is positive and squeezes the rest: {point} becomes {result}.",
      values,
    );
  }
  if (kind === "gcn") {
    const values = { name, point };
    return tr(
      "★ is {name}'s new value, {point}. Without a softmax it can leave the shaded shape.",
      values,
    );
  }
  return tr(
    "★ is {name}'s new value, {point}. Its senders pull it by α, within the shaded shape.",
    {
      name,
      point,
    },
  );
}
