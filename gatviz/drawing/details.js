// The focused node in words and numbers.
import { element, range, shorten } from "./dom.js";
import { toneColour } from "./geometry.js";
import { edgeText, panelsOf, roundUp } from "./scene.js";
import { focusTitle, tr } from "./words.js";

/** @import { Look } from "./data.js" */
/** @import { Measured, Panel, PanelSpec } from "./scene.js" */
/** @import { Context, Viewer } from "./viewer.js" */

/** One hop around the focus. @param {Context} context @param {PanelSpec[]} specs */
const nearPanels = (context, specs) =>
  panelsOf(
    { ...context, view: { ...context.view, hops: 1 } },
    specs.map((spec) => ({ ...spec, scope: "node" })),
  );

/** The end of an edge that is not the focus, which is row 0. @param {Panel} panel @param {number} edge */
const farRow = ({ scene }, edge) => scene.senders[edge] + scene.receivers[edge];

/** @param {Panel} panel @param {number} edge */
const farName = (panel, edge) =>
  farRow(panel, edge) ? panel.scene.names[farRow(panel, edge)] : tr("itself");

/** @param {Look} look */
const swatch = ({ name, colour, glyph }) =>
  element("i", { title: name, style: `color:${colour};font-style:normal` }, glyph);

/** The focus's name, with its true and predicted class. @param {Context} context */
export function nodeFacts({ overview, detail, focus }) {
  const look = (/** @type {string} */ by) => overview.looks[by][detail.groups[by][focus]];
  const [name, id] = [detail.names[focus], detail.ids[focus]];
  const fact = (/** @type {string} */ label, /** @type {string} */ by, mark = "") => {
    const text = detail.said[by]?.[focus] ?? look(by).name;
    const shown = [
      detail.said[by] ? null : swatch(look(by)),
      ` ${shorten(text, 40)}${detail.said[by] ? "" : mark}`,
    ];
    return element("span", { title: text }, element("span.quiet", {}, `${label} `), ...shown);
  };
  const aside = [
    overview.hasOwnIds && id !== name && tr("id {id}", { id: shorten(id, 20) }),
    detail.groups.split?.[focus] && tr("{split} node", { split: look("split").name }),
  ];
  return [
    element(
      "div.name",
      {},
      element("strong", { title: name }, shorten(name, 60)),
      element("span.quiet", {}, aside.filter(Boolean).join(" · ")),
    ),
    element(
      "div.facts",
      {},
      fact(detail.groups.type ? tr("Is") : tr("True"), "class"),
      detail.groups.prediction &&
        fact(tr("Predicted"), "prediction", [" ✓", " ✗", ""][detail.groups.error[focus]]),
    ),
  ];
}

/** @param {Context} context @param {Panel} panel @param {number[]} sorted */
function nodeSentence(context, panel, sorted) {
  const { view, overview } = context;
  const { values, equal, scene, spec } = panel;
  if (view.direction === "given") {
    const count = scene.edges.filter((_, edge) => farRow(panel, edge)).length + scene.summed.length;
    return count ? tr("Heard by {count:other node|other nodes}.", { count }) : tr("No other node listens to this one.");
  }
  const [top] = sorted;
  if (!sorted.length) return tr("This node has no senders.");
  if (sorted.length === 1 && !farRow(panel, top)) return tr("This node has no other sender, so it listens only to itself.");
  const moved = sorted.reduce((sum, edge) => sum + Math.abs(values[edge] - equal[edge]), 0) / 2;
  const lift = values[top] / equal[top];
  if (moved < overview.style.nearlyUniform && lift < 1.5)
    return (moved < 1e-6 ? tr("{head} is a plain average here.", { head: spec.title }) : tr("{head} is almost a plain average here.", { head: spec.title }));
  return tr("{head} listens most to {name}: {share} of its attention, {lift}× an equal share.", {
    head: spec.title,
    name: shorten(farName(panel, top), 30),
    share: `${(100 * values[top]).toFixed(values[top] < 0.1 ? 1 : 0)}%`,
    lift: lift.toFixed(1),
  });
}

/** @param {Viewer} viewer @param {Measured} panel @param {number} row */
function nameCell(viewer, { scene }, row) {
  const [node, name] = [
    scene.ids[row],
    row || scene.ring === null ? scene.names[row] : tr("itself"),
  ];
  const link = {
    title: name,
    disabled: node === null,
    onclick: () => viewer.change({ node }),
    "data-key": `node ${node}`,
  };
  // The end of a name often tells it from others, so it is the middle that gives way.
  const parts = [[...name].slice(0, -3), [...name].slice(-3)].map((part) =>
    element("span", {}, part.join("")),
  );
  return element(
    "th",
    { scope: "row" },
    element("button.link", link, swatch(scene.looks[row]), ...parts),
  );
}

/** @param {Measured} panel */
const strongestFirst = ({ values, scene: { edges } }) =>
  range(values.length).sort(
    (a, b) => +(a >= edges.length) - +(b >= edges.length) || values[b] - values[a],
  );

/** A sentence, and the senders as sorted bars against the uniform line. @param {Viewer} viewer @param {PanelSpec} spec */
export function senderBars(viewer, spec) {
  const { context } = viewer;
  const { overview, detail, focus, view } = context;
  if (overview.layers[spec.layer].isReadout) return [];
  const [panel] = nearPanels(context, [spec]);
  const sentence = overview.isSet
    ? element(
        "strong",
        {},
        tr("{name}, in layer {layer}", {
          name: focusTitle(view.direction, detail.names[focus]),
          ...spec,
        }),
      )
    : element("p.sentence", {}, nodeSentence(context, panel, strongestFirst(panel)));
  return [sentence, bars(viewer, panel, (edge) => farRow(panel, edge))];
}

