// Gives a labelling panel the page's key presses, and the focus when nothing else has it.

/** @import { Question } from "./overwrite.js" */
/** @import { Panel } from "./panel.js" */
import { FOCUS_LOST } from "../app/focus.js";
import { targetOf } from "../dom.js";
import { mayRepeat, shortcutOf } from "./keys.js";

/** @type {(question: Question) => Record<string, () => void>} */
const keysOf = ({ answers }) =>
  Object.fromEntries(answers.map(([key, , action]) => [key === "Esc" ? "escape" : key.toLowerCase(), action]));

/**
 * @param {Panel<any, any>} panel
 * @param {AbortSignal} signal
 */
export function takeKeyboard(panel, signal) {
  const takeFocus = (/** @type {Event} */ event) => {
    event.preventDefault();
    panel.focus();
  };
  addEventListener("keydown", (event) => onKey(panel, event), { capture: true, signal });
  addEventListener(FOCUS_LOST, takeFocus, { signal });
  const active = document.activeElement;
  if (!active?.matches("input, textarea") || active.closest("[class*=st-key-annotator]")) panel.focus();
}

/**
 * @param {Panel<any, any>} panel
 * @param {KeyboardEvent} event
 */
function onKey(panel, event) {
  const target = targetOf(event);
  const inside = panel.root.contains(target);
  if (target.matches?.("input, textarea, select, [contenteditable]")) {
    if (!inside) return;
    event.stopPropagation(); // Streamlit has single-key shortcuts of its own
    if (event.key === "Escape") panel.controls.endPrompt();
    return;
  }
  const shortcut = shortcutOf(event, {
    onOtherControl: !inside && target !== document.body,
    onButton: target.matches?.("button"),
    inDialog: Boolean(target.closest?.("[role=dialog], [role=listbox]")),
  });
  const keys = panel.question ? keysOf(panel.question) : panel.keys(event.shiftKey);
  const action = shortcut && keys[shortcut];
  if (!action) return;
  event.preventDefault();
  event.stopPropagation();
  if (!event.repeat || mayRepeat(shortcut)) panel.run(action);
}
