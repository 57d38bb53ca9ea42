// Panels as tables: bars for one head, or numbers for several.
import { SIZES } from "./constants.js";
import { hasPlainWords } from "./cutout.js";
import { element } from "./dom.js";
import { panelsOf } from "./panels.js";
import { strongestFirst } from "./sentences.js";
import { roundUp, toneColour } from "./theme.js";
import { range, shorten } from "./util.js";
import { focusTitle, tr } from "./words.js";

/** @import { Look } from "./data.js" */
/** @import { PanelSpec } from "./panels.js" */
/** @import { Panel, Scene } from "./scene.js" */
/** @import { Context } from "./view.js" */
/** @import { Viewer } from "./viewer.js" */

const SHORTEST_BAR_SCALE = 1.5; // in equal shares, so that the dashed line is not at its end
const WEIGHT_DIGITS = 3;
const LONGEST_WORD = 15;
const LONGEST_NAME = 44;
const CAPTION_NAME_LENGTH = 30;

/**
 * One hop around the focus, whatever the drawing shows.
 * @param {Context} context
 * @param {PanelSpec[]} specs
 */
export function nearPanels(context, specs) {
  const oneHop = { ...context, view: { ...context.view, hops: 1 } };
  return panelsOf(oneHop, specs.map((spec) => ({ ...spec, scope: "node" })));
}

/** @param {Look} look */
export function swatch({ name, colour, glyph }) {
  return element("i", { title: name, style: `color:${colour};font-style:normal` }, glyph);
}

/**
 * A node's name, which moves the focus to it.
 * @param {Viewer} viewer
 * @param {Scene} scene
 * @param {number} row
 */
function nameCell(viewer, scene, row) {
  const node = scene.ids[row];
  const isFocus = row === 0 && !scene.isWhole;
  const name = isFocus ? tr("itself") : scene.names[row];
  // The end of a name often tells it from others, so it is the middle that gives way.
  const words = name.split(" ").map((word) => shorten(word, LONGEST_WORD, SIZES.nameTail));
  const link = element(
    "button.link",
    { title: name, disabled: node === null, "data-key": `node ${node}` },
    !hasPlainWords(viewer.context) && swatch(scene.looks[row]),
    element("span", {}, shorten(words.join(" "), LONGEST_NAME, SIZES.nameTail)),
  );
  if (node !== null) link.onclick = () => viewer.change({ node });
  return element("th", { scope: "row" }, link);
}

/**
 * The focus's edges, or a read-out's nodes, as sorted bars against an equal share.
 * @param {Viewer} viewer
 * @param {Panel} panel
 */
export function barTable(viewer, panel) {
  const { layer } = panel.cutout;
  const full = fullBar(panel);
  let heading = viewer.context.view.direction === "received" ? tr("sender") : tr("receiver");
  if (layer.isReadout) heading = tr("Read-out");
  const header = element(
    "tr.quiet",
    {},
    element("th", {}, heading),
    element("th", { title: tr("The dashed line is an equal share.") }, tr("0 to {full}", { full })),
    element("th", {}, "α"),
  );
  if (layer.weights) {
    header.append(element("th", { title: tr("The edge's weight in the graph.") }, tr("weight")));
  }
  const rows = strongestFirst(panel).map((edge) => barRow(viewer, panel, edge, full));
  const tag = layer.isReadout ? "table.senders.readout" : "table.senders";
  return element("div.scroll", {}, tableOf(tag, header, rows));
}

/**
 * The α of a whole bar. All heads share it, so that switching heads compares like with like.
 * @param {Panel} panel
 */
function fullBar({ cutout: { layer, edges }, equal }) {
  let longest = 0;
  edges.forEach((edge, at) => {
    const inEachHead = layer.alpha.subarray(edge * layer.heads, (edge + 1) * layer.heads);
    longest = Math.max(longest, SHORTEST_BAR_SCALE * equal[at], ...inEachHead);
  });
  return layer.unnormalised ? roundUp(longest) : Math.min(1, roundUp(longest));
}

/**
 * @param {Viewer} viewer
 * @param {Panel} panel
 * @param {number} edge
 * @param {number} full
 */
