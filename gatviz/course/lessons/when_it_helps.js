// Lesson 6: GAT against a plain average, as the links and the features grow less clear.
import { element, refill } from "../../drawing/dom.js";
import { range, sum } from "../../drawing/util.js";
import { tr } from "../../drawing/words.js";
import { lineTrace, markerTrace, PEN_UP, textTrace } from "../../playground/surface.js";
import { Chart } from "../charts.js";
import { fixedText, numberText, percentText } from "../notation.js";
import { Choice, Slider } from "../settings.js";

/** @import { Desk, Draw } from "../desk.js" */
/** @import { Nodes } from "../networks.js" */

/**
 * @typedef {object} Stop
 * @property {number} crossing
 * @property {number} noise
 * @property {number[]} gat each seed's accuracy
 * @property {number[]} uniform
 * @property {number[][][]} shares [each head and then uniform, receiver's, sender's community]
 * @property {number[][]} links
 * @property {number[][]} features
 *
 * @typedef {Record<"gat" | "uniform" | "epochs" | "unevenness", number>} OnCora
 */

const FULL_GAIN = 0.5; // in accuracy, or in a share of attention: the deepest colour
const LEAST_LEANING = 0.05; // a smaller share above uniform's is no habit
const WIDTH_FOR_ONE_LINE = 500;
const WITHIN_LINE = { color: "#9aa0aa99", width: 1 };
const ACROSS_LINE = { color: "#e8590c55", width: 1 };

/** @param {number[]} values */
function meanOf(values) {
  return sum(values) / values.length;
}

/**
 * Where a head gives most beyond uniform's share; null if none gives much.
 * @param {Stop["shares"]} shares
 */
export function strongestLeaning(shares) {
  const uniform = shares[shares.length - 1];
  const cells = shares.flatMap((matrix, head) =>
    matrix.flatMap((row, receiver) =>
      row.map((share, sender) => ({ head, receiver, sender, share, plain: uniform[receiver][sender] })),
    ),
  );
  const [strongest] = cells.sort((a, b) => b.share - b.plain - (a.share - a.plain));
  return strongest.share - strongest.plain >= LEAST_LEANING ? strongest : null;
}

/**
 * @param {Desk} desk
 * @param {{stops: Stop[], nodes: Nodes, cora: OnCora}} results
 * @returns {Draw}
 */
export function whenItHelps(desk, { stops, nodes, cora }) {
  const crossings = [...new Set(stops.map((stop) => stop.crossing))];
  const noises = [...new Set(stops.map((stop) => stop.noise))];
  const mostCrossing = Math.max(...crossings);
  const crossingLabel = tr("Share of links across communities");
  const crossing = new Slider(desk, "crossing", crossingLabel, crossings, mostCrossing);
  const noise = new Slider(desk, "noise", tr("Feature noise"), noises);
  /** @type {[number, string][]} */
  const graphs = [[0, tr("Each seed")], [1, "Cora"]];
  const onCora = new Choice(desk, "cora", tr("More results"), graphs);
  onCora.label.hidden = true;

  const [picture, gains, habits] = range(3).map(() => new Chart(desk));
  const [howToRead, more, habit] = range(3).map(() => element("div.co-caption"));
  const question = element("div.co-column", {}, howToRead, picture.root);
  const gainsTitle = element("div.co-caption", {}, desk.say("scores"));
  const details = element("div.co-bar.co-details", {}, onCora.root, more);
  const answer = element("div.co-column", {}, gainsTitle, gains.root, details, habit, habits.root);
  desk.root.append(element("div.co-bar", {}, crossing.root, noise.root), question, answer);

  /** @type {(crossing: number, noise: number) => Stop} */
  const stopAt = (crossing, noise) =>
    /** @type {Stop} */ (stops.find((stop) => stop.crossing === crossing && stop.noise === noise));
  /** @param {Stop} stop */
  const scoresAt = ({ gat, uniform }) => [gat, uniform].map((each) => percentText(meanOf(each)));

  /** @param {Stop} stop */
  function drawAnswer(stop) {
    /** @param {number[]} accuracies */
    const listed = (accuracies) => accuracies.map((each) => percentText(each)).join(", ");
    const ofSeeds = { gat: listed(stop.gat), uniform: listed(stop.uniform) };
    const ofCora = {
      gat: percentText(cora.gat, 1),
      uniform: percentText(cora.uniform, 1),
      epochs: cora.epochs,
      unevenness: fixedText(cora.unevenness),
    };
    refill(more, onCora.value ? desk.say("cora", ofCora) : desk.say("each seed", ofSeeds));
    const leaning = strongestLeaning(stop.shares);
    const names = nodes.looks.map((look) => look.name);
    const said = leaning && {
      head: leaning.head,
      receiver: names[leaning.receiver],
      sender: names[leaning.sender],
      share: percentText(leaning.share),
      plain: percentText(leaning.plain),
    };
    refill(habit, said ? desk.say("habit", said) : desk.say("no habit"));

    const grid = noises.map((each) => crossings.map((across) => stopAt(across, each)));
    const between = gains.box.width < WIDTH_FOR_ONE_LINE ? "\n" : " / ";
    gains.drawMatrix({
      tones: grid.map((row) => row.map((at) => (meanOf(at.gat) - meanOf(at.uniform)) / FULL_GAIN)),
      texts: grid.map((row) => row.map((at) => scoresAt(at).join(between))),
      rows: noises.map(numberText),
      columns: crossings.map(numberText),
      down: tr("noise"),
      across: crossingLabel,
      outlined: [[noises.indexOf(stop.noise), crossings.indexOf(stop.crossing)]],
    });
    drawShares(habits, stop.shares, names, leaning);
  }

  return () => {
    const stop = stopAt(crossing.value, noise.value);
    question.hidden = desk.isRevealed;
    answer.hidden = !desk.isRevealed;
    if (desk.isRevealed) drawAnswer(stop);
    else {
      refill(howToRead, desk.say("picture"));
      drawCommunities(picture, stop, nodes);
    }
    const [easy_gat, easy_uniform] = scoresAt(stopAt(crossings[0], noises[0]));
    const [hard_gat, hard_uniform] = scoresAt(stopAt(mostCrossing, noises[0]));
    const [gat, uniform] = scoresAt(stop);
    return { seeds: stop.gat.length, gat, uniform, easy_gat, easy_uniform, hard_gat, hard_uniform };
  };
}

