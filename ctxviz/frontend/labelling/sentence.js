// A use's sentence with its target marked.

/** @import { MarkedSentence } from "./types.js" */
import { element } from "../dom.js";

/** The targets that have been scrolled into view. @type {WeakSet<Element>} */
const revealed = new WeakSet();

/** @type {(use: MarkedSentence, shown?: (text: string) => string) => (string | HTMLElement)[]} */
export const afterTarget = (use, shown = String) =>
  (use.runs ?? [use.after]).map((run, i) => (i % 2 ? element("mark", {}, run) : shown(run)));

/** @type {(use: MarkedSentence, className: string) => HTMLElement} */
export const sentence = (use, className) =>
  element("p", { className, dir: "auto" }, use.before, element("mark", {}, use.target), ...afterTarget(use));

/** Scrolls a sentence's target into view, once, so that the person's own scrolling stays. @param {Element} box */
export function revealTarget(box) {
  const mark = box.querySelector("mark");
  if (!mark || revealed.has(mark)) return;
  revealed.add(mark);
  box.scrollTop = mark.offsetTop + (mark.offsetHeight - box.clientHeight) / 2;
}
