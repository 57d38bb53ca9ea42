// How values are coloured, and how text is handed to Plotly. These have twins in theme.py.
import { COLOURS, SIZES } from "./constants.js";
import { clamp, shorten } from "./util.js";

/** @import { Scale } from "./constants.js" */

/** @type {Record<string, string>} */
const ESCAPES = { "&": "&amp;", "<": "&lt;", ">": "&gt;", $: "&#36;", "%": "&#37;" };

/**
 * Where α over an equal share falls on the colour scale: −1 to 1, with 0 an equal share.
 * @param {number} lift
 * @param {number} magnify
 */
export function liftTone(lift, magnify) {
  const logarithm = Math.log(Math.max(lift, SIZES.smallestLift));
  return clamp((magnify * logarithm) / Math.log(SIZES.fullLift), -1, 1);
}

/**
 * @param {number} tone
 * @param {Scale} [scale]
 */
export function toneColour(tone, scale = COLOURS.lift) {
  const [low, middle, high] = scale;
  const far = tone > 0 ? high : low;
  let mixed = "#";
  for (let at = 1; at < middle.length; at += 2) {
    const start = parseInt(middle.slice(at, at + 2), 16);
    const end = parseInt(far.slice(at, at + 2), 16);
    const channel = Math.round(start + (end - start) * Math.abs(tone));
    mixed += channel.toString(16).padStart(2, "0");
  }
  return mixed;
}

/**
 * The nearest of the few colours that edges are drawn in, counted from the scale's centre.
 * @param {number} tone
 */
export function toneStep(tone) {
  return Math.floor(tone * SIZES.toneSteps + 0.5);
}

/**
 * @param {number} step
 * @param {boolean} isDifference
 */
export function stepColour(step, isDifference) {
  return toneColour(step / SIZES.toneSteps, isDifference ? COLOURS.difference : COLOURS.lift);
}

/**
 * The next of 1, 2, 5, 10, … or their tenths, for the end of a scale.
 * @param {number} value
 */
export function roundUp(value) {
  return SIZES.scaleEnds.find((end) => value <= end) ?? value;
}

/**
 * A user's text, shortened and made inert for Plotly.
 * @param {string} text
 */
export function plain(text, length = SIZES.textLength) {
  return inert(shorten(text, length));
}

/**
 * Plotly reads HTML tags, $maths$ and %{templates}.
 * @param {string} text
 */
export function inert(text) {
  return text.replace(/[&<>$%]/g, (letter) => ESCAPES[letter]);
}

/**
 * The colour is on the text itself, since the viewer restyles a trace's font.
 * @param {string} markup
 * @param {string} colour
 */
export function tinted(markup, colour) {
  return `<span style="color:${colour}">${markup}</span>`;
}
