// Page Down and Page Up, which a presenter's remote sends, or the arrow keys turn the lesson.

/** @type {Record<string, number>} */
const TURNS = { PageDown: 1, ArrowRight: 1, PageUp: -1, ArrowLeft: -1 };
const TAKES_KEYS = "input, select, textarea, [role=slider], [role=radio], [role=combobox]";

/** @param {{setTriggerValue: (name: string, value: number) => void}} component */
export default function ({ setTriggerValue }) {
  document.onkeydown = (event) => {
    const isForControl =
      event.key.startsWith("Arrow") && /** @type {Element} */ (event.target).closest(TAKES_KEYS);
    if (!TURNS[event.key] || isForControl || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    setTriggerValue("turn", TURNS[event.key]);
  };
  return () => (document.onkeydown = null);
}
