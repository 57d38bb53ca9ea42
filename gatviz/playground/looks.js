// The colours, names and number format that the playground's parts share.
import { tr } from "../drawing/words.js";

/** @import { Look } from "../drawing/data.js" */
/** @import { Arrow, Kind } from "./setup.js" */

export const FAINT = "#9aa0aa";
/** @type {Record<Arrow, string>} */
export const ARROW_COLOURS = { a_sender: "#d6336c", a_receiver: "#1098ad", a: "#d6336c" };
/** @type {Look[]} uncoloured, green and purple, as in every other drawing */
const LABEL_LOOKS = [
  { name: "", colour: "#737a87", symbol: "circle", glyph: "", order: 0 },
  { name: "", colour: "#1fa876", symbol: "circle", glyph: "", order: 1 },
  { name: "", colour: "#9463d6", symbol: "square", glyph: "", order: 2 },
];

/** @param {number} label */
export function labelLook(label) {
  return LABEL_LOOKS[label + 1];
}

/** @param {number} logit */
export function predictedLook(logit) {
  return labelLook(Number(logit > 0));
}

/** @param {number} label */
export function labelName(label) {
  return [tr("no colour"), tr("green"), tr("purple")][label + 1];
}

/** @param {Kind} kind */
export function kindName(kind) {
  return { uniform: tr("Plain average"), gcn: "GCN", gat: "GAT", gatv2: "GATv2" }[kind];
}

/** @param {number} value */
export function figures(value) {
  return (Number(value.toFixed(2)) || 0).toFixed(2).replace("-", "−");
}

/** @param {number[]} point */
export function pairText(point) {
  return `(${point.map(figures).join(", ")})`;
}
