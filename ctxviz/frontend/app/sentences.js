// The component behind ui/components/sentences.py: a list of typed sentences, in which a click picks the target.
// Every edit sends all rows with a rising number, so none is lost when Streamlit merges quick ones.

/** @import { Component } from "../types.js" */
/** @import { Span } from "./words.js" */
import { element, findAll, isTouchScreen } from "../dom.js";
import { partsAfterClick, splitWords, targetAfterEdit } from "./words.js";

/**
 * @typedef {{ text: string, target: Span | null, later?: Span[], letter?: string, colour?: string }} Row
 * @typedef {{ rows: Row[], most: number, seen: number }} EditorData  `seen` is the last edit that Python has had.
 */

/** @type {WeakMap<object, SentenceEditor>} */
const editors = new WeakMap();

class SentenceEditor {
  /** @type {Row[]} */
  rows = [];
  /** The number of the last edit sent. */
  sent = 0;
  /** The index of the row that is open as a text field. @type {number | null} */
  editing = null;

  /** @param {Component<EditorData>} component */
  constructor(component) {
    this.component = component;
    this.list = element("div", { className: "rows" });
    this.input = element("input", { className: "new", ariaLabel: "New sentence", dir: "auto" });
    this.input.onkeydown = (event) => {
      if (event.key !== "Enter" || event.isComposing || !this.input.value.trim()) return;
      this.send([...this.rows, { text: this.input.value.trim(), target: null }]);
      this.input.value = "";
    };
    component.parentElement.append(element("div", { className: "editor" }, this.list, this.input));
  }

  /** @param {Component<EditorData>} component */
  receive(component) {
    this.component = component;
    const { rows, seen } = component.data;
    if (seen < this.sent) return; // an answer to an older edit
    this.rows = rows;
    if (this.editing === null) this.draw();
  }

  /** @param {Row[]} rows */
  send(rows) {
    this.rows = rows;
    this.editing = null;
    this.sent = Math.max(Date.now(), this.sent + 1);
    this.draw();
    this.component.setStateValue("edit", { number: this.sent, rows });
  }

  /**
   * Changes a row, or with null removes it.
   * @param {number} index
   * @param {Partial<Row> | null} row
   */
  change(index, row) {
    this.send(this.rows.flatMap((old, i) => (i !== index ? [old] : row ? [{ ...old, ...row }] : [])));
  }

  draw() {
    const { most } = this.component.data;
    const focused = findAll(this.list, ":focus")[0]?.dataset.place;
    this.list.replaceChildren(...this.rows.map((row, index) => this.row(row, index)));
    this.input.disabled = this.rows.length >= most;
    this.input.placeholder = this.input.disabled
      ? `${most} sentences is the most; remove one to add another`
      : isTouchScreen()
        ? "Type a sentence, then tap its target word"
        : "Type another sentence and press Enter. Click the target word; Shift-click for a phrase, Alt-click for a part.";
    // A sentence's field and its Edit button share a place, so the focus passes from one to the other.
    const again = this.list.querySelector("input") ?? findAll(this.list, `[data-place="${focused}"]`)[0];
    if (again || focused) (again ?? this.input).focus();
  }

  /**
   * @param {Row} row
   * @param {number} index
   */
  row(row, index) {
    const badge = element("span", { className: "letter" }, row.letter || "?");
    const line = element("div", { className: "row" }, badge);
    line.style.setProperty("--colour", row.colour || "#8a8f98");
    if (this.editing === index) {
      line.append(this.field(row, index));
      return line;
    }
    /** @type {(name: string, onclick: () => void) => HTMLElement} */
    const tool = (name, onclick) => {
      const button = element(
        "button",
        { className: "tool", ariaLabel: `${name} sentence ${index + 1}`, onclick },
        name,
      );
      button.dataset.place = `${index}-${name}`;
      return button;
    };
    line.append(
      element("span", { className: "sentence", dir: "auto" }, ...this.words(row, index)),
      row.target ? "" : element("span", { className: "hint" }, "← click the target word"),
      tool("Edit", () => {
        this.editing = index;
        this.draw();
      }),
      tool("Remove", () => this.change(index, null)),
    );
    return line;
  }

  /**
   * @param {Row} row
   * @param {number} index
   */
  field(row, index) {
    const field = element("input", { value: row.text, ariaLabel: `Sentence ${index + 1}`, dir: "auto" });
    field.dataset.place = `${index}-Edit`;
    const finish = (/** @type {boolean} */ keep) => {
      if (this.editing !== index) return;
      const text = field.value.trim();
      this.editing = null;
      if (!keep || text === row.text) this.draw();
      else this.change(index, text ? { text, target: targetAfterEdit(row.text, row.target, text), later: [] } : null);
    };
    field.onblur = () => finish(true);
    field.onkeydown = (event) => {
      if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
      event.preventDefault(); // or Enter would go on to press the Edit button
      finish(event.key === "Enter");
    };
    return field;
  }

  /**
   * @param {Row} row
   * @param {number} index
   */
  words(row, index) {
    const parts = row.target ? [row.target, ...(row.later ?? [])] : [];
    return splitWords(row.text).map(({ text, start, end, isWord }) => {
      const inside = parts.some(([from, to]) => start < to && end > from);
      if (!isWord) return element("span", { className: inside ? "target" : "" }, text);
      // Not a real button, after which a line may break and leave a full stop by itself.
      const className = inside ? "word target" : "word";
      const word = element("span", { className, role: "button", tabIndex: 0, ariaPressed: String(inside) }, text);
      word.dataset.place = `${index}-${start}`;
      /** @param {MouseEvent | KeyboardEvent} event */
      const choose = (event) => {
        event.preventDefault();
        const [target, ...later] = partsAfterClick(parts, [start, end], event);
        this.change(index, { target, later });
      };
      word.onclick = choose;
      word.onkeydown = (event) => void (["Enter", " "].includes(event.key) && choose(event));
      return word;
    });
  }
}

/** @param {Component<EditorData>} component */
export default function (component) {
  const editor = editors.get(component.parentElement) ?? new SentenceEditor(component);
  editors.set(component.parentElement, editor);
  editor.receive(component);
}
