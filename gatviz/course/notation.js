// Numbers, vectors and sums, written as gatviz/lessons/notation.py writes them for Explore.

/**
 * Three decimals, or three significant digits if that is more.
 * @param {number} value
 */
export function numberText(value) {
  const isOrdinary = 0.1 <= Math.abs(value) && Math.abs(value) < 1e5;
  const rounded = Number(isOrdinary ? value.toFixed(3) : value.toPrecision(3));
  const isExtreme = rounded && (Math.abs(rounded) < 1e-4 || Math.abs(rounded) >= 1e5);
  return (isExtreme ? rounded.toExponential() : String(rounded)).replaceAll("-", "−");
}

/**
 * What rounds to zero has no sign.
 * @param {number} value
 */
export function fixedText(value, digits = 2) {
  return (Number(value.toFixed(digits)) || 0).toFixed(digits).replace("-", "−");
}

/** @param {number} value */
export function signedText(value) {
  return Number(value.toFixed(2)) > 0 ? `+${fixedText(value)}` : fixedText(value);
}

/** @param {number} share */
export function percentText(share, digits = 0) {
  return `${fixedText(100 * share, digits)}%`;
}

/** @param {number[]} values */
export function vectorText(values) {
  return `(${values.map(numberText).join(", ")})`;
}

/**
 * Short enough to stand on a drawing.
 * @param {number[]} values
 */
export function glimpseText(values) {
  return vectorText(values.map((value) => Number(value.toFixed(2))));
}

/**
 * A dot product, term by term.
 * @param {number[]} left
 * @param {number[]} right
 */
export function productsText(left, right) {
  /** @param {number} value */
  const operand = (value) => (value < 0 ? `(${numberText(value)})` : numberText(value));
  return left.map((each, at) => `${operand(each)} × ${operand(right[at])}`).join(" + ");
}
