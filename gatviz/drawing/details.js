// What stands beside Explore's drawings: the focus in words and numbers.
import { hasPlainWords } from "./cutout.js";
import { element } from "./dom.js";
import { headSpec, panelsOf } from "./panels.js";
import { nodeSentence, readoutSentence } from "./sentences.js";
import { barTable, nearPanels, swatch } from "./tables.js";
import { shorten } from "./util.js";
import { tr } from "./words.js";

/** @import { Context } from "./view.js" */
/** @import { Viewer } from "./viewer.js" */

const HEADING_NAME_LENGTH = 60;
const ID_LENGTH = 20;
const FACT_LENGTH = 40;
// By a node's group when coloured by error: right, wrong and unlabelled.
const ERROR_MARKS = [" ✓", " ✗", ""];

/**
 * @param {Viewer} viewer
 * @returns {HTMLElement[]}
 */
export function focusDetails(viewer) {
  const { context } = viewer;
  const { isSet, layers } = context.overview;
  if (layers[context.view.layer].isReadout) return readoutBars(viewer);
  if (isSet) return [nodeHeading(context), ...senderBars(viewer), ...readoutBars(viewer, false)];
  return [nodeHeading(context), nodeFacts(context), ...senderBars(viewer)];
}

/**
 * @param {Context} context
 * @param {string} by a colouring
 */
function lookOfFocus({ overview, detail, focus }, by) {
  return overview.looks[by][detail.groups[by][focus]];
}

/** @param {Context} context */
function nodeHeading(context) {
  const { overview, detail, focus } = context;
  const name = detail.names[focus];
  const id = detail.ids[focus];
  const asides = [];
  if (overview.hasOwnIds && id !== name && !overview.isText) asides.push(tr("id {id}", { id: shorten(id, ID_LENGTH) }));
  const isInASplit = detail.groups.split?.[focus] > 0;
  if (overview.isText) asides.push(lookOfFocus(context, "type").name);
  else if (isInASplit) asides.push(tr("{split} node", { split: lookOfFocus(context, "split").name }));
  return element(
    "div.name",
    {},
    element("strong", { title: name }, shorten(name, HEADING_NAME_LENGTH)),
    element("span.quiet", {}, asides.join(" · ")),
  );
}

/**
 * The focus's true and predicted target.
 * @param {Context} context
 */
function nodeFacts(context) {
  const { groups } = context.detail;
  let truth = groups.type ? tr("Is") : tr("True");
  if (context.overview.isText) truth = tr("Role");
  const facts = [fact(context, truth, "class")];
  if (groups.prediction) {
    const mark = ERROR_MARKS[groups.error[context.focus]];
    facts.push(fact(context, tr("Predicted"), "prediction", mark));
  }
  return element("div.facts", {}, ...facts);
}

/**
 * @param {Context} context
 * @param {string} label
 * @param {string} by a colouring
 * @param {string} mark follows a class, but not a number
 */
function fact(context, label, by, mark = "") {
  const caption = element("span.quiet", {}, `${label} `);
  const said = context.detail.said[by]?.[context.focus];
  if (said !== undefined) {
    return element("span", { title: said }, caption, ` ${shorten(said, FACT_LENGTH)}`);
  }
  const look = lookOfFocus(context, by);
  const text = ` ${shorten(look.name, FACT_LENGTH)}${mark}`;
  return element("span", { title: look.name }, caption, !hasPlainWords(context) && swatch(look), text);
}

/**
 * A sentence on the chosen head at the focus, and its edges as bars.
 * @param {Viewer} viewer
 */
function senderBars(viewer) {
  const { context } = viewer;
  const [panel] = nearPanels(context, [headSpec(context, context.view.layer, context.head)]);
  return [element("p.sentence", {}, nodeSentence(context, panel)), barTable(viewer, panel)];
}

/**
 * The same for the read-out of the chosen head.
 * @param {Viewer} viewer
 */
function readoutBars(viewer, hasBars = true) {
  const { context } = viewer;
  const spec = headSpec(context, context.view.layer, context.head);
  const [{ halo }] = panelsOf(context, [{ ...spec, scope: "graph" }]);
  if (!halo) return [];
  const sentence = element("p.sentence", {}, readoutSentence(halo));
  return hasBars ? [sentence, barTable(viewer, halo)] : [sentence];
}