function barRow(viewer, panel, edge, full) {
  const { scene, cutout } = panel;
  const row = cutout.layer.isReadout ? edge : scene.farRow(edge);
  const id = scene.ids[row];
  /** @param {number} value */
  const length = (value) => `${Math.min(100, (100 * value) / full)}%`;

  const track = element("td.track");
  if (!scene.isRest(edge)) {
    const colour = toneColour(panel.tones[edge]);
    track.append(
      element("i.bar", { style: `width:${length(panel.values[edge])};background:${colour}` }),
      element("i.equal", { style: `left:${length(panel.equal[edge])}` }),
    );
  }
  const cells = [nameCell(viewer, scene, row), track, element("td.alpha", {}, panel.text(edge, 1))];
  if (cutout.layer.weights) {
    const weight = cutout.layer.weights[cutout.edges[edge]];
    const text = Number.isFinite(weight) ? String(Number(weight.toPrecision(WEIGHT_DIGITS))) : "";
    cells.push(element("td.quiet", {}, text));
  }
  if (viewer.canTouch && !cutout.layer.isReadout) cells.push(cutCell(viewer, scene, row));
  const hover = {
    "data-node": id ?? "",
    onpointerenter: () => viewer.hover(id),
    onpointerleave: () => viewer.hover(null),
  };
  return element("tr", hover, ...cells);
}

/**
 * The way to cut an edge of the focus by keyboard, or by a finger that cannot hit a thin line.
 * @param {Viewer} viewer
 * @param {Scene} scene
 * @param {number} row of its other end
 */
function cutCell(viewer, scene, row) {
  const other = scene.ids[row];
  if (row === 0 || other === null) return element("td");
  const { node, direction } = viewer.view;
  const cut = direction === "received" ? [other, node] : [node, other];
  const isCut = viewer.context.options.cut?.some(([u, v]) => u === cut[0] && v === cut[1]);
  const label = tr("Cut the edge with {name}", { name: scene.names[row] });
  const looks = { title: label, ariaLabel: label, ariaPressed: Boolean(isCut) };
  const acts = { onclick: () => viewer.touch({ cut }), "data-key": `cut ${other}` };
  return element("td", {}, element("button.cut", { ...looks, ...acts }, "✂"));
}

/**
 * A column for each panel: of what it draws around the focus, or else of the read-out.
 * @param {Viewer} viewer
 * @param {PanelSpec[]} specs
 */
export function numberTable(viewer, specs) {
  const { context } = viewer;
  const ofReadout = specs.filter((spec) => context.overview.layers[spec.layer].isReadout);
  if (ofReadout.length) return readoutTable(viewer, ofReadout);

  const panels = nearPanels(context, specs);
  const rows = [];
  for (const row of range(Math.max(...panels.map(({ scene }) => scene.ids.length)))) {
    // A node may have an edge with the focus in only some layers.
    const edges = panels.map(({ scene }) => scene.own.find((edge) => scene.farRow(edge) === row));
    const first = panels.find((_, at) => edges[at] !== undefined);
    if (!first) continue;
    const texts = edges.map((edge, at) => (edge === undefined ? "" : panels[at].text(edge, 1)));
    rows.push(numberRow(nameCell(viewer, first.scene, row), texts));
  }
  const focus = shorten(panels[0].scene.names[0], CAPTION_NAME_LENGTH);
  return tableOfNumbers(focusTitle(context.view.direction, focus), specs, rows);
}

/**
 * @param {Viewer} viewer
 * @param {PanelSpec[]} specs
 */
function readoutTable(viewer, specs) {
  const halos = panelsOf(viewer.context, specs).flatMap((panel) => panel.halo ?? []);
  const { scene } = halos[0];
  const rows = scene.ids.map((_, row) => {
    const texts = halos.map((halo) => halo.text(row, 1));
    return numberRow(nameCell(viewer, scene, row), texts);
  });
  return tableOfNumbers(tr("Read-out"), specs, rows);
}

/**
 * @param {HTMLElement} name
 * @param {string[]} texts
 */
function numberRow(name, texts) {
  return element("tr", {}, name, ...texts.map((text) => element("td", {}, text)));
}

/**
 * @param {string} caption
 * @param {PanelSpec[]} specs
 * @param {HTMLElement[]} rows
 */
function tableOfNumbers(caption, specs, rows) {
  const titles = [caption, ...specs.map((spec) => spec.title)];
  const header = element("tr", {}, ...titles.map((text) => element("th", { scope: "col" }, text)));
  return tableOf("table.numbers", header, rows);
}

/**
 * @param {string} tag
 * @param {HTMLElement} header
 * @param {HTMLElement[]} rows
 */
function tableOf(tag, header, rows) {
  return element(tag, {}, element("thead", {}, header), element("tbody", {}, ...rows));
}
