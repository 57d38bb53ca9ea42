// The playground: it holds the setup, keeps the address equal to it, and redraws once a frame.
import { useConstants } from "../drawing/constants.js";
import { element, refill } from "../drawing/dom.js";
import { tr, useWords } from "../drawing/words.js";
import { stepSentence } from "./calculation.js";
import { CHALLENGES, verdictOf } from "./challenges.js";
import {
  challengeControls,
  modelControls,
  networkControls,
  planeControls,
  stepControls,
  toolHint,
} from "./controls.js";
import { Fields } from "./fields.js";
import { forward } from "./forward.js";
import { LONGEST_LINK, linkOf, setupOf } from "./link.js";
import { networkPicture } from "./network.js";
import { planePicture } from "./plane.js";
import { bannerLines, predictionLines, senderTable } from "./readings.js";
import { KINDS, NO_LABEL, STEP_COUNT, firstSetup, removeNode, toggleEdge } from "./setup.js";
import { Surface } from "./surface.js";
import { EPOCHS, Trainer } from "./training.js";

/** @import { Constants } from "../drawing/constants.js" */
/** @import { Plotly } from "../drawing/plotly.js" */
/** @import { Setup } from "./setup.js" */

/**
 * @typedef {"choose" | "join" | "colour" | "remove"} Tool
 * @typedef {{constants: Constants, words: Record<string, string>}} Supplies from script.py
 */

const STEP_MS = 2600;
// Browsers refuse an address that changes with every frame.
const ADDRESS_DELAY_MS = 200;

export class Playground {
  setup = firstSetup();
  /** @type {Tool} */
  tool = "choose";
  /** @type {{from: number, line?: number[][]} | null} an edge that has only one end yet */
  joining = null;
  /** @type {Trainer[]} */
  trainers = [];
  /** @type {Set<number>} */
  solved = new Set();
  hasHint = false;
  playing = 0; // this and the next two are timers
  frameAsked = 0;
  addressDue = 0;
  framesDrawn = 0;
  controlsFor = "";

  /**
   * @param {HTMLElement} parent
   * @param {Plotly} plotly
   * @param {Supplies} supplies
   * @param {(setup: Setup) => void} [onExplore] where there is an app to open the graph in
   */
  constructor(parent, plotly, { constants, words }, onExplore) {
    useConstants(constants);
    useWords(words);
    this.plotly = plotly;
    this.onExplore = onExplore;
    this.path = location.pathname;
    this.network = new Surface("network", () => this.redraw());
    this.plane = new Surface("plane", () => this.redraw());
    this.fields = new Fields(this);
    this.parts = {
      model: element("div.pg-row"),
      challenges: element("span.pg-titled"),
      tools: element("div.pg-row"),
      heads: element("div.pg-row"),
      steps: element("div.pg-steps"),
      ask: element("b"),
      status: element("span", { role: "status" }),
      hint: element("button.pg-link", { onclick: () => this.showHint() }, tr("Hint")),
      toolHint: element("p.pg-quiet"),
      numbers: element("div.pg-numbers"),
      sentence: element("p.pg-sentence"),
      notice: element("button.pg-notice", { hidden: true, onclick: () => this.notify("") }),
    };
    this.root = this.arrange();
    parent.append(this.root);

    this.resizes = new ResizeObserver(() => this.redraw());
    this.resizes.observe(this.network.root);
    this.resizes.observe(this.plane.root);
    addEventListener("hashchange", this.followAddress);
    this.followAddress();
  }

  arrange() {
    const { model, challenges, tools, heads, steps, ask, status, hint } = this.parts;
    const { toolHint, numbers, sentence, notice } = this.parts;
    const words = element("div.pg-ask", {}, ask, element("div", {}, status, " ", hint));
    return element(
      "div.playground",
      { playground: this },
      model,
      element("div.pg-banner", {}, words, challenges),
      element("section.pg-network", {}, tools, this.network.root, toolHint),
      element("section.pg-plane", {}, heads, this.plane.root),
      element("section.pg-side", {}, numbers, this.fields.root),
      element("div.pg-calculation", {}, sentence, steps),
      element("div.pg-alerts", { role: "alert" }, notice),
    );
  }

  close() {
    this.stop();
    cancelAnimationFrame(this.frameAsked);
    clearTimeout(this.addressDue);
    removeEventListener("hashchange", this.followAddress);
    this.resizes.disconnect();
    this.root.remove();
  }

  followAddress = () => {
    const link = location.hash;
    const linked = link ? setupOf(link) : firstSetup();
    const tooLong = tr("The link is too long, so it was not opened.");
    const damaged = tr("The link is damaged, so it was not opened.");
    const trouble = link.length > LONGEST_LINK ? tooLong : damaged;
    this.notify(linked ? "" : trouble);
    clearTimeout(this.addressDue);
    this.take(linked ?? this.setup);
  };

  writeAddress() {
    clearTimeout(this.addressDue);
    const hasLeft = location.pathname !== this.path;
    if (!hasLeft) history.replaceState(history.state, "", linkOf(this.setup));
  }

  /** @param {Setup} setup */
  take(setup) {
    this.stop();
    this.setup = setup;
    this.hasHint = false;
    this.tool = CHALLENGES[setup.challenge - 1]?.allowsEdges ? "join" : "choose";
    this.joining = null;
    this.controlsFor = "";
    this.redraw();
  }

  /**
   * In place of the student's work, to which the browser's Back then returns.
   * @param {Setup} setup
   */
  begin(setup) {
    this.writeAddress();
    history.pushState(history.state, "", linkOf(setup));
    this.take(setup);
  }

