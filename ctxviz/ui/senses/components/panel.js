// What the queue and the concordance share: the senses as keys and buttons, and saving.
// Users' text only ever goes into text nodes and properties.

function el(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter((child) => child || child === 0));
  return node;
}

const span = (className, ...children) => el("span", { className }, ...children);
const folded = (name) => name.normalize("NFKC").trim().replace(/\s+/g, " ").toLowerCase();
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const sentence = (use, className) =>
  el("p", { className, dir: "auto" }, use.before, el("mark", {}, use.target), use.after);

const NON_SENSES = { u: "unsure", x: "not this word" };
const panels = new WeakMap();

class Panel {
  static mount(component) {
    const parent = component.parentElement;
    let panel = panels.get(parent);
    if (panel?.scope !== component.data.scope) {
      panel?.close();
      panels.set(parent, (panel = new this(parent, component.data.scope)));
    }
    panel.data = component.data;
    panel.trigger = component.setTriggerValue;
    panel.outbox.receive(component);
    panel.update();
    panel.draw();
    return () => (panel.close(), panels.delete(parent));
  }

  constructor(parent, scope) {
    this.scope = scope;
    this.slots = [];
    this.outbox = new Outbox(scope, () => this.draw());
    this.root = parent.appendChild(el("div", { className: "panel", tabIndex: -1 }));
    this.status = el("span", { className: "status", role: "status" });
    this.choices = el("div", { className: "choices", role: "group", ariaLabel: "Senses" });
    this.tools = el("div", { className: "tools" });
    this.input = el("input", { maxLength: 2000, autocomplete: "off" });
    this.input.setAttribute("list", "names");
    this.names = el("datalist", { id: "names" });
    this.prompt = el("form", { className: "prompt", hidden: true }, this.input, this.names,
      el("button", { textContent: "Save" }), this.button("Esc", "Cancel", () => this.endPrompt()));
    this.listener = (event) => this.onKey(event);
    addEventListener("keydown", this.listener, true);
    this.claim = (event) => (event.preventDefault(), this.focus());
    addEventListener("cv-focus-lost", this.claim);
    if (!document.activeElement?.matches("input, textarea") || document.activeElement.closest("[class*=st-key-annotator]")) {
      this.focus();
    }
  }

  close() {
    removeEventListener("keydown", this.listener, true);
    removeEventListener("cv-focus-lost", this.claim);
    this.outbox.close();
    this.root.remove();
  }

  focus() {
    this.root.focus({ preventScroll: true });
  }

  onKey(event) {
    const target = event.composedPath()[0];
    const inside = this.root.contains(target);
    if (target.matches?.("input, textarea, select, [contenteditable]")) {
      if (!inside) return;
      event.stopPropagation(); // Streamlit has single-key shortcuts of its own
      if (event.key === "Escape") this.endPrompt();
      return;
    }
    const isUndo = event.key === "z" && !event.shiftKey;
    if (((event.ctrlKey || event.metaKey) && !isUndo) || event.altKey) return;
    if (target.closest?.("[role=dialog], [role=listbox]")) return;
    // By position too, since some layouts need Shift for the digits.
    const key = /^Digit(\d)$/.exec(event.code)?.[1] ?? event.key.toLowerCase();
    const elsewhere = !inside && target !== document.body;
    if ((key.length > 1 || key === " ") && elsewhere) return;
    if ((key === "enter" || key === " ") && target.matches?.("button")) return;
    const action = this.keys(event)[key];
    if (!action) return;
    event.preventDefault();
    event.stopPropagation();
    // A key held down must not label use after use.
    if (!event.repeat || /^arrow(up|down)$/.test(key)) this.run(action);
  }

  run(action) {
    this.focus();
    action();
    this.draw();
  }

  keys() {
    const keys = { n: () => this.askName(), c: () => this.askComment(), s: () => this.star(), z: () => this.data.locked || this.undo() };
    for (const [key, name] of Object.entries(NON_SENSES)) keys[key] = () => this.answer({ id: name, name });
    for (const sense of this.senses()) if (sense.key) keys[sense.key] = () => this.answer(sense);
    return keys;
  }

  // A sense that was just named has its key at once, before the server has heard of it.
  senses() {
    const senses = [...this.data.senses];
    for (const { type, sense, name } of this.outbox.pending) {
      if (type === "label" && !sense && !this.named(name, senses)) senses.push({ name });
    }
    const slotted = senses.map((sense) => ({ ...sense, slot: this.slotOf(sense) })).sort((a, b) => a.slot - b.slot);
    return slotted.map((sense) => ({ ...sense, key: sense.slot < 10 && String((sense.slot + 1) % 10) }));
  }

