// The focused node in words and numbers.
import { element, shorten } from "./dom.js";
import { toneColour } from "./geometry.js";
import { nodeMark } from "./marks.js";
import { paint } from "./paint.js";
import { buildScene } from "./scene.js";

/** @import { Look } from "./data.js" */
/** @import { PanelSpec, Scene, SceneEdge } from "./scene.js" */
/** @import { Context, Viewer } from "./viewer.js" */

const PLAIN_AVERAGE_BELOW = 0.05;

/** One hop around the focus. @param {Context} context @param {PanelSpec} spec */
const nearScene = (context, spec) =>
  buildScene({ ...context, view: { ...context.view, hops: 1 } }, { ...spec, scope: "node" });

/** The end of an edge that is not the focus, which is row 0. @param {Scene} scene @param {SceneEdge} edge */
const farNode = (scene, edge) => scene.nodes[edge.from + edge.to];

/** @param {Context} context @param {Scene} scene @param {SceneEdge} edge */
const farName = (context, scene, edge) =>
  edge.from === edge.to ? context.say("itself") : farNode(scene, edge).name;

/** @param {Look} look */
function swatch(look) {
  const canvas = element("canvas.swatch", { title: look.name });
  paint(canvas, [nodeMark(look, 7, 7, 5)], 14, 14);
  return canvas;
}

/** The focus's name, with its true and predicted class. @param {Context} context */
export function nodeFacts({ overview, detail, focus, frame, say }) {
  const look = (/** @type {string} */ by) => overview.looks[by][detail.groups[by][focus]];
  const [name, id] = [detail.names[focus], detail.ids[focus]];
  const fact = (
    /** @type {string} */ label,
    /** @type {Look} */ { name: text },
    /** @type {Node} */ icon,
    mark = "",
  ) =>
    element(
      "span",
      { title: text },
      element("span.quiet", {}, `${label} `),
      icon,
      ` ${shorten(text, 24)}${mark}`,
    );
  const isPredicted = overview.looks.prediction && frame === null;
  const verdict = isPredicted ? [" ✓", " ✗", ""][detail.groups.error[focus]] : "";
  const aside = [
    id === name ? "" : `id ${shorten(id, 20)}`,
    detail.groups.split[focus] ? `${look("split").name} node` : "",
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
      fact(say("trueClass"), look("class"), swatch(look("class"))),
      isPredicted &&
        fact(say("predicted"), look("prediction"), swatch(look("prediction")), verdict),
    ),
  ];
}

/** @param {Context} context @param {Scene} scene @param {PanelSpec} spec @param {SceneEdge[]} sorted */
function nodeSentence(context, scene, spec, sorted) {
  const { say, view, detail, focus } = context;
  if (view.direction === "given") {
    const { far, edgesAt } = detail.layers[spec.layer].sides.given;
    return say("listeners", edgesAt[focus].filter((edge) => far[edge] !== focus).length);
  }
  if (!sorted.length) return say("noSenders");
  if (sorted.length === 1 && sorted[0].from === 0) return say("onlyItself");
  const moved = sorted.reduce((sum, edge) => sum + Math.abs(edge.value - edge.equal), 0) / 2;
  const [top] = sorted;
  if (moved < PLAIN_AVERAGE_BELOW && top.value < 1.5 * top.equal)
    return say("plainHere", spec.title);
  const share = `${(100 * top.value).toFixed(top.value < 0.1 ? 1 : 0)}%`;
  return say(
    "favourite",
    spec.title,
    share,
    shorten(farName(context, scene, top), 30),
    (top.value / top.equal).toFixed(1),
  );
}

/** @param {Viewer} viewer @param {Scene} scene @param {SceneEdge} edge */
function nameCell(viewer, scene, edge) {
  const { id, look } = farNode(scene, edge);
  const name = farName(viewer.context, scene, edge);
  const properties = {
    title: name,
    disabled: id === null,
    onclick: () => viewer.change({ node: id }),
    "data-key": `node ${id}`,
  };
  return element(
    "th",
    { scope: "row" },
    element("button.link", properties, swatch(look), ` ${shorten(name, 40)}`),
  );
}

