// What the playground says: the sentence or challenge on top, and the chosen node's numbers.
import { element } from "../drawing/dom.js";
import { stepColour, toneStep } from "../drawing/theme.js";
import { sum } from "../drawing/util.js";
import { tr } from "../drawing/words.js";
import { headlineOf } from "./calculation.js";
import { CHALLENGES } from "./challenges.js";
import { figures, labelName, predictedLook } from "./looks.js";
import { tonesOf } from "./network.js";
import { ARROWS } from "./setup.js";
import { marksOf } from "./training.js";

/** @import { verdictOf } from "./challenges.js" */
/** @import { Pass } from "./forward.js" */
/** @import { Setup } from "./setup.js" */

/**
 * A line in bold, and one beneath it.
 * @param {Setup} setup
 * @param {Pass} pass
 * @param {ReturnType<typeof verdictOf> | null} verdict
 * @param {boolean} hasHint
 */
export function bannerLines(setup, pass, verdict, hasHint) {
  if (!verdict) {
    const headline = headlineOf(setup, pass.heads[setup.head]);
    if (setup.task) return [setup.task, headline];
    return [headline, tr("Drag a point or an arrow in the plane. The arrow keys work too.")];
  }
  const { ask, hint, moral } = CHALLENGES[setup.challenge - 1];
  if (verdict.isMet) return [ask(), `✓ ${tr("Solved!")} ${moral()}`];
  const now = tr("Now: {values}", { values: verdict.readings.map(figures).join(", ") });
  return [ask(), verdict.objection ?? (hasHint ? `${now} · ${hint()}` : now)];
}

/**
 * @param {Setup} setup
 * @param {Pass} pass
 */
export function senderTable({ nodes, focus, head, kind }, pass) {
  const { hearings } = pass.heads[head];
  const { senders, scores, alpha } = hearings[focus];
  const tones = tonesOf(hearings[focus]);
  const hasScores = ARROWS[kind].length > 0;
  /** @type {(tag: string, ...cells: (string | Node)[]) => HTMLElement} */
  const row = (tag, ...cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));
  const rows = senders.map((sender, at) => {
    const style = `width:${100 * alpha[at]}%;background:${stepColour(toneStep(tones[at]), false)}`;
    const basis = hasScores ? figures(scores[at]) : String(hearings[sender].senders.length);
    return row(
      "td",
      nodes[sender].name,
      basis,
      element("div.pg-bar", { style }),
      figures(alpha[at]),
    );
  });
  return element(
    "table",
    {},
    element("caption", {}, tr("{name} listens to", { name: nodes[focus].name })),
    element("thead", {}, row("th", "", hasScores ? "e" : "d", "", "α")),
    element("tbody", {}, ...rows),
    element("tfoot", {}, row("td", "Σ", "", "", figures(sum(alpha)))),
  );
}

/**
 * @param {Setup} setup
 * @param {Pass} pass
 * @param {number} epoch 0 unless it is training
 */
export function predictionLines(setup, pass, epoch) {
  const logit = pass.logits[setup.focus];
  const { colour } = predictedLook(logit);
  const prediction = tr("Predicted {colour}, {percent}%", {
    colour: labelName(Number(logit > 0)),
    percent: Math.round(100 / (1 + Math.exp(-Math.abs(logit)))),
  });
  const { right, total, loss } = marksOf(setup, pass);
  const marks = tr("{right} of {total} right, loss {loss}", { right, total, loss: figures(loss) });
  return [
    element("p", {}, element("span", { style: `color:${colour}` }, "★ "), prediction),
    total > 0 && element("p", { "data-marks": right }, marks),
    epoch > 0 && element("p", {}, tr("Epoch {epoch}", { epoch })),
  ];
}
