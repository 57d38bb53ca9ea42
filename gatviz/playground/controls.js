// The rows of buttons around the drawings.
import { element } from "../drawing/dom.js";
import { range } from "../drawing/util.js";
import { tr } from "../drawing/words.js";
import { stepsOf } from "./calculation.js";
import { CHALLENGES, challengeSetup } from "./challenges.js";
import { kindName } from "./looks.js";
import { KINDS, MOST, addNode, firstSetup, resetWeights, setHeadCount } from "./setup.js";

/** @import { Playground, Tool } from "./playground.js" */

/**
 * @param {string} key
 * @param {string} words
 * @param {() => void} onclick
 * @param {Record<string, unknown>} [more]
 */
function pushButton(key, words, onclick, more = {}) {
  return element("button.pg-button", { "data-key": key, onclick, ...more }, words);
}

/**
 * @template {string | number} T
 * @param {string} key
 * @param {string} title
 * @param {[T, string][]} options each with its words
 * @param {T} chosen
 * @param {(option: T) => void} choose
 */
function choice(key, title, options, chosen, choose) {
  const buttons = options.map(([option, words]) =>
    pushButton(`${key} ${option}`, words, () => choose(option), {
      "aria-pressed": option === chosen,
    }),
  );
  return element("span.pg-choice", { role: "group", "aria-label": title }, ...buttons);
}

/** @type {(count: number, first: number) => [number, string][]} */
const numbered = (count, first) => range(count).map((at) => [first + at, String(first + at)]);

/** @param {Playground} playground */
export function modelControls(playground) {
  const { setup, trainers, onExplore } = playground;
  /** @type {[import("./setup.js").Kind, string][]} */
  const kinds = KINDS.map((kind) => [kind, kindName(kind)]);
  const { isSideBySide } = setup;
  return [
    choice("kind", tr("Kind of layer"), kinds, setup.kind, (kind) => playground.set({ kind })),
    pushButton("side", tr("Side by side"), () => playground.set({ isSideBySide: !isSideBySide }), {
      "aria-pressed": isSideBySide,
    }),
    element(
      "span.pg-titled",
      {},
      tr("Heads"),
      choice("heads", tr("Heads"), numbered(MOST.heads, 1), setup.heads.length, (count) =>
        playground.edit(() => setHeadCount(setup, count)),
      ),
    ),
    pushButton(
      "train",
      trainers.length ? tr("Stop") : tr("Train"),
      () => playground.toggleTraining(),
      {
        "data-main": true,
      },
    ),
    pushButton("untrain", tr("Reset weights"), () => playground.edit(() => resetWeights(setup))),
    element("span.pg-gap"),
    pushButton("reset", tr("Start over"), () => playground.begin(firstSetup())),
    pushButton("copy", tr("Copy link"), () => playground.copyLink()),
    onExplore && pushButton("explore", tr("Open in Explore"), () => playground.explore()),
  ];
}

/** @param {Playground} playground */
export function challengeControls(playground) {
  /** @type {[number, string][]} */
  const options = numbered(CHALLENGES.length, 1).map(([number, words]) => [
    number,
    playground.solved.has(number) ? `${words}✓` : words,
  ]);
  options.unshift([0, tr("Free play")]);
  /** @param {number} number */
  function choose(number) {
    if (number) playground.begin(challengeSetup(number));
    else playground.set({ challenge: 0 });
  }
  const title = tr("Challenges");
  return [title, choice("challenge", title, options, playground.setup.challenge, choose)];
}

/** @param {Playground} playground */
export function networkControls(playground) {
  const { setup } = playground;
  /** @type {[Tool, string][]} */
  const tools = [
    ["choose", tr("Choose")],
    ["join", tr("Join or cut")],
    ["colour", tr("Paint")],
    ["remove", tr("Remove")],
  ];
  const disabled = setup.nodes.length >= MOST.nodes;
  return [
    choice("tool", tr("What pressing a node does"), tools, playground.tool, (tool) => {
      playground.tool = tool;
      playground.finishJoining(-1);
    }),
    pushButton("add", tr("Add a node"), () => playground.edit(() => addNode(setup)), { disabled }),
  ];
}

/** @param {Tool} tool */
export function toolHint(tool) {
  return {
    choose: tr("Press a node to follow it. Its ★ has the predicted colour."),
    join: tr("Drag from one node to another, or press both."),
    colour: tr("Press a node to change its colour, then train."),
    remove: tr("Press a node to remove it."),
  }[tool];
}

/** @param {Playground} playground */
export function planeControls(playground) {
  const { heads, head } = playground.setup;
  const title = element("b", {}, tr("The plane of features"));
  if (heads.length === 1) return [title];
  const heading = tr("Head");
  const options = numbered(heads.length, 0);
  const chooser = choice("head", heading, options, head, (index) =>
    playground.set({ head: index }),
  );
  return [title, element("span.pg-gap"), element("span.pg-titled", {}, heading, chooser)];
}

/** @param {Playground} playground */
export function stepControls(playground) {
  const { kind, step } = playground.setup;
  const terms = stepsOf(kind).map(([name, formula], index) => {
    const isLit = step === index + 1;
    const show = () => playground.showStep(isLit ? 0 : index + 1);
    const term = pushButton(`step ${index + 1}`, "", show, { "aria-pressed": isLit });
    const pieces = formula
      .split(/_(.)/)
      .map((piece, at) => (at % 2 ? element("sub", {}, piece) : piece));
    term.append(element("small", {}, `${index + 1} ${name}`), element("span", {}, ...pieces));
    return term;
  });
  const words = playground.playing ? tr("Stop") : tr("▶ Play");
  return [
    pushButton("play", words, () => playground.togglePlaying(), { "data-main": true }),
    ...terms,
  ];
}