/** A sentence, and the senders as sorted bars against the uniform line. @param {Viewer} viewer @param {PanelSpec} spec */
export function senderBars(viewer, spec) {
  const { context, say } = viewer;
  const scene = nearScene(context, spec);
  const isSummed = (/** @type {SceneEdge} */ edge) => Number(farNode(scene, edge).id === null);
  const sorted = scene.edges.toSorted((a, b) => isSummed(a) - isSummed(b) || b.value - a.value);
  // One scale for all of this node's heads, so that switching heads compares like with like.
  const layer = context.detail.layers[spec.layer];
  const strongest = layer.sides[context.view.direction].edgesAt[context.focus].reduce(
    (most, edge) => Math.max(most, layer.strength[edge]),
    0,
  );
  const needed = Math.max(
    strongest,
    ...sorted.map((edge) => (isSummed(edge) ? 0 : Math.max(edge.value, 1.5 * edge.equal))),
  );
  const full = [0.001, 0.01, 0.05, 0.1, 0.25, 0.5].find((limit) => needed <= limit) ?? 1;
  const percent = (/** @type {number} */ value) => `${Math.min(100, (100 * value) / full)}%`;
  const hasWeights = Boolean(layer.weights);
  const rows = sorted.map((edge) => {
    const { id } = farNode(scene, edge);
    const colour = toneColour(edge.tone, context.overview.style.liftColours);
    const bar = id !== null && [
      element("i.bar", { style: `width:${percent(edge.value)};background:${colour}` }),
      element("i.equal", { style: `left:${percent(edge.equal)}` }),
    ];
    return element(
      "tr",
      {
        "data-node": id ?? "",
        onpointerenter: () => viewer.hover(id),
        onpointerleave: () => viewer.hover(null),
      },
      nameCell(viewer, scene, edge),
      element("td.track", {}, ...(bar || [])),
      element("td.alpha", {}, edge.value.toFixed(full < 0.05 ? 5 : 3)),
      hasWeights &&
        element(
          "td.quiet",
          {},
          Number.isFinite(edge.weight) ? String(+(edge.weight ?? 0).toPrecision(3)) : "",
        ),
    );
  });
  const header = element(
    "tr.quiet",
    {},
    element("th", {}, say(context.view.direction === "received" ? "sender" : "receiver")),
    element(
      "th",
      { title: `${say("uniformLine")} ${say("barScale", full)}` },
      `0 to ${full}`,
      element("span.line-key", {}, "; ┆ equal share"),
    ),
    element("th", {}, "α"),
    hasWeights && element("th", { title: say("weightHelp") }, say("weight")),
  );
  return [
    element("p.sentence", {}, nodeSentence(context, scene, spec, sorted)),
    element(
      "div.scroll",
      {},
      element("table.senders", {}, element("thead", {}, header), element("tbody", {}, ...rows)),
    ),
  ];
}

/** What the panels draw around the focus, as a table. @param {Viewer} viewer @param {PanelSpec[]} specs */
export function panelTable(viewer, specs) {
  const { context, say } = viewer;
  const scenes = specs.map((spec) => nearScene(context, spec));
  const [first] = scenes;
  const caption = say(
    context.view.direction === "received" ? "receivedBy" : "givenBy",
    first.nodes[0].name,
  );
  const rows = first.edges.map((edge) => {
    const values = scenes.map(
      (scene) => scene.edges.find((each) => each.from === edge.from && each.to === edge.to)?.value,
    );
    return element(
      "tr",
      {},
      nameCell(viewer, first, edge),
      ...values.map((value) => element("td", {}, value?.toFixed(3))),
    );
  });
  const header = element(
    "tr",
    {},
    element("th", {}, caption),
    ...specs.map((spec) => element("th", { scope: "col" }, spec.title)),
  );
  return element("table.numbers", {}, element("thead", {}, header), element("tbody", {}, ...rows));
}
