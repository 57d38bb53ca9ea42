// Lessons 4 and 5, on the puzzle of witnesses: attention is learned, and heads divide the work.
import { element, refill } from "../../drawing/dom.js";
import { tr } from "../../drawing/words.js";
import { figureTable, filledIn } from "../desk.js";
import { Drawing } from "../drawing.js";
import { fixedText, percentText } from "../notation.js";
import { Choice } from "../settings.js";

/** @import { Desk, Draw } from "../desk.js" */

/**
 * @typedef {{pack: Drawing["pack"], node: string, accuracy: number}} Trained
 * @typedef {Trained & Record<"witnesses" | "before" | "after" | "epoch", number>} Learned
 *
 * @typedef {object} HeadFacts
 * @property {number[]} without the accuracy without each head
 * @property {({name: string, share: number} | null)[]} roles
 * @property {string} formula
 * @property {Record<string, number>} sizes
 */

const VIEWER_CONTROLS = ["scope", "search"];

/**
 * @param {Desk} desk
 * @param {{seeds: Learned[]}} results
 * @returns {Draw}
 */
export function learning(desk, { seeds }) {
  const options = seeds.map((_, at) => /** @type {[number, string]} */ ([at, String(at)]));
  const seed = new Choice(desk, "seed", tr("Seed"), options);
  const table = element("div");
  const drawing = new Drawing(desk);
  desk.root.append(element("div.co-bar", {}, seed.root, table), drawing.root);

  return async () => {
    const run = seeds[seed.value];
    const facts = {
      witnesses: run.witnesses,
      before: fixedText(run.before),
      after: fixedText(run.after),
      epoch: run.epoch,
      accuracy: percentText(run.accuracy),
    };
    const rows = [[0, facts.before, ""], [facts.epoch, facts.after, facts.accuracy]];
    const header = [tr("Epoch"), tr("unevenness"), tr("test accuracy")];
    refill(table, desk.isRevealed && figureTable(header, rows));
    const first = { node: run.node, epoch: desk.isRevealed ? undefined : 0 };
    await drawing.draw(run.pack, first, { controls: VIEWER_CONTROLS });
    return facts;
  };
}

/**
 * @param {Desk} desk
 * @param {Record<string, Trained & HeadFacts>} merges
 * @returns {Draw}
 */
export function manyHeads(desk, merges) {
  /** @type {Record<string, string>} */
  const mergeNames = { concat: tr("concatenate"), mean: tr("average") };
  const merge = new Choice(desk, "merge", tr("Merge heads"), Object.entries(mergeNames));
  const headNames = merges.concat.without.map((_, head) => tr("Head {head}", { head }));
  /** @type {[string, string][]} */
  const removals = [["none", tr("nothing")], ...Object.entries(headNames)];
  const remove = new Choice(desk, "remove", tr("Remove"), removals);
  const shapes = element("div");
  const table = element("div");
  const drawing = new Drawing(desk);
  desk.root.append(element("div.co-bar", {}, merge.root, remove.root), shapes, table, drawing.root);

  return async () => {
    const run = merges[merge.value];
    // Removing a head, or naming its part, would give the answer away.
    remove.root.hidden = !desk.isRevealed;
    const removed = desk.isRevealed ? remove.stops.indexOf(remove.value) - 1 : -1;
    const accuracies = [run.accuracy, ...run.without].map((each) => percentText(each));
    const facts = {
      ...run.sizes,
      merge: mergeNames[merge.value],
      formula: filledIn(run.formula),
      now: accuracies[1 + removed],
      accuracy: accuracies[0],
      without_first: accuracies[1],
      without_second: accuracies[2],
    };
    refill(shapes, desk.say("shapes", facts));
    const header = [tr("Remove"), ...removals.map(([, name]) => name)];
    const row = [tr("test accuracy"), ...accuracies];
    refill(table, desk.isRevealed && figureTable(header, [row], [2 + removed]));

    const panels = run.roles.map((role, head) => {
      let habit = "";
      if (head === removed) habit = tr("removed");
      else if (role && desk.isRevealed) {
        habit = desk.words("follows", { role: desk.words(role.name), share: percentText(role.share) });
      }
      const panel = { layer: 0, head, title: headNames[head], silent: head === removed };
      return { ...panel, caption: habit };
    });
    await drawing.draw(run.pack, run, { controls: VIEWER_CONTROLS, panels: [panels] });
    return facts;
  };
}
