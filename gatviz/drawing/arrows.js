// α on a molecule, as an arrow beside each bond. arrows.py is its twin.
//
// A wedge there would mean stereochemistry.
import { SIZES } from "./constants.js";
import { addShape } from "./geometry.js";
import { Frame } from "./scene.js";

/** @import { Outlines } from "./geometry.js" */

/** A molecule fitted into a box. Its unit is a bond. */
export class ArrowFrame extends Frame {
  /**
   * A weak arrow keeps a head, but a small one.
   * @param {number} width
   */
  headWidth(width) {
    return width + Math.min(SIZES.arrowBarbs * this.markScale, SIZES.barbsPerWidth * width);
  }

  /**
   * Its tail and its tip. It keeps to the right, clear of the bond's lines.
   * @param {number} sender
   * @param {number} receiver
   * @param {number} width
   */
  course(sender, receiver, width) {
    const [dx, dy] = this.direction(sender, receiver);
    const clearance = this.scene.formula?.clearances.get(`${sender} ${receiver}`) ?? 0;
    const aside = (clearance + SIZES.arrowGap) * this.zoomedUnit + this.headWidth(width) / 2;
    const inset = SIZES.arrowInset * this.zoomedUnit;
    const [x0, y0] = this.points[sender];
    const [x1, y1] = this.points[receiver];
    return [
      [x0 + dx * inset + dy * aside, y0 + dy * inset - dx * aside],
      [x1 - dx * inset + dy * aside, y1 - dy * inset - dx * aside],
    ];
  }

  /**
   * @param {Outlines} outlines
   * @param {number} sender
   * @param {number} receiver
   * @param {number} width
   */
  addOutline(outlines, sender, receiver, width) {
    const [tail, tip] = this.course(sender, receiver, width);
    const [dx, dy] = this.direction(sender, receiver);
    const head = this.headWidth(width);
    const headLength = Math.min(head, SIZES.longestArrowHead * this.zoomedUnit);
    const neck = [tip[0] - dx * headLength, tip[1] - dy * headLength];
    /**
     * @param {number[]} point
     * @param {number} right
     */
    const beside = ([x, y], right) => [x + dy * right, y - dx * right];
    addShape(outlines, [
      beside(tail, width / 2),
      beside(neck, width / 2),
      beside(neck, head / 2),
      tip,
      beside(neck, -head / 2),
      beside(neck, -width / 2),
      beside(tail, -width / 2),
    ]);
  }

  /**
   * @param {number} sender
   * @param {number} receiver
   */
  middleOf(sender, receiver) {
    const [tail, tip] = this.course(sender, receiver, this.widthOf(0.5));
    return [(tail[0] + tip[0]) / 2, (tail[1] + tip[1]) / 2];
  }
}
