import assert from "node:assert/strict";
import test from "node:test";
import { courseIn, edgeNear } from "../../../gatviz/drawing/hits.js";
import { barTraces, legendTraces } from "../../../gatviz/drawing/key.js";
import { buildSheet, unzoomed } from "../../../gatviz/drawing/sheet.js";
import { contextFor, pack } from "./support.mjs";

const [annabel, bob, joanna] = pack.ids;
const word = { text: "word", width: 2, tag: "noun", tagWidth: 2 };
const asSentence = { ...pack, isText: true, sentence: [word, word, word] };
const asMolecule = { ...pack, positions: [[0, 0], [1, 0], [-0.5, 0.87]], strokes: [] };
const SCENES = {
  network: [pack, "graph"],
  focus: [pack, "node"],
  sentence: [asSentence, "graph"],
  molecule: [asMolecule, "graph"],
};

function drawn([overview, scope], options = {}, view = {}) {
  const context = contextFor({ mode: "grid", node: annabel, ...view }, options, overview);
  const specs = [{ layer: 0, head: 0, title: "", scope }];
  const sheet = buildSheet(context, { specs, columns: 1, width: 800, height: 500 }, unzoomed());
  return { cell: sheet.cells[0], traces: sheet.parts[0].traces };
}

function middleOf(course) {
  const at = Math.floor(course.length / 2);
  return [0, 1].map((axis) => (course[at - 1][axis] + course[at][axis]) / 2);
}

function shapeCount(traces) {
  const edges = traces.filter((trace) => trace.name === "edges");
  return edges.flatMap((trace) => trace.x).filter(Number.isNaN).length;
}

for (const [kind, scene] of Object.entries(SCENES)) {
  test(`an edge of a ${kind} is found where it is drawn, unless it is hidden`, () => {
    const { cell } = drawn(scene);
    for (const sender of [bob, joanna]) {
      const edge = { sender, receiver: annabel };
      assert.deepEqual(edgeNear(cell, ...middleOf(courseIn(cell, edge))), edge);
    }
    assert.equal(edgeNear(cell, 1, 1), null);
    const onWeakEdge = middleOf(courseIn(cell, { sender: bob, receiver: annabel }));
    assert.equal(edgeNear(drawn(scene, {}, { min: 0.5 }).cell, ...onWeakEdge), null);
  });

  test(`a cut edge of a ${kind} is a dashed line with no wedge`, () => {
    const { cell, traces } = drawn(scene, { cut: [[joanna, annabel], ["stranger", annabel]] });
    assert.equal(shapeCount(traces), shapeCount(drawn(scene).traces) - 1);
    const { x, y } = traces.find((trace) => trace.line?.dash && trace.name === "cut");
    const line = x.slice(0, -1).map((each, at) => [each, y[at]]);
    assert.deepEqual(edgeNear(cell, ...middleOf(line)), { sender: joanna, receiver: annabel });
  });
}

test("a word answers across its width, and its ring goes round it", () => {
  const { cell, traces } = drawn(SCENES.sentence, { marked: [bob] });
  const { frame } = cell;
  const [x, y] = frame.points[1];
  const halfWidth = (word.width * frame.setting.font) / 2;
  assert.equal(frame.rowAt(x + halfWidth, y), 1);
  assert.equal(frame.rowAt(x, y + 100), -1);
  const ring = traces.find((trace) => trace.name === "marked").x.slice(0, -1);
  assert.ok(Math.min(...ring) < x - halfWidth && x + halfWidth < Math.max(...ring));
});

test("the key has no colours that the panels lack", () => {
  const whole = { mode: "grid", scope: "graph" };
  assert.equal(legendTraces(contextFor(whole)).length, 1);
  assert.equal(legendTraces(contextFor(whole, {}, asSentence)).length, 0);
  const difference = contextFor(whole, { panels: [[{ layer: 0, head: 0, minus: 1 }]] });
  assert.deepEqual([legendTraces(difference), barTraces(difference, [])], [[], []]);
});
