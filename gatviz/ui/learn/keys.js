// Page Down and Page Up, which a presenter's remote sends, or the arrow keys turn the lesson.

/** @type {Record<string, number>} */
const TURNS = { PageDown: 1, ArrowRight: 1, PageUp: -1, ArrowLeft: -1 };
const TAKES_KEYS = "input, select, textarea, [role=slider], [role=radio], [role=combobox]";

let listening = new AbortController();

/** @param {{setTriggerValue: (name: string, value: number) => void}} component */
export default function ({ setTriggerValue }) {
  /** @param {KeyboardEvent} event */
  const turn = (event) => {
    const isForControl =
      event.key.startsWith("Arrow") && /** @type {Element} */ (event.target).closest(TAKES_KEYS);
    if (!TURNS[event.key] || isForControl || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    event.stopPropagation();
    setTriggerValue("turn", TURNS[event.key]);
  };
  listening.abort();
  const own = (listening = new AbortController());
  // Captured, or a slider that was last touched would take the remote's keys for itself.
  addEventListener("keydown", turn, { capture: true, signal: own.signal });
  return () => own.abort();
}
