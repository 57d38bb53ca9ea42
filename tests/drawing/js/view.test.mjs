import assert from "node:assert/strict";
import test from "node:test";
import { atEpoch, searchNodes } from "../../../gatviz/drawing/data.js";
import { panelsOf, specRows } from "../../../gatviz/drawing/panels.js";
import { canOpen, focusForLayer } from "../../../gatviz/drawing/view.js";
import { contextFor, pack } from "./support.mjs";

test("a view is brought within what the pack holds", () => {
  const context = contextFor({ layer: 9, head: 5, node: "nobody", colour: "error", epoch: 3 });
  const { layer, node, colour, epoch } = context.view;
  assert.deepEqual([layer, node, colour, epoch], [0, "Annabel", "class", null]);
  assert.equal(context.head, 0);
  assert.equal(context.view.head, 5, "the choice outlasts a layer with fewer heads");
});

test("each mode calls for its panels", () => {
  const titles = (view) => specRows(contextFor(view)).flatMap((row) => row.map((s) => s.title));
  assert.deepEqual(titles({ head: 1, scope: "node" }), ["Head 1: Annabel listens to"]);
  assert.deepEqual(titles({ head: 1, scope: "graph" }), ["Head 1: Whole graph"]);
  assert.deepEqual(titles({ mode: "grid", heads: [1, 7], uniform: true }), ["Head 1", "Uniform"]);
  assert.deepEqual(titles({ mode: "grid", grid: "layers", heads: [1] }), ["Layer 0, head 1"]);
});

test("a panel holds its head's α, or nothing if the head is silent", () => {
  function written(spec) {
    const [panel] = panelsOf(contextFor({ node: "Annabel" }), [{ layer: 0, title: "", ...spec }]);
    return panel.values.map((_, edge) => panel.text(edge));
  }
  assert.deepEqual(written({ head: 0 }), ["0.10", "0.20", "0.70"]);
  assert.deepEqual(written({ head: "mean" }), ["0.21", "0.27", "0.52"]);
  assert.deepEqual(written({ head: 0, minus: 1 }), ["−0.22", "−0.14", "+0.36"]);
  assert.deepEqual(written({ head: 0, silent: true }), ["0.00", "0.00", "0.00"]);
});

test("a search puts the exact name first, then the exact id, then short names", () => {
  assert.deepEqual(searchNodes(pack, " ANN"), [2, 0]);
  const numbered = { ids: ["12", "1", "x"], names: ["a", "long name", "1"] };
  assert.deepEqual(searchNodes(numbered, "1"), [2, 1, 0]);
});

test("an epoch's α is read from 16 bits", () => {
  const alpha = [Buffer.from(new Uint16Array([0, 65535]).buffer).toString("base64")];
  const frames = [{ alpha, unnormalised: [null], groups: {}, numbers: {}, said: {} }];
  assert.deepEqual([...atEpoch({ ...pack, frames }, 0).layers[0].alpha], [0, 1]);
});

test("a focus pack opens only the nodes whose edges it has", () => {
  const partial = { ...pack, opens: { 1: ["Annabel", "Bob"], 2: ["Annabel"] } };
  assert.equal(canOpen(partial, { node: "Bob", hops: 1 }), true);
  assert.equal(canOpen(partial, { node: "Bob", hops: 2 }), false);
  assert.equal(canOpen(pack, { node: "Bob", hops: 2 }), true);
});

test("a relation that sends the focus nothing moves it to one of its receivers", () => {
  const relation = { ...pack, layers: [{ ...pack.layers[0], degree: [3, 0, 1] }] };
  assert.equal(focusForLayer(contextFor({ node: "Bob" }, {}, relation), 0), "Annabel");
  assert.equal(focusForLayer(contextFor({ node: "Joanna" }, {}, relation), 0), null);
});
