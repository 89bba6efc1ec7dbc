// Gives a labelling panel the page's key presses, and the focus when nothing else has it.

/** @import { Question } from "./overwrite.js" */
/** @import { Panel } from "./panel.js" */
import { FOCUS_LOST } from "../app/focus.js";
import { targetOf } from "../dom.js";
import { isLetterOrDigit, mayRepeat, shortcutOf } from "./keys.js";

/** The controls that have a use of their own for letters and digits. */
const TEXT_FIELD = "input:not([type=checkbox], [type=radio], [type=range]), textarea, select, [contenteditable]";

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
  if (!active?.matches(TEXT_FIELD) || active.closest("[class*=st-key-annotator]")) panel.focus();
}

/**
 * @param {Panel<any, any>} panel
 * @param {KeyboardEvent} event
 */
function onKey(panel, event) {
  const target = targetOf(event);
  const inside = panel.root.contains(target);
  if (target.matches?.(TEXT_FIELD)) {
    if (!inside) return;
    event.stopPropagation(); // Streamlit has single-key shortcuts of its own
    if (event.key === "Escape") panel.controls.endPrompt();
    return;
  }
  const shortcut = shortcutOf(event, {
    onOtherControl: !inside && target !== document.body,
    onButton: target.matches?.("button"),
  });
  if (!shortcut) return;
  const inMenu = target.closest?.("[role=dialog], [role=listbox]");
  const keys = inMenu ? {} : panel.question ? keysOf(panel.question) : panel.keys(event.shiftKey);
  if (keys[shortcut]) {
    event.preventDefault();
    event.stopPropagation();
    if (!event.repeat || mayRepeat(shortcut)) panel.run(keys[shortcut]);
  } else if (isLetterOrDigit(shortcut)) {
    // It is not kept for a sense that may be on its way: nobody could be sure which sense will get the key.
    if (inMenu) panel.refuse("close the open menu first.");
    else if (panel.question) panel.refuse("answer the question first.");
    else panel.refuse(`${shortcut.toUpperCase()} was not a sense's key. The buttons show the keys.`);
    panel.draw();
  }
}
