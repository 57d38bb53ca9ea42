// What the viewer says about a drawing: what it is of, how to read it, and what it leaves out.
import { isLineOfWords, lightsFocus, readoutBeside } from "./cutout.js";
import { headSpec } from "./panels.js";
import { shownHeads, showsWholeGraph } from "./view.js";
import { epochTitle, focusTitle, tr } from "./words.js";

/** @import { Panel } from "./scene.js" */
/** @import { Context } from "./view.js" */

/**
 * The parts of a picture's title.
 * @param {Context} context
 */
export function describeView(context) {
  const { view, overview, detail, focus, options } = context;
  const isGrid = view.mode === "grid";
  const parts = overview.name ? [overview.name] : [];

  const isOneLayer = !options.panels && (!isGrid || view.grid === "heads");
  if (isOneLayer) parts.push(overview.layers[view.layer].title);
  parts.push(isGrid ? tr("Heads") : headSpec(context, view.layer, context.head).title);

  const isWhole = showsWholeGraph(view) && !lightsFocus(context);
  parts.push(isWhole ? tr("Whole graph") : focusTitle(view.direction, detail.names[focus]));
  if (view.epoch !== null) parts.push(epochTitle(overview.timeline?.unit, view.epoch));
  return parts;
}

/** @param {Context} context */
export function howToRead(context) {
  const { overview, view, options } = context;
  const layer = overview.layers[options.panels?.[0][0].layer ?? view.layer];
  const halos = tr(
    "A halo's area is the read-out's α: that node's share of the prediction's input.",
  );
  if (layer.isReadout) return halos;
  const isWhole = showsWholeGraph(view);
  const edges = howToReadEdges(context);
  return isWhole && readoutBeside(overview, layer) ? `${edges} ${halos}` : edges;
}

/** @param {Context} context */
export function touchHint({ overview, view }) {
  if (overview.layers[view.layer].isReadout) return tr("Click the chosen head to make it uniform.");
  return tr("Click an edge to cut it, or the chosen head to make it uniform.");
}

/** @param {Context} context */
function howToReadEdges(context) {
  const isWhole = showsWholeGraph(context.view);
  if (isWhole && isLineOfWords(context)) {
    return tr(
      "An arc narrows from sender to receiver, and its width is α. A ring is a word's attention to itself.",
    );
  }
  if (isWhole && context.overview.strokes) {
    return tr(
      "An arrow beside a bond points from sender to receiver, and its width is α. Self-loops are not drawn.",
    );
  }
  return tr("An edge narrows from sender to receiver, and its width is α. A ring is a self-loop.");
}

/**
 * Sentences on what these panels leave out, and on weights that do not sum to 1, each once.
 * @param {Context} context
 * @param {Panel[]} panels
 */
export function whatIsHidden(context, panels) {
  const { view, overview, options } = context;
  const { leftOut, heads: count } = overview.layers[view.layer];
  const sentences = new Set(panels.flatMap((panel) => panel.scene.hidden));
  if (leftOut && showsWholeGraph(view)) sentences.add(leftOut);
  const showsAllLayers = view.mode === "grid" && view.grid === "layers" && !options.panels;
  for (const { spec, cutout } of panels) {
    const lead = showsAllLayers ? `${overview.layers[spec.layer].title}: ` : "";
    if (cutout.layer.unnormalised) sentences.add(lead + cutout.layer.unnormalised.note);
    const ofHalos = cutout.readout?.layer.unnormalised;
    if (ofHalos && !showsAllLayers) sentences.add(ofHalos.note);
  }
  if (view.min > 0) {
    sentences.add(tr("Edges with α below {alpha} are hidden.", { alpha: view.min }));
  }
  const shown = shownHeads(context, view.layer).length;
  if (view.mode === "grid" && !options.panels && shown < count) {
    sentences.add(tr("Showing {shown} of {count:head|heads}.", { shown, count }));
  }
  return [...sentences];
}
