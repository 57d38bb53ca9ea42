// Where the reader is. The address holds all of it, but for the lessons that were left.

export const LESSON_COUNT = 9;

export class Place {
  lesson = 1;
  isPresenting = false;
  /** @type {Record<number, Map<string, string>>} whatever was changed, as a link has it */
  byLesson = {};

  get settings() {
    return (this.byLesson[this.lesson] ??= new Map());
  }

  get isRevealed() {
    return this.settings.get("reveal") === "1";
  }

  /** @param {number} lesson */
  go(lesson) {
    if (Number.isInteger(lesson) && 1 <= lesson && lesson <= LESSON_COUNT) this.lesson = lesson;
  }

  /** The answer speaks of one matrix or epoch, so that is what comes on view. */
  reveal() {
    this.settings.delete("stage");
    this.settings.delete("epoch");
    this.settings.set("reveal", "1");
  }

  /**
   * Question, answer, next lesson. A lesson that is come back to is as it was left.
   * @param {number} step 1 or −1
   */
  turn(step) {
    if (step > 0 && !this.isRevealed) this.reveal();
    else if (step < 0 && this.isRevealed) this.settings.delete("reveal");
    else this.go(this.lesson + step);
  }

  /**
   * An address that names no place leaves the reader where they were.
   * @param {string} query
   */
  follow(query) {
    const link = new Map(new URLSearchParams(query));
    link.delete("lang");
    if (!link.size) return;
    this.lesson = 1;
    this.go(Number(link.get("lesson")));
    this.isPresenting = link.get("present") === "1";
    link.delete("lesson");
    link.delete("present");
    this.byLesson[this.lesson] = link;
  }

  /**
   * @param {Iterable<[string, string]>} settings those that the lesson has accepted
   * @param {string} language to name in the link, or ""
   */
  query(settings, language) {
    const link = new URLSearchParams([["lesson", String(this.lesson)], ...settings]);
    if (this.isRevealed) link.set("reveal", "1");
    if (this.isPresenting) link.set("present", "1");
    if (language) link.set("lang", language);
    return `?${link.toString().replaceAll("%2C", ",")}`;
  }
}
