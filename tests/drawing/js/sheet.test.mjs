import assert from "node:assert/strict";
import test from "node:test";
import { exploreLayout, panelGrid } from "../../../gatviz/drawing/grid.js";
import { shareOutTraces } from "../../../gatviz/drawing/painting.js";
import { specRows } from "../../../gatviz/drawing/panels.js";
import { buildSheet, unzoomed } from "../../../gatviz/drawing/sheet.js";
import { contextFor } from "./support.mjs";

const LAPTOP = { width: 1200, most: 500, isPhone: false };
const row = (length) => Array(length).fill({});

function twoHeads(zooms) {
  const context = contextFor({ mode: "grid" });
  const [specs] = specRows(context);
  return buildSheet(context, { specs, columns: 2, width: 800, height: 400 }, zooms);
}

test("eight panels fill a laptop in two rows, and a phone in two columns", () => {
  const { columns, height } = panelGrid([row(8)], LAPTOP, 1);
  assert.deepEqual([columns, height], [4, 500]);
  assert.equal(panelGrid([row(8)], { width: 360, most: 500, isPhone: true }, 1).columns, 2);
});

test("layers keep their rows, with gaps, while those fit", () => {
  const { specs, columns } = panelGrid([row(3), row(1)], LAPTOP, 1);
  assert.equal(columns, 3);
  assert.deepEqual(specs.slice(3), [{}, null, null]);
  assert.equal(panelGrid([row(16), row(1)], LAPTOP, 1).specs.length, 17);
});

test("Explore's details stand beside its drawing, and on a phone beneath it", () => {
  const laptop = exploreLayout(1200, 500);
  assert.ok(laptop.width + laptop.sideWidth <= 1200 && laptop.width > 2 * laptop.sideWidth);
  const phone = exploreLayout(360, 500);
  assert.deepEqual([phone.width, phone.sideWidth], [360, 360]);
});

test("zoomed panels get axes of their own, which move together", () => {
  assert.equal(twoHeads(unzoomed()).parts.length, 1);
  const { parts, layout } = twoHeads({ ...unzoomed(), node: { zoom: 2, x: 0, y: 0 } });
  assert.equal(parts[1].traces[0].xaxis, "x2");
  assert.equal(layout.xaxis2.matches, "x");
  assert.deepEqual(layout.xaxis2.domain, [0.5, 1]);
});

test("a zoom spreads nodes more than it enlarges them", () => {
  const { frame: near } = twoHeads({ ...unzoomed(), node: { zoom: 4, x: 0, y: 0 } }).cells[0];
  const { frame: far } = twoHeads(unzoomed()).cells[0];
  const spread = ({ points }) => points[1][0] - points[2][0];
  assert.equal(Math.round(spread(near) / spread(far)), 4);
  assert.equal(Math.round(near.radius / far.radius), 2);
});

test("only many edges go to the canvas", () => {
  const sheet = twoHeads(unzoomed());
  assert.deepEqual(shareOutTraces(sheet, false).painted, [[]]);
  sheet.cells[0].panel.scene.senders = Array(1001).fill(0);
  const { painted, plotted } = shareOutTraces(sheet, false);
  assert.deepEqual(new Set(painted[0].map((trace) => trace.name)), new Set(["edges"]));
  assert.ok(plotted.every((trace) => trace.name !== "edges"));
});
