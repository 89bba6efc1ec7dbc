// What to ask before one key press replaces decisions on several lines. Nothing here touches the page.

/** @import { Use } from "./types.js" */

/** @typedef {{ text: string, answers: [key: string, text: string, action: () => void][], asked: number }} Question */

/** The label that a person chose for a use, or "". @param {Use} use */
export const decidedLabel = (use) => (use.decided && use.label) || "";

/**
 * The question with its answers, or null if only one line is chosen or nothing would be lost.
 * @template Line
 * @param {Line[]} lines  Those that the action is for.
 * @param {"label" | "comment"} kind
 * @param {(line: Line) => string} lost  What the action would replace on a line, or "".
 * @param {(lines: Line[]) => void} act
 * @returns {Question | null}
 */
export function overwriteQuestion(lines, kind, lost, act) {
  const others = lines.filter((line) => !lost(line));
  const count = lines.length - others.length;
  if (lines.length < 2 || !count) return null;
  const what = kind === "comment" ? "a comment of yours" : `a label chosen before: ${tally(lines.map(lost))}`;
  /** @type {Question["answers"]} */
  const answers = [["Enter", "Change them too", () => act(lines)]];
  if (others.length) answers.push(["O", `Only the other ${others.length}`, () => act(others)]);
  answers.push(["Esc", "Cancel", () => {}]);
  const text = `${count} of these ${lines.length} lines ${count === 1 ? "has" : "have"} ${what}.`;
  return { text, answers, asked: performance.now() };
}

/** The three commonest names, with their counts. @param {string[]} names */
function tally(names) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const name of names.filter(Boolean)) counts.set(name, (counts.get(name) ?? 0) + 1);
  const commonest = [...counts].sort((a, b) => b[1] - a[1]).map(([name, count]) => `${count} “${name}”`);
  return commonest.slice(0, 3).join(", ") + (counts.size > 3 ? " and others" : "");
}
