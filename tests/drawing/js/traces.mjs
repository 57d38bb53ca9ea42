// Reads a pack and cases from standard input, and writes the viewer's traces for each case.
// test_twins.py compares them with Python's.
import { json } from "node:stream/consumers";
import { useConstants } from "../../../gatviz/drawing/constants.js";
import { loadPack } from "../../../gatviz/drawing/data.js";
import { specRows } from "../../../gatviz/drawing/panels.js";
import { buildSheet, unzoomed } from "../../../gatviz/drawing/sheet.js";
import { contextOf, DEFAULT_VIEW } from "../../../gatviz/drawing/view.js";

const { pack, cases } = await json(process.stdin);
const overview = await loadPack(pack);
useConstants(overview.constants);

const drawings = cases.map(({ view, options, room }) => {
  const given = { overview, detail: overview, options };
  const context = contextOf(given, { ...DEFAULT_VIEW, mode: "grid", ...view });
  const specs = (options.panels ?? specRows(context)).flat();
  const sheet = buildSheet(context, { specs, ...room }, unzoomed());
  return sheet.parts[0].traces;
});
process.stdout.write(JSON.stringify(drawings));
