// The viewer in a lesson. Its node, scope, table and epoch are settings like any other.
import { element } from "../drawing/dom.js";
import { Viewer } from "../drawing/viewer.js";
import { oneOf, Setting } from "./settings.js";

/** @import { Options, Scope, View } from "../drawing/view.js" */
/** @import { Desk } from "./desk.js" */

const LOWEST_DRAWING = 260;
const ROOM_BENEATH = 12;
const KEPT_EPOCH = "None";

export class Drawing {
  /** @type {{ids: string[], timeline: {epochs: number[]} | null}} as JSON has it */
  pack = { ids: [], timeline: null };
  wasRevealed = false;

  /**
   * @param {Desk} desk
   * @param {Scope} scope
   */
  constructor(desk, scope = "node") {
    this.desk = desk;
    this.node = new Setting(desk, "node", "", (text) => oneOf(this.pack.ids)(text));
    this.scope = new Setting(desk, "scope", scope, oneOf(/** @type {Scope[]} */ (["node", "graph"])));
    this.table = new Setting(desk, "table", "False", oneOf(["False", "True"]));
    this.epoch = new Setting(desk, "epoch", KEPT_EPOCH, (text) => {
      const epochs = this.pack.timeline?.epochs ?? [];
      return oneOf([KEPT_EPOCH, ...epochs.map(String)])(text);
    });
    this.root = element("div");
    this.viewer = new Viewer(this.root, (view) => this.keep(view));
  }

  /** @param {View} view */
  keep({ node, scope, table, epoch }) {
    if (!this.root.isConnected) return;
    this.node.set(node);
    this.scope.set(scope);
    this.table.set(table ? "True" : "False");
    this.epoch.set(String(epoch ?? KEPT_EPOCH));
  }

  /**
   * @param {Drawing["pack"]} pack
   * @param {{node: string, epoch?: number}} first what is shown until the reader chooses
   * @param {Options} options
   */
  draw(pack, first, options) {
    if (this.wasRevealed !== this.desk.isRevealed) this.viewer.timeline.stop();
    this.wasRevealed = this.desk.isRevealed;
    this.pack = pack;
    this.node.first = first.node;
    this.epoch.first = String(first.epoch ?? KEPT_EPOCH);
    const epoch = this.epoch.value;
    /** @type {Partial<View>} */
    const view = {
      mode: "grid",
      node: this.node.value,
      scope: this.scope.value,
      table: this.table.value === "True",
      epoch: epoch === KEPT_EPOCH ? null : Number(epoch),
    };
    const room = { height: LOWEST_DRAWING, leave: ROOM_BENEATH, large: this.desk.place.isPresenting };
    return this.viewer.update({ overview: pack, view, options: { ...room, ...options } });
  }
}
