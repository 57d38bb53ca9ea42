import assert from "node:assert/strict";
import test from "node:test";
import { barTraces, legendTraces } from "../../../gatviz/drawing/key.js";
import { describeView, whatIsHidden } from "../../../gatviz/drawing/notes.js";
import { headSpec, panelsOf } from "../../../gatviz/drawing/panels.js";
import { nodeSentence } from "../../../gatviz/drawing/sentences.js";
import { plain } from "../../../gatviz/drawing/theme.js";
import { describeEpoch, describeWayBack } from "../../../gatviz/drawing/timeline.js";
import { shorten } from "../../../gatviz/drawing/util.js";
import { tr, useWords } from "../../../gatviz/drawing/words.js";
import { contextFor, pack } from "./support.mjs";

test.afterEach(() => useWords({}));

test("a count agrees in number, in English and in a translation", () => {
  assert.equal(tr("{count:hop|hops}", { count: 1 }), "1 hop");
  assert.equal(tr("{count:hop|hops}", { count: 1200 }), "1,200 hops");
  useWords({ "{count:hop|hops}": "{count:,} ホップ" });
  assert.equal(tr("{count:hop|hops}", { count: 2 }), "2 ホップ");
});

test("a shortened name keeps its end and splits no letter", () => {
  assert.equal(shorten("  member \n 25", 8, 3), "memb… 25");
  assert.equal(shorten("𠮷𠮷𠮷", 3), "𠮷𠮷𠮷");
  assert.equal(shorten("𠮷𠮷𠮷𠮷", 3), "𠮷𠮷…");
});

test("a user's text is inert for Plotly", () => {
  assert.equal(plain("<b>$a$ %{x}"), "&lt;b&gt;&#36;a&#36; &#37;{x}");
});

function sentence(view) {
  const context = contextFor(view);
  const [panel] = panelsOf(context, [headSpec(context, 0, context.head)]);
  return nodeSentence(context, panel);
}

test("the sentence says what a head does at the focus", () => {
  const most = "Head 0 listens most to Joanna: 70% of its attention, 2.1× an equal share.";
  assert.equal(sentence({ node: "Annabel" }), most);
  assert.equal(sentence({ node: "Annabel", head: 1 }), "Head 1 is almost a plain average here.");
  assert.equal(sentence({ node: "Annabel", head: "uniform" }), "Uniform is a plain average here.");
  assert.match(sentence({ node: "Bob" }), /listens only to itself/);
  assert.equal(sentence({ node: "Bob", direction: "given" }), "Heard by 1 other node.");
  assert.match(sentence({ node: "Annabel", direction: "given" }), /^No other node listens/);
});

test("what is hidden is said once, however many panels hide it", () => {
  const context = contextFor({ mode: "grid", direction: "given", min: 0.1, heads: [1] });
  const panels = panelsOf(context, [headSpec(context, 0, 0), headSpec(context, 0, 1)]);
  assert.deepEqual(whatIsHidden(context, panels), [
    "Each α is a share of its own receiver's attention, so these do not sum to 1.",
    "Edges with α below 0.1 are hidden.",
    "Showing 1 of 2 heads.",
  ]);
});

test("a picture's title follows the view", () => {
  const afterName = (view) => describeView(contextFor(view)).slice(1);
  assert.deepEqual(afterName({ node: "Bob", head: 1 }), ["Layer 0", "Head 1", "Bob listens to"]);
  const allLayers = { mode: "grid", grid: "layers", scope: "graph" };
  assert.deepEqual(afterName(allLayers), ["Heads", "Whole graph"]);
});

test("the key has a scale for a difference, and an entry for marked nodes", () => {
  const context = contextFor({ node: "Annabel" }, { marked: ["Bob"] });
  const panels = panelsOf(context, [{ layer: 0, head: 0, minus: 1, title: "" }]);
  const [, difference] = barTraces(context, panels);
  assert.deepEqual(difference.marker.colorbar.ticktext, ["−0.5", "0", "+0.5"]);
  assert.equal(legendTraces(context).at(-1).name, "prediction changed");
  assert.equal(pack.scales.difference.marker.colorbar.ticktext.length, 0, "the pack is unchanged");
});

test("a set whose nodes are all alike has no legend, in any language", () => {
  useWords({ node: "節点" });
  const looks = { class: [{ name: "節点" }] };
  const set = { ...pack, isSet: true, looks, groups: { class: [0, 0, 0] } };
  assert.deepEqual(legendTraces(contextFor({}, {}, set)), []);
});

test("an epoch is called kept only in a training of our own", () => {
  const timeline = { epochs: [0, 5], kept: 5, scores: ["", "80%"], metric: "accuracy" };
  assert.equal(describeEpoch(timeline, 0), "Epoch 0");
  assert.equal(describeEpoch(timeline, 5), "Epoch 5 (kept) · validation accuracy 80%");
  assert.equal(describeEpoch({ ...timeline, isStored: true }, 5), "Epoch 5 · accuracy 80%");
});

test("the steps of a time series are not called epochs", () => {
  const timeline = { epochs: [0, 5], kept: 5, scores: ["", ""], isStored: true, unit: "step" };
  assert.equal(describeEpoch(timeline, 0), "Step 0");
  assert.equal(describeEpoch(timeline, 5), "Mean of all steps");
  assert.equal(describeWayBack(timeline), "Back to the mean");
});

test("weights that do not sum to 1 are spoken of as shares of their sum", () => {
  function about(times) {
    const [layer] = pack.layers;
    const sums = new Float32Array(3 * layer.heads).fill(times);
    const unnormalised = { sums, fullWeight: 5, note: "No softmax." };
    const layers = [{ ...layer, alpha: layer.alpha.map((alpha) => times * alpha), unnormalised }];
    const context = contextFor({ node: "Annabel" }, {}, { ...pack, layers });
    const panels = panelsOf(context, [headSpec(context, 0, 0)]);
    return [nodeSentence(context, panels[0]), ...whatIsHidden(context, panels)];
  }
  assert.deepEqual(about(4), [
    "Head 0 listens most to Joanna: 70% of its attention, 2.1× an equal share." +
      " The weights here have a sum of 4.",
    "No softmax.",
  ]);
  assert.equal(about(0)[0], "Every weight here is 0.");
});