/**
 * A block of columns for each community of receivers, and a last row for uniform.
 * @param {Chart} chart
 * @param {Stop["shares"]} shares
 * @param {string[]} names of the communities
 * @param {ReturnType<typeof strongestLeaning>} leaning
 */
function drawShares(chart, shares, names, leaning) {
  const rows = shares.map((matrix) => matrix.flat());
  const uniformRow = rows.length - 1;
  const communities = range(shares[0].length);
  const column = leaning ? leaning.receiver * communities.length + leaning.sender : 0;
  chart.drawMatrix({
    tones: rows.map((row) => row.map((share, at) => (share - rows[uniformRow][at]) / FULL_GAIN)),
    texts: rows.map((row) => row.map((share) => percentText(share))),
    rows: [...range(uniformRow).map((head) => tr("Head {head}", { head })), tr("Uniform")],
    columns: communities.flatMap((to) => communities.map((from) => `${names[from]}→${names[to]}`)),
    across: tr("sender's community → receiver's"),
    outlined: leaning ? [[leaning.head, column], [uniformRow, column]] : [],
    dividedAt: communities.slice(1).map((community) => community * communities.length),
  });
}

/**
 * Each feature pulls a node towards one corner of a triangle.
 * @param {Chart} chart
 * @param {Stop} stop
 * @param {Nodes} nodes
 */
function drawCommunities(chart, { features, links }, { labels, looks }) {
  const { middle, width, height } = chart.box;
  const places = features.map(([a, b, c]) => [((c - b) * Math.sqrt(3)) / 2, a - (b + c) / 2 - 0.25]);
  const reaches = [0, 1].map((axis) => Math.max(...places.map((place) => Math.abs(place[axis]))));
  const scale = 0.47 * Math.min(width / reaches[0], height / reaches[1]);
  const points = places.map((place) => place.map((each, axis) => middle[axis] + scale * each));
  /** @param {boolean} isAcross */
  const lines = (isAcross) =>
    links
      .filter(([one, other]) => (labels[one] !== labels[other]) === isAcross)
      .flatMap(([one, other]) => [points[one], points[other], PEN_UP]);
  const dots = {
    size: Math.round(chart.font * 0.6),
    color: labels.map((label) => looks[label].colour),
    symbol: labels.map((label) => looks[label].symbol),
  };
  const traces = [lineTrace(lines(true), ACROSS_LINE), lineTrace(lines(false), WITHIN_LINE)];
  const names = [...new Set(labels)].map((label) => {
    const members = points.filter((_, node) => labels[node] === label);
    const at = [0, 1].map((axis) => meanOf(members.map((point) => point[axis])));
    return { at, text: looks[label].name };
  });
  traces.push(markerTrace(points, dots), textTrace(names, 2 * chart.font));
  chart.drawInPixels(traces, "");
}
