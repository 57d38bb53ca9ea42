// What the viewer shares with the Python drawing. The values are written only there, and come with
// the overview pack, so none can be read while a module loads.

/**
 * @typedef {Record<string, any>} Trace a Plotly trace, or a group of its settings
 * @typedef {[string, string, string]} Scale its low, middle and high colour
 *
 * @typedef {Record<string, number> & {
 *   focusExtent: number[][], compass: number[][], scaleEnds: number[], stripForNames: number[],
 *   numberStops: number[], nameLengths: number[], arcNumberSteps: number[],
 *   moleculePadding: number[], linePlans: LinePlan[]}} Sizes
 *
 * @typedef {{runsDown: boolean, tiers: number, hasTags: boolean, leastFont: number,
 *   leastLength: number, depthShare: number}} LinePlan
 *
 * @typedef {object} Constants
 * @property {Sizes} sizes
 * @property {Record<string, Trace>} templates
 * @property {Record<string, any>} page
 * @property {{ink: string, plain: string, lift: Scale, difference: Scale}} colours
 */

/** @type {Constants["sizes"]} sizes.py says what each is */
export let SIZES;
/** @type {Constants["templates"]} from templates.py */
export let TEMPLATES;
/** @type {Constants["page"]} from templates.py */
export let PAGE;
/** @type {Constants["colours"]} from theme.py */
export let COLOURS;

/** @param {Constants} constants */
export function useConstants(constants) {
  SIZES = constants.sizes;
  TEMPLATES = constants.templates;
  PAGE = constants.page;
  COLOURS = constants.colours;
}

/**
 * A template filled in. A group of settings, such as `marker`, adds to the template's.
 * @param {string} kind
 * @param {Trace} settings
 */
export function traceOf(kind, settings) {
  const trace = { ...TEMPLATES[kind] };
  for (const [key, value] of Object.entries(settings)) {
    const isGroup = trace[key]?.constructor === Object;
    trace[key] = isGroup ? { ...trace[key], ...value } : value;
  }
  return trace;
}
