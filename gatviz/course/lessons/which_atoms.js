// Lesson 9: the atoms that a read-out attends to, and what removing them does.
import { element, refill } from "../../drawing/dom.js";
import { range } from "../../drawing/util.js";
import { tr } from "../../drawing/words.js";
import { figureTable } from "../desk.js";
import { Drawing } from "../drawing.js";
import { percentText } from "../notation.js";
import { Choice } from "../settings.js";

/** @import { PanelSpec } from "../../drawing/panels.js" */
/** @import { Desk, Draw } from "../desk.js" */

/**
 * @typedef {object} Aspirin
 * @property {Record<string, Drawing["pack"] & {layers: {heads: number}[]}>} packs by what is removed
 * @property {Record<string, number>} chances of an acid group
 * @property {number} share of the read-out's attention, on the acid's atoms
 * @property {number} equal the same under a plain average
 */

/**
 * @param {Desk} desk
 * @param {Aspirin} results
 * @returns {Draw}
 */
export function whichAtoms(desk, { packs, chances, share, equal }) {
  const groups = Object.keys(packs);
  const options = groups.map((group) => /** @type {[string, string]} */ ([group, desk.words(group)]));
  const remove = new Choice(desk, "remove", tr("Remove"), options);
  const prediction = element("div.co-caption");
  const table = element("div");
  const drawing = new Drawing(desk, "graph");
  desk.root.append(element("div.co-bar", {}, remove.root, prediction), table, drawing.root);

  return async () => {
    // The heads, or a group's removal, would give the answer away.
    remove.root.hidden = !desk.isRevealed;
    const removed = desk.isRevealed ? remove.value : remove.first;
    const said = Object.fromEntries(groups.map((group) => [group, percentText(chances[group], 1)]));
    const facts = { ...said, chance: said[removed], share: percentText(share), equal: percentText(equal) };
    refill(prediction, !desk.isRevealed && desk.say("prediction", facts));
    const header = [tr("Remove"), ...options.map(([, name]) => name)];
    const row = [tr("Chance of an acid group"), ...Object.values(said)];
    const chanceTable = figureTable(header, [row], [1 + groups.indexOf(removed)]);
    refill(table, ...(desk.isRevealed ? [chanceTable, desk.say("shares", facts)] : []));

    const pack = packs[removed];
    const layer = pack.layers.length - 1;
    /** @type {PanelSpec[]} */
    let panels = [{ layer, head: "uniform", title: tr("Uniform") }];
    if (desk.isRevealed) {
      const heads = range(pack.layers[layer].heads);
      panels = heads.map((head) => ({ layer, head, title: tr("Head {head}", { head }) }));
    }
    await drawing.draw(pack, { node: pack.ids[0] }, { controls: [], panels: [panels], unfocused: true });
    return facts;
  };
}