  // A key keeps its meaning while the panel is open, whatever a colleague adds or merges meanwhile.
  slotOf(sense) {
    const isSame = (held) => (held.id && sense.id ? held.id === sense.id : folded(held.name) === folded(sense.name));
    const found = this.slots.findIndex(isSame);
    const slot = found < 0 ? this.slots.length : found;
    this.slots[slot] = sense;
    return slot;
  }

  // Without a name, one can look but not label.
  editable() {
    return this.data.locked ? [] : this.subjects();
  }

  named(name, senses = this.senses()) {
    const others = Object.values(NON_SENSES).map((answer) => ({ id: answer, name: answer }));
    return [...senses, ...others].find((sense) => folded(sense.name) === folded(name));
  }

  tag(name, className = "") {
    const shown = /^\d+$/.test(name) ? `“${name}”` : name; // or it would pass for the key beside it
    const dot = span("dot");
    dot.style.background = this.named(name)?.colour ?? "";
    return span(`tag ${className}`, dot, el("bdi", {}, shown));
  }

  button(key, text, action, properties = {}) {
    return el("button", { type: "button", onclick: () => this.run(action), ...properties },
      key && el("kbd", {}, key), text);
  }

  ask(label, value, names, then) {
    if (!this.editable().length) return;
    Object.assign(this.input, { value, placeholder: label, ariaLabel: label });
    this.names.replaceChildren(...names.map((name) => el("option", { value: name })));
    this.prompt.onsubmit = (event) => {
      event.preventDefault();
      this.endPrompt();
      this.run(() => then(this.input.value.trim()));
    };
    this.prompt.hidden = false;
    this.tools.hidden = true;
    this.input.focus();
  }

  endPrompt() {
    this.prompt.hidden = true;
    this.tools.hidden = false;
    this.focus();
  }

  askName() {
    const uses = this.subjects();
    this.ask("Name of the sense", "", this.senses().map((sense) => sense.name), (name) => {
      if (name) this.answer(this.named(name) ?? { name }, uses);
    });
  }

  askComment() {
    const uses = this.subjects();
    this.ask("Your comment", uses.length === 1 ? uses[0].comment : "", [], (text) => {
      this.change(uses, { type: "comment", text }, { comment: text });
    });
  }

  star() {
    const uses = this.editable();
    const starred = !uses.every((use) => use.starred);
    if (uses.length) this.change(uses, { type: "star", starred }, { starred });
  }

  answer(sense, uses = this.editable()) {
    if (!uses.length) return;
    this.change(uses, { type: "label", sense: sense.id, name: sense.name }, { label: sense.name });
    this.answered(uses);
  }

  // The event names its uses, so it lands on them however late it arrives.
  change(uses, event, shown) {
    const seen = uses[0].seen ?? this.data.revision;
    const posted = this.outbox.post({ ...event, shown, seen, uses: uses.map((use) => use.key) });
    for (const use of uses) Object.assign(use, shown);
    return posted;
  }

  // Buttons are rebuilt only when they change, or one could vanish between press and release.
  fill(node, state, make) {
    const signature = JSON.stringify(state);
    if (node.signature !== signature) node.replaceChildren(...make().filter(Boolean));
    node.signature = signature;
  }

  // Once for each sentence, so that the person's own scrolling stays.
  revealTarget(box) {
    const mark = box.querySelector("mark");
    if (mark && mark !== this.revealed) box.scrollTop = mark.offsetTop + (mark.offsetHeight - box.clientHeight) / 2;
    this.revealed = mark;
  }

  drawShared({ suggested, given, tools = [], withDefinitions = false }) {
    const { state, text } = this.outbox.status();
    Object.assign(this.status, { textContent: text, title: text }).dataset.state = state;
    const disabled = !this.editable().length;
    const senses = this.senses();
    this.fill(this.choices, [senses, suggested, given, disabled], () => senses.map((sense) => {
      const button = this.button(sense.key, this.tag(sense.name), () => this.answer(sense), {
        disabled,
        title: [sense.name, sense.definition].filter(Boolean).join(": "),
        className: sense.name === given ? "given" : sense.name === suggested ? "suggested" : "",
      });
      if (withDefinitions && sense.definition) button.append(span("definition", sense.definition));
      return button;
    }));
    const keys = this.keys({});
    const star = !disabled && this.subjects().every((use) => use.starred) ? "Unstar" : "Star";
    const usual = [["N", senses.some((sense) => !sense.key) ? "Other sense" : "New sense"], ["U", "Unsure"], ["X", "Not this word"],
      ["S", star], ["C", "Comment"]].filter(([key]) => keys[key.toLowerCase()]);
    this.fill(this.tools, [usual, disabled, tools], () => [
      ...usual.map(([key, text]) => this.button(key, text, keys[key.toLowerCase()], { disabled })),
      ...tools.map(([key, text, action, off]) => this.button(key, text, action, { disabled: Boolean(off) })),
    ]);
  }
}
