// The concordance's list of lines, with their targets aligned. More lines are put in the page as it is scrolled.

/** @import { Child } from "../dom.js" */
/** @import { LineChoice } from "./line_choice.js" */
/** @import { Panel } from "./panel.js" */
/** @import { ConcordanceData, ConcordanceUse } from "./types.js" */
import { element, findAll, renderIfChanged, span, targetOf } from "../dom.js";
import { afterTarget } from "./sentence.js";

export const CONTEXT_CHARACTERS = 160;
const LINES_AT_A_TIME = 300;

export class LineList {
  root = element("div", { className: "list", role: "grid", ariaLabel: "Concordance", ariaMultiSelectable: "true" });
  /** How many of the lines are in the page. */
  rendered = LINES_AT_A_TIME;

  /**
   * @param {Panel<ConcordanceData, ConcordanceUse>} panel
   * @param {LineChoice} choice
   */
  constructor(panel, choice) {
    this.panel = panel;
    this.choice = choice;
    this.root.onclick = (event) => panel.run(() => this.clicked(event));
    this.root.onscroll = () => {
      if (this.root.scrollTop + 2 * this.root.clientHeight < this.root.scrollHeight) return;
      this.rendered += LINES_AT_A_TIME;
      panel.draw();
    };
  }

  returnToTop() {
    this.rendered = LINES_AT_A_TIME;
    this.root.scrollTop = 0;
  }

  /** @param {MouseEvent} event */
  clicked(event) {
    const { choice } = this;
    const key = targetOf(event).closest(".line")?.getAttribute("data-use");
    if (!key) return;
    if (!event.shiftKey && (event.ctrlKey || event.metaKey || targetOf(event).matches(".tick"))) choice.toggle(key);
    else choice.moveTo(choice.shown[choice.position(key)], event.shiftKey);
  }

  draw() {
    const { choice } = this;
    const { senses } = this.panel.data;
    this.rendered = Math.max(this.rendered, choice.position(choice.cursor) + 20);
    const uses = choice.shown.slice(0, this.rendered);
    const keys = uses.map(({ key }) => key);
    renderIfChanged(this.root, keys, () =>
      uses.length ? uses.map(lineOf) : [element("p", { className: "empty" }, "No line fits these filters.")],
    );
    uses.forEach((use, i) => {
      const line = this.root.children[i];
      line.ariaSelected = String(choice.keys.has(use.key));
      line.classList.toggle("cursor", use.key === choice.cursor);
      const marks = [use.label, use.suggestion, use.suspected, use.starred, use.comment, use.opinions, senses];
      renderIfChanged(line.children[line.children.length - 1], marks, () => this.marks(use));
    });
    if (choice.mustReveal) this.revealCursor();
    choice.mustReveal = false;
  }

  revealCursor() {
    const [line] = findAll(this.root, ".cursor");
    if (!line) return;
    const lowest = line.offsetTop + 2 * line.offsetHeight - this.root.clientHeight;
    this.root.scrollTop = Math.min(Math.max(this.root.scrollTop, lowest), line.offsetTop - line.offsetHeight);
  }

  /** @param {ConcordanceUse} use */
  marks(use) {
    const { panel } = this;
    const differing = panel.data.final && !use.label && [...new Set(use.opinions.map(({ name }) => name))];
    return [
      use.label && panel.data.final && span("hint", "✓"),
      use.label ? panel.tag(use.label) : use.suggestion && span("guess", `${use.suggestion}?`),
      ...(differing || []).map((name) => panel.tag(name, "guess")),
      use.suspected && element("span", { className: "reason", title: "Probably mislabelled" }, "!"),
      use.starred && span("star", "★"),
      (use.comment || use.remarks.length > 0) && element("span", { className: "hint", title: "Has a comment" }, "✎"),
    ];
  }
}

/** @param {ConcordanceUse} use */
function lineOf(use) {
  /** @type {(className: string, ...children: Child[]) => HTMLElement} */
  const cell = (className, ...children) => element("span", { className, role: "gridcell" }, ...children);
  const right = afterTarget(use, (text) => text.slice(0, CONTEXT_CHARACTERS).replace(/\s/g, " "));
  const line = element(
    "div",
    { className: "line", role: "row" },
    cell("tick"),
    cell("left", element("bdi", {}, use.before.slice(-CONTEXT_CHARACTERS).replace(/\s/g, " "))),
    cell("right", element("mark", {}, use.target), ...right),
    cell("marks"),
  );
  line.dataset.use = use.key;
  return line;
}