/** The same for the read-out of the chosen head. @param {Viewer} viewer */
export function readoutBars({ context, stage }) {
  const spec = { ...stage.headSpec(context.view.layer, context.head), scope: "graph" };
  const [{ halo }] = panelsOf(context, [spec]);
  if (!halo) return [];
  const [top] = strongestFirst(halo);
  const lift = halo.values[top] / halo.equal[top];
  const facts = {
    head: spec.title.toLowerCase(),
    name: halo.scene.names[top],
    share: `${(100 * halo.values[top]).toFixed(0)}%`,
    lift: lift.toFixed(1),
  };
  const sentence = (lift < 1.3 ? tr("The read-out of {head} is almost a plain average here.", facts) : tr("The read-out of {head} gives most to {name}: {share}, {lift}× an equal share.", facts));
  return [element("p.sentence", {}, sentence), bars(stage.viewer, halo, (edge) => edge)];
}

/** @param {Viewer} viewer @param {Measured} panel @param {(edge: number) => number} rowOf */
function bars(viewer, panel, rowOf) {
  const { context } = viewer;
  const { values, equal, tones } = panel;
  const { layer, edges, ids } = panel.scene;
  // One scale for all of this node's heads, so that switching heads compares like with like.
  const lengths = edges.flatMap((edge, at) => [
    1.5 * equal[at],
    ...layer.alpha.subarray(edge * layer.heads, (edge + 1) * layer.heads),
  ]);
  const full = Math.min(1, roundUp(Math.max(0, ...lengths)));
  const percent = (/** @type {number} */ value) => `${Math.min(100, (100 * value) / full)}%`;
  const rows = strongestFirst(panel).map((edge) => {
    const [id, weight] = [ids[rowOf(edge)], layer.weights?.[edges[edge]] ?? NaN];
    const colour = toneColour(tones[edge], context.overview.style.liftColours);
    return element(
      "tr",
      {
        "data-node": id ?? "",
        onpointerenter: () => viewer.hover(id),
        onpointerleave: () => viewer.hover(null),
      },
      nameCell(viewer, panel, rowOf(edge)),
      element(
        "td.track",
        {},
        id !== null &&
          element("i.bar", { style: `width:${percent(values[edge])};background:${colour}` }),
        id !== null && element("i.equal", { style: `left:${percent(equal[edge])}` }),
      ),
      element("td.alpha", {}, edgeText(panel, edge, 1)),
      layer.weights &&
        element("td.quiet", {}, Number.isFinite(weight) && String(+weight.toPrecision(3))),
    );
  });
  const header = element(
    "tr.quiet",
    {},
    element(
      "th",
      {},
      layer.isReadout
        ? tr("Read-out")
        : (context.view.direction === "received" ? tr("sender") : tr("receiver")),
    ),
    element("th", { title: tr("The dashed line is an equal share.") }, tr("0 to {full}", { full })),
    element("th", {}, "α"),
    layer.weights && element("th", { title: tr("The edge's weight in the graph.") }, tr("weight")),
  );
  const table = element(
    layer.isReadout ? "table.senders.readout" : "table.senders",
    {},
    element("thead", {}, header),
    element("tbody", {}, ...rows),
  );
  return element("div.scroll", {}, table);
}

/** @param {Viewer} viewer @param {PanelSpec[]} specs */
function readoutTable(viewer, specs) {
  const halos = panelsOf(
    viewer.context,
    specs.filter(({ layer }) => viewer.context.overview.layers[layer].isReadout),
  ).flatMap(({ halo }) => halo ?? []);
  const rows = halos[0].values.map((_, row) =>
    element(
      "tr",
      {},
      nameCell(viewer, halos[0], row),
      ...halos.map((halo) => element("td", {}, edgeText(halo, row, 1))),
    ),
  );
  return numbersTable([tr("Read-out"), ...halos.map(({ spec }) => spec.title)], rows);
}

/** @param {string[]} titles @param {HTMLElement[]} rows */
function numbersTable(titles, rows) {
  const header = element("tr", {}, ...titles.map((text) => element("th", { scope: "col" }, text)));
  return element("table.numbers", {}, element("thead", {}, header), element("tbody", {}, ...rows));
}

/** What the panels draw around the focus, as a table. @param {Viewer} viewer @param {PanelSpec[]} specs */
export function panelTable(viewer, specs) {
  const { context } = viewer;
  if (specs.some((spec) => context.overview.layers[spec.layer].isReadout))
    return readoutTable(viewer, specs);
  const panels = nearPanels(context, specs);
  const edgeAt = (/** @type {Panel} */ panel, /** @type {number} */ row) =>
    panel.values.findIndex((_, edge) => farRow(panel, edge) === row);
  const rows = range(Math.max(...panels.map(({ scene }) => scene.ids.length))).map((row) => {
    const first = panels.find((panel) => edgeAt(panel, row) >= 0);
    const cells = panels.map((panel) =>
      element("td", {}, edgeAt(panel, row) >= 0 && edgeText(panel, edgeAt(panel, row), 1)),
    );
    return first && element("tr", {}, nameCell(viewer, first, row), ...cells);
  });
  const caption = focusTitle(context.view.direction, shorten(panels[0].scene.names[0], 30));
  return numbersTable([caption, ...specs.map((spec) => spec.title)], rows);
}
