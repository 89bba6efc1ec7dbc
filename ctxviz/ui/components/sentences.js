// Every edit sends all rows with a rising number, so none is lost when Streamlit merges quick ones.
// Offsets count code points, as Python's do.

const UNSPACED = "\\p{Script=Han}\\p{Script=Hiragana}\\p{Script=Katakana}\\p{Script=Thai}";
const WORD = new RegExp(`([${UNSPACED}]\\p{M}*|(?:(?![${UNSPACED}])[\\p{L}\\p{N}\\p{M}])+)`, "u");
const editors = new WeakMap();

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

class Editor {
  constructor(parent) {
    this.sent = 0;
    this.editing = null;
    this.list = element("div", { className: "rows" });
    this.input = element("input", { className: "new", ariaLabel: "New sentence", dir: "auto" });
    this.input.onkeydown = (event) => {
      if (event.key !== "Enter" || event.isComposing || !this.input.value.trim()) return;
      this.send([...this.rows, { text: this.input.value.trim(), target: null }]);
      this.input.value = "";
    };
    parent.append(element("div", { className: "editor" }, this.list, this.input));
  }

  receive({ rows, most, seen }, setStateValue) {
    this.setStateValue = setStateValue;
    this.most = most;
    if (seen < this.sent) return; // an answer to an older edit
    this.rows = rows;
    if (this.editing === null) this.draw();
  }

  send(rows) {
    this.rows = rows;
    this.editing = null;
    this.sent = Math.max(Date.now(), this.sent + 1);
    this.draw();
    this.setStateValue("edit", { number: this.sent, rows });
  }

  change(index, row) {
    this.send(this.rows.flatMap((old, i) => (i !== index ? [old] : row ? [{ ...old, ...row }] : [])));
  }

  draw() {
    const focused = this.list.getRootNode().activeElement?.dataset?.place;
    this.list.replaceChildren(...this.rows.map((row, index) => this.row(row, index)));
    this.input.disabled = this.rows.length >= this.most;
    this.input.placeholder = this.input.disabled
      ? `${this.most} sentences is the most; remove one to add another`
      : "Type another sentence and press Enter. Click a word to make it the target; Shift-click for a phrase.";
    // A sentence's field and its Edit button share a place, so the focus passes from one to the other.
    const again = this.list.querySelector("input") ?? this.list.querySelector(`[data-place="${focused}"]`);
    if (again || focused) (again ?? this.input).focus();
  }

  row(row, index) {
    const badge = element("span", { className: "letter" }, row.letter || "?");
    const line = element("div", { className: "row" }, badge);
    line.style.setProperty("--colour", row.colour || "#8a8f98");
    if (this.editing === index) {
      line.append(this.field(row, index));
      return line;
    }
    const tool = (name, onclick) => {
      const button = element("button", { className: "tool", ariaLabel: `${name} sentence ${index + 1}`, onclick }, name);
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

  field(row, index) {
    const field = element("input", { value: row.text, ariaLabel: `Sentence ${index + 1}`, dir: "auto" });
    field.dataset.place = `${index}-Edit`;
    const finish = (keep) => {
      if (this.editing !== index) return;
      const text = field.value.trim();
      this.editing = null;
      if (!keep || text === row.text) this.draw();
      else this.change(index, text && { text, target: stillThere(row, text) });
    };
    field.onblur = () => finish(true);
    field.onkeydown = (event) => {
      if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
      event.preventDefault(); // or Enter would go on to press the Edit button
      finish(event.key === "Enter");
    };
    return field;
  }

  words(row, index) {
    let position = 0;
    return row.text.split(WORD).map((text, i) => {
      const [start, end] = [position, (position += [...text].length)];
      const inside = Boolean(row.target) && start < row.target[1] && end > row.target[0];
      if (i % 2 === 0) return element("span", { className: inside ? "target" : "" }, text);
      const word = element("button", { className: inside ? "word target" : "word", ariaPressed: inside }, text);
      word.dataset.place = `${index}-${start}`;
      word.onclick = (event) => {
        const [from, to] = event.shiftKey && row.target ? row.target : [start, end];
        this.change(index, { target: [Math.min(from, start), Math.max(to, end)] });
      };
      return word;
    });
  }
}

// After an edit the target stays where its word now stands, if that is in just one place.
function stillThere(row, text) {
  if (!row.target || text.includes("[[")) return null;
  const target = [...row.text].slice(...row.target).join("");
  const parts = text.split(WORD);
  const at = parts.indexOf(target);
  if (at < 0 || at !== parts.lastIndexOf(target)) return null;
  const start = [...parts.slice(0, at).join("")].length;
  return [start, start + [...target].length];
}

export default function ({ parentElement, data, setStateValue }) {
  if (!editors.has(parentElement)) editors.set(parentElement, new Editor(parentElement));
  editors.get(parentElement).receive(data, setStateValue);
}
