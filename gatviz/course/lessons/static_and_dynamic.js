// Lesson 7: a dictionary that GAT cannot look anything up in, and GATv2 can.
import { element, refill } from "../../drawing/dom.js";
import { tr } from "../../drawing/words.js";
import { Chart } from "../charts.js";
import { fixedText, percentText } from "../notation.js";
import { Slider } from "../settings.js";

/** @import { Desk, Draw } from "../desk.js" */

/**
 * @typedef {object} Book one model's attention within one test book
 * @property {string[]} queries
 * @property {string[]} entries
 * @property {number[][]} alpha [query, entry], with the self-loop as one more column
 * @property {number} accuracy
 */

/**
 * @param {Desk} desk
 * @param {{books: Record<number, {gat: Book, gatv2: Book}>}} results by the number of keys
 * @returns {Draw}
 */
export function staticAndDynamic(desk, { books }) {
  const keys = new Slider(desk, "keys", tr("Keys in each book"), Object.keys(books).map(Number));
  const guessing = element("p");
  const [task, ofGat, ofGatv2] = [0, 1, 2].map(() => {
    const chart = new Chart(desk);
    const title = element("div.co-caption");
    return { chart, title, root: element("div.co-column", {}, title, chart.root) };
  });
  const answer = element("div.co-pair.co-even", {}, ofGat.root, ofGatv2.root);
  desk.root.append(element("div.co-bar", {}, keys.root, guessing), task.root, answer);

  /**
   * @param {typeof task} part
   * @param {string} model
   * @param {Book} book
   */
  function drawBook({ chart, title }, model, { queries, entries, alpha, accuracy }) {
    refill(title, element("b", {}, model), `: ${tr("test accuracy")} ${percentText(accuracy)}`);
    const texts = alpha.map((row) => row.map((each) => fixedText(each).replace(/^0/, "")));
    const columns = [...entries.map((entry) => entry.replace(" = ", "\n=")), "↻"];
    const favourites = alpha.map((row, query) => [query, row.indexOf(Math.max(...row.slice(0, -1)))]);
    const axes = { rows: queries, columns, across: tr("entry") };
    chart.drawMatrix({ tones: alpha, texts, ...axes, outlined: favourites });
  }

  return () => {
    const { gat, gatv2 } = books[keys.value];
    const chance = percentText(1 / keys.value);
    guessing.textContent = tr("Guessing gives {chance}.", { chance });
    task.root.hidden = desk.isRevealed;
    answer.hidden = !desk.isRevealed;
    if (desk.isRevealed) {
      drawBook(ofGat, "GAT", gat);
      drawBook(ofGatv2, "GATv2", gatv2);
    } else {
      refill(task.title, desk.say("task"));
      drawTask(task.chart, gat);
    }
    return { chance, gat: percentText(gat.accuracy), gatv2: percentText(gatv2.accuracy) };
  };
}

/**
 * The entry that each query needs.
 * @param {Chart} chart
 * @param {Book} book
 */
function drawTask(chart, { queries, entries }) {
  const tones = queries.map(([key]) => entries.map((entry) => Number(entry.startsWith(key))));
  const texts = tones.map((row) => row.map((isNeeded) => (isNeeded ? "✓" : "")));
  const axes = { rows: queries, columns: entries, down: tr("query"), across: tr("entry") };
  chart.drawMatrix({ tones, texts, ...axes });
}
