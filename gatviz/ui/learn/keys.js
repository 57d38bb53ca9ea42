// Page Down and Page Up, which a presenter's remote sends, or the arrow keys step through the course.

/** @type {Record<string, number>} */
const TURNS = { PageDown: 1, ArrowRight: 1, PageUp: -1, ArrowLeft: -1 };
const TAKES_KEYS = "input, select, textarea, [role=slider], [role=radio], [role=combobox]";

let listening = new AbortController();
// Every press so far is sent each time, since Streamlit merges reruns that come close together.
let log = { reader: "", turns: /** @type {number[]} */ ([]) };

/** @param {{data: string, setStateValue: (name: string, value: unknown) => void}} component */
export default function ({ data, setStateValue }) {
  if (log.reader !== data) log = { reader: data, turns: [] };
  /** @param {KeyboardEvent} event */
  const turn = (event) => {
    const isForControl =
      event.key.startsWith("Arrow") && /** @type {Element} */ (event.target).closest(TAKES_KEYS);
    if (!TURNS[event.key] || isForControl || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    event.stopPropagation();
    log.turns.push(TURNS[event.key]);
    setStateValue("log", { ...log, turns: [...log.turns] });
  };
  listening.abort();
  const own = (listening = new AbortController());
  // Captured, or a slider that was last touched would take the remote's keys for itself.
  addEventListener("keydown", turn, { capture: true, signal: own.signal });
  return () => own.abort();
}
