// The focused node in words and numbers.
import { element, range, shorten } from "./dom.js";
import { toneColour } from "./geometry.js";
import { edgeText, panelsOf, roundUp } from "./scene.js";

/** @import { Look } from "./data.js" */
/** @import { Panel, PanelSpec } from "./scene.js" */
/** @import { Context, Viewer } from "./viewer.js" */

/** One hop around the focus. @param {Context} context @param {PanelSpec[]} specs */
const nearPanels = (context, specs) =>
  panelsOf(
    { ...context, view: { ...context.view, hops: 1 } },
    specs.map((spec) => ({ ...spec, scope: "node" })),
  );

/** The end of an edge that is not the focus, which is row 0. @param {Panel} panel @param {number} edge */
const farRow = ({ scene }, edge) => scene.senders[edge] + scene.receivers[edge];

/** @param {Context} context @param {Panel} panel @param {number} edge */
const farName = ({ say }, panel, edge) =>
  farRow(panel, edge) ? panel.scene.names[farRow(panel, edge)] : say("itself");

/** @param {Look} look */
const swatch = ({ name, colour, glyph }) =>
  element("i", { title: name, style: `color:${colour};font-style:normal` }, glyph);

/** The focus's name, with its true and predicted class. @param {Context} context */
export function nodeFacts({ overview, detail, focus, say }) {
  const look = (/** @type {string} */ by) => overview.looks[by][detail.groups[by][focus]];
  const [name, id] = [detail.names[focus], detail.ids[focus]];
  const fact = (/** @type {string} */ label, /** @type {Look} */ shown, mark = "") =>
    element(
      "span",
      { title: shown.name },
      element("span.quiet", {}, `${say(label)} `),
      swatch(shown),
      ` ${shorten(shown.name, 24)}${mark}`,
    );
  const aside = [
    id !== name && `id ${shorten(id, 20)}`,
    detail.groups.split[focus] && say("in_split", { split: look("split").name }),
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
      fact("true", look("class")),
      overview.looks.prediction &&
        fact("predicted", look("prediction"), [" ✓", " ✗", ""][detail.groups.error[focus]]),
    ),
  ];
}

/** @param {Context} context @param {Panel} panel @param {number[]} sorted */
function nodeSentence(context, panel, sorted) {
  const { say, view, overview } = context;
  const { values, equal, scene, spec } = panel;
  if (view.direction === "given") {
    const count = scene.edges.filter((_, edge) => farRow(panel, edge)).length + scene.summed.length;
    return count ? say("listeners", { count }) : say("no_listeners");
  }
  const [top] = sorted;
  if (!sorted.length) return say("no_senders");
  if (sorted.length === 1 && !farRow(panel, top)) return say("only_itself");
  const moved = sorted.reduce((sum, edge) => sum + Math.abs(values[edge] - equal[edge]), 0) / 2;
  const lift = values[top] / equal[top];
  if (moved < overview.style.nearlyUniform && lift < 1.5)
    return say(moved < 1e-6 ? "exactly_plain" : "almost_plain", { head: spec.title });
  return say("favourite", {
    head: spec.title,
    name: shorten(farName(context, panel, top), 30),
    share: `${(100 * values[top]).toFixed(values[top] < 0.1 ? 1 : 0)}%`,
    lift: lift.toFixed(1),
  });
}

/** @param {Viewer} viewer @param {Panel} panel @param {number} edge */
function nameCell(viewer, panel, edge) {
  const [node, name] = [panel.scene.ids[farRow(panel, edge)], farName(viewer.context, panel, edge)];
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
    element("button.link", link, swatch(panel.scene.looks[farRow(panel, edge)]), ...parts),
  );
}

/** A sentence, and the senders as sorted bars against the uniform line. @param {Viewer} viewer @param {PanelSpec} spec */
export function senderBars(viewer, spec) {
  const { context, say } = viewer;
  const [panel] = nearPanels(context, [spec]);
  const { values, equal, tones } = panel;
  const { layer, edges, ids } = panel.scene;
  const sorted = range(values.length).sort(
    (a, b) => +(a >= edges.length) - +(b >= edges.length) || values[b] - values[a],
  );
  // One scale for all of this node's heads, so that switching heads compares like with like.
  const lengths = edges.flatMap((edge, at) => [
    1.5 * equal[at],
    ...layer.alpha.subarray(edge * layer.heads, (edge + 1) * layer.heads),
  ]);
  const full = Math.min(1, roundUp(Math.max(0, ...lengths)));
  const percent = (/** @type {number} */ value) => `${Math.min(100, (100 * value) / full)}%`;
  const rows = sorted.map((edge) => {
    const [id, weight] = [ids[farRow(panel, edge)], layer.weights?.[edges[edge]] ?? NaN];
    const colour = toneColour(tones[edge], context.overview.style.liftColours);
    return element(
      "tr",
      {
        "data-node": id ?? "",
        onpointerenter: () => viewer.hover(id),
        onpointerleave: () => viewer.hover(null),
      },
      nameCell(viewer, panel, edge),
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
    element("th", {}, say(context.view.direction === "received" ? "sender" : "receiver")),
    element("th", { title: say("bar_help") }, say("bar_scale", { full })),
    element("th", {}, "α"),
    layer.weights && element("th", { title: say("weight_help") }, say("weight")),
  );
  const table = element(
    "table.senders",
    {},
    element("thead", {}, header),
    element("tbody", {}, ...rows),
  );
  return [
    element("p.sentence", {}, nodeSentence(context, panel, sorted)),
    element("div.scroll", {}, table),
  ];
}

/** What the panels draw around the focus, as a table. @param {Viewer} viewer @param {PanelSpec[]} specs */
export function panelTable(viewer, specs) {
  const { context, say } = viewer;
  const panels = nearPanels(context, specs);
  const edgeAt = (/** @type {Panel} */ panel, /** @type {number} */ row) =>
    panel.values.findIndex((_, edge) => farRow(panel, edge) === row);
  const rows = range(Math.max(...panels.map(({ scene }) => scene.ids.length))).map((row) => {
    const first = panels.find((panel) => edgeAt(panel, row) >= 0);
    const cells = panels.map((panel) =>
      element("td", {}, edgeAt(panel, row) >= 0 && edgeText(panel, edgeAt(panel, row), 1)),
    );
    return first && element("tr", {}, nameCell(viewer, first, edgeAt(first, row)), ...cells);
  });
  const caption = say(`${context.view.direction}_by`, {
    name: shorten(panels[0].scene.names[0], 30),
  });
  const header = element(
    "tr",
    {},
    ...[caption, ...specs.map((spec) => spec.title)].map((text) =>
      element("th", { scope: "col" }, text),
    ),
  );
  return element("table.numbers", {}, element("thead", {}, header), element("tbody", {}, ...rows));
}
