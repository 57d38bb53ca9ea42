// The pack that test_javascript.py writes, which says what graph it is.
import { readFileSync } from "node:fs";
import { useConstants } from "../../../gatviz/drawing/constants.js";
import { loadPack } from "../../../gatviz/drawing/data.js";
import { contextOf, DEFAULT_VIEW } from "../../../gatviz/drawing/view.js";

export const pack = await loadPack(JSON.parse(readFileSync(process.env.PACK, "utf8")));
useConstants(pack.constants);

export function contextFor(view = {}, options = {}, overview = pack) {
  return contextOf({ overview, detail: overview, options }, { ...DEFAULT_VIEW, ...view });
}
