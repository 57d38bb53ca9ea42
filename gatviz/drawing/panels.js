// Which panels a view calls for.
import { SIZES } from "./constants.js";
import { neighbourhood, wholeGraph } from "./cutout.js";
import { arrange } from "./geometry.js";
import { shorten } from "./util.js";
import { isExploringSet, isLevelled, shownHeads } from "./view.js";
import { focusTitle, tr } from "./words.js";

/** @import { Cutout } from "./cutout.js" */
/** @import { Head } from "./data.js" */
/** @import { Context, Scope } from "./view.js" */

/**
 * @typedef {object} PanelSpec
 * @property {number} layer
 * @property {Head} head
 * @property {string} title
 * @property {Head} [minus] show `head` less this head
 * @property {Scope} [scope] by default the view's
 * @property {string} [hint] the title's hover text
 * @property {string} [caption]
 * @property {number} [item] in a gallery, the graph that the panel shows
 * @property {number[]} [nodes] and where its nodes start and end
 * @property {boolean} [silent] a head that has been switched off
 */

const TITLE_NAME_LENGTH = 28;

/**
 * @param {Context} context
 * @param {number} layer
 * @param {Head} head
 * @returns {PanelSpec}
 */
export function headSpec({ overview, view }, layer, head) {
  if (head === "mean") return { layer, head, title: tr("Mean of heads") };
  if (head === "uniform") return { layer, head, title: tr("Uniform") };
  const title = tr("Head {head}", { head });
  const verdict = overview.layers[layer].verdicts?.[head];
  const isKeptEpoch = view.epoch === null; // which the verdicts are about
  if (!verdict || !isKeptEpoch) return { layer, head, title };
  return { layer, head, title, hint: tr("{title} {verdict}.", { title, verdict }) };
}

/**
 * @param {Context} context
 * @returns {PanelSpec[][]} rows, where the view fixes them; otherwise a single one
 */
export function specRows(context) {
  const { view, overview, options } = context;
  if (view.mode === "explore") return [[exploredSpec(context, view.scope)]];
  if (options.panels) return options.panels;
  if (view.grid === "heads") return [headsOfLayer(context, view.layer)];
  return overview.layers.map((layer, index) =>
    headsOfLayer(context, index).map((spec) => {
      if (spec.head === "uniform") return spec;
      return { ...spec, title: `${layer.title}, ${spec.title.toLowerCase()}` };
    }),
  );
}

/**
 * The chosen head on the whole graph, or around the focus.
 * @param {Context} context
 * @param {Scope} scope
 * @returns {PanelSpec}
 */
export function exploredSpec(context, scope) {
  const { view, overview, detail, focus, head } = context;
  const name = exploredTitle(context, head);
  const isWhole = scope === "graph" || overview.layers[view.layer].isReadout;
  let title = `${name}: ${focusTitle(view.direction, shorten(detail.names[focus], TITLE_NAME_LENGTH))}`;
  if (isWhole) title = isExploringSet(context) ? name : `${name}: ${tr("Whole graph")}`;
  if (overview.layers.length > 1) title = `${overview.layers[view.layer].title} · ${title}`;
  return { layer: view.layer, head, scope, title, hint: headSpec(context, view.layer, head).hint ?? "" };
}

/**
 * @param {Context} context
 * @param {Head} head
 */
function exploredTitle(context, head) {
  const { title } = headSpec(context, context.view.layer, head);
  return isLevelled(context, head) ? tr("{title}, made uniform", { title }) : title;
}

/**
 * @param {Context} context
 * @param {number} layer
 */
function headsOfLayer(context, layer) {
  const specs = shownHeads(context, layer).map((head) => headSpec(context, layer, head));
  if (context.view.uniform) specs.push(headSpec(context, layer, "uniform"));
  return specs;
}

/**
 * @param {Context} context
 * @param {PanelSpec} spec
 * @returns {Scope}
 */
export function scopeOf({ view, overview }, spec) {
  if (overview.layers[spec.layer].isReadout) return "graph";
  return spec.scope ?? view.scope;
}

/**
 * One panel for each spec, with the nodes placed alike.
 * @param {Context} context
 * @param {PanelSpec[]} specs
 */
export function panelsOf(context, specs) {
  const { view } = context;
  const magnify = view.magnify ? SIZES.magnification : 1;
  const hasFocus = specs.some((spec) => scopeOf(context, spec) === "node");
  const around = hasFocus ? arrangeFor(context, specs) : null;
  /** @type {Record<string, Cutout>} the heads of a layer share one */
  const cutouts = {};
  return specs.map((spec) => {
    const scope = scopeOf(context, spec);
    const key = `${scope} ${spec.layer} ${spec.item}`;
    if (around && scope === "node") cutouts[key] ??= neighbourhood(context, spec.layer, around);
    else cutouts[key] ??= wholeGraph(context, spec.layer, spec.nodes);
    if (spec.minus === undefined) return cutouts[key].panel(spec, view.min, magnify);
    return cutouts[key].difference(spec.head, spec.minus, spec);
  });
}

/**
 * @param {Context} context
 * @param {PanelSpec[]} specs
 */
function arrangeFor({ detail, focus, view, options }, specs) {
  const layers = new Set(specs.map((spec) => detail.layers[spec.layer]));
  const withEdges = [...layers].filter((layer) => !layer.isReadout);
  // A cut edge has no α, and would otherwise vanish among a hub's weakest.
  const cutAtFocus = (options.cut ?? []).filter((ends) => ends.includes(view.node));
  const pinned = cutAtFocus.flat().map((id) => detail.indexOf.get(id) ?? focus);
  return arrange(withEdges, focus, view.hops, view.direction, pinned);
}