  /** @param {Partial<Setup>} changes */
  set(changes) {
    this.edit(() => Object.assign(this.setup, changes));
  }

  /**
   * A change that may replace the weights that a training holds, so it ends that.
   * @param {() => void} change
   */
  edit(change) {
    this.trainers = [];
    this.joining = null;
    change();
    this.changed();
  }

  changed() {
    this.notify("");
    clearTimeout(this.addressDue);
    this.addressDue = setTimeout(() => this.writeAddress(), ADDRESS_DELAY_MS);
    this.redraw();
  }

  /**
   * @param {number} node
   * @param {Tool} tool
   */
  useTool(node, tool = this.tool) {
    const { setup } = this;
    const dot = setup.nodes[node];
    if (tool === "choose") setup.focus = node;
    else if (tool === "colour") dot.label = dot.label === 1 ? NO_LABEL : dot.label + 1;
    else if (tool === "remove") this.edit(() => removeNode(setup, node));
    else if (this.joining) this.finishJoining(node);
    else this.joining = { from: node };
    this.changed();
  }

  /** @param {number} node or −1 to give up */
  finishJoining(node) {
    if (this.joining && node >= 0) toggleEdge(this.setup, this.joining.from, node);
    this.joining = null;
    this.changed();
  }

  stop() {
    this.trainers = [];
    clearInterval(this.playing);
    this.playing = 0;
  }

  toggleTraining() {
    const { setup } = this;
    const labels = new Set(setup.nodes.map((node) => node.label));
    const kinds = setup.isSideBySide ? KINDS : [setup.kind];
    if (!labels.has(0) || !labels.has(1)) {
      this.stop();
      this.redraw();
      this.notify(tr("Paint at least one node green and one purple first."));
      return;
    }
    this.trainers = this.trainers.length ? [] : kinds.map((kind) => new Trainer(setup, kind));
    this.changed();
  }

  /** @param {number} step */
  showStep(step) {
    this.stop();
    this.set({ step });
  }

  togglePlaying() {
    if (this.playing) return this.showStep(this.setup.step);
    this.showStep(1);
    this.playing = setInterval(() => {
      if (this.setup.step === STEP_COUNT) this.showStep(0);
      else this.set({ step: this.setup.step + 1 });
    }, STEP_MS);
  }

  showHint() {
    this.hasHint = true;
    this.redraw();
  }

  async copyLink() {
    this.writeAddress();
    try {
      await navigator.clipboard.writeText(location.href);
      this.notify(tr("The link is copied. It holds the graph and the weights."));
    } catch {
      this.notify(tr("Copy the link from the browser's address bar."));
    }
  }

  explore() {
    this.stop();
    this.writeAddress();
    this.onExplore?.(this.setup);
  }

  /** @param {string} words or "" for none */
  notify(words) {
    this.parts.notice.hidden = !words;
    this.parts.notice.textContent = words;
  }

  redraw() {
    this.frameAsked ||= requestAnimationFrame(() => {
      this.frameAsked = 0;
      this.train();
      this.draw();
    });
  }

  train() {
    if (!this.trainers.length) return;
    for (const trainer of this.trainers) trainer.step();
    if (this.trainers[0].epoch === EPOCHS) this.trainers = [];
    this.changed();
  }

  draw() {
    const { setup, network, plane, plotly } = this;
    // Measured before anything is written, so that the page is laid out only once.
    const networkBox = network.box;
    const planeBox = plane.box;
    if (!networkBox.side || !planeBox.side) return;
    const pass = forward(setup);
    this.drawWords(pass);
    this.drawControls();
    this.fields.update();
    const isMoving = network.isDragged || plane.isDragged || this.trainers.length > 0;
    network.draw(plotly, networkBox, networkPicture(this, networkBox), isMoving);
    plane.draw(plotly, planeBox, planePicture(this, pass, planeBox), isMoving);
    this.framesDrawn++;
    this.root.dataset.ready = "";
  }

  /** @param {import("./forward.js").Pass} pass */
  drawWords(pass) {
    const { setup, parts } = this;
    const verdict = setup.challenge ? verdictOf(setup) : null;
    if (verdict?.isMet) this.solved.add(setup.challenge);
    this.root.dataset.solved = verdict?.isMet ?? "";
    const [ask, status] = bannerLines(setup, pass, verdict, this.hasHint);
    parts.ask.textContent = ask;
    // A screen reader says it again whenever it is written.
    if (parts.status.textContent !== status) parts.status.textContent = status;
    parts.hint.hidden = !verdict || verdict.isMet || this.hasHint;
    parts.toolHint.textContent = toolHint(this.tool);
    parts.sentence.textContent = stepSentence(setup, pass.heads[setup.head]);
    const epoch = this.trainers[0]?.epoch ?? 0;
    refill(parts.numbers, senderTable(setup, pass), ...predictionLines(setup, pass, epoch));
  }

  /** Only when they differ, since a button that is replaced under the pointer loses its click. */
  drawControls() {
    const { parts } = this;
    const { kind, heads, head, step, challenge, isSideBySide, nodes } = this.setup;
    const ofSetup = [kind, heads.length, head, step, challenge, isSideBySide, nodes.length];
    const fingerprint = String([
      ofSetup,
      this.tool,
      this.trainers.length,
      this.playing,
      this.solved.size,
    ]);
    if (fingerprint === this.controlsFor) return;
    this.controlsFor = fingerprint;
    refill(parts.model, ...modelControls(this));
    refill(parts.challenges, ...challengeControls(this));
    refill(parts.tools, ...networkControls(this));
    refill(parts.heads, ...planeControls(this));
    refill(parts.steps, ...stepControls(this));
  }
}
