// The base of the two labelling panels (queue.js, concordance.js): what each key does to the uses, and saving.

/** @import { Child } from "../dom.js" */
/** @import { Component } from "../types.js" */
/** @import { Question } from "./overwrite.js" */
/** @import { LabelEvent, PanelData, Sense, Use } from "./types.js" */
import { element, span } from "../dom.js";
import { Controls } from "./controls.js";
import { takeKeyboard } from "./keyboard.js";
import { normaliseName, SenseKeys } from "./keys.js";
import { Outbox } from "./outbox.js";
import { decidedLabel, overwriteQuestion } from "./overwrite.js";

const NO_NAME = "type your name at the top right first.";
const NON_SENSES = { u: "unsure", x: "not this word" };
/** @type {WeakMap<object, Panel<any, any>>} */
const panels = new WeakMap();

/**
 * Creates or updates the panel of a component, and gives Streamlit its clean-up function.
 * @template {PanelData} Data
 * @param {new (component: Component<Data>) => Panel<Data, any>} PanelClass
 * @param {Component<Data>} component
 */
export function mountPanel(PanelClass, component) {
  const parent = component.parentElement;
  const old = panels.get(parent);
  const panel = old?.data.scope === component.data.scope ? old : new PanelClass(component);
  if (panel !== old) old?.close();
  panels.set(parent, panel);
  panel.component = component;
  panel.outbox.receive(component);
  panel.update();
  panel.draw();
  return () => {
    panel.close();
    panels.delete(parent);
  };
}

/**
 * @template {PanelData} Data
 * @template {Use} PanelUse
 */
export class Panel {
  senseKeys = new SenseKeys();
  listening = new AbortController();
  /** A question that stands in place of the tools, and takes all keys. @type {Question | null} */
  question = null;

  /** @param {Component<Data>} component */
  constructor(component) {
    this.component = component;
    this.outbox = new Outbox(component.data.scope, component, () => this.draw());
    this.root = component.parentElement.appendChild(element("div", { className: "panel", tabIndex: -1 }));
    this.controls = new Controls(this);
    takeKeyboard(this, this.listening.signal);
  }

  get data() {
    return this.component.data;
  }

  /** Takes in new `data`. Each panel defines this and the next five. */
  update() {}

  draw() {}

  /** The uses that a key would act on. @returns {PanelUse[]} */
  subjects() {
    return [];
  }

  /** Why there are none, to follow "Nothing was done: ". */
  whyNoSubjects() {
    return "";
  }

  /** Moves on after these uses were labelled. @param {PanelUse[]} _uses */
  answered(_uses) {}

  undo() {
    this.outbox.post({ type: "undo" });
  }

  close() {
    this.listening.abort();
    this.outbox.close();
    this.root.remove();
  }

  focus() {
    this.root.focus({ preventScroll: true });
  }

  /** @param {() => void} action */
  run(action) {
    this.question = null;
    this.focus();
    action();
    this.draw();
  }

  /**
   * The action of each shortcut.
   * @param {boolean} [_shift]
   * @returns {Record<string, () => void>}
   */
  keys(_shift) {
    /** @type {Record<string, () => void>} */
    const keys = {
      n: () => this.askName(),
      c: () => this.askComment(),
      s: () => this.star(),
      z: () => (this.data.locked ? this.refuse(NO_NAME) : this.undo()),
    };
    for (const [key, name] of Object.entries(NON_SENSES)) keys[key] = () => this.answer({ id: name, name });
    for (const sense of this.senses()) if (sense.key) keys[sense.key] = () => this.answer(sense);
    return keys;
  }

  /** The senses with their keys. One that was just named has its key before the server has stored it. */
  senses() {
    const senses = [...this.data.senses];
    for (const { type, sense, name } of this.outbox.pending) {
      if (type === "label" && name && !sense && !this.named(name, senses)) senses.push({ name });
    }
    return this.senseKeys.assign(senses);
  }

  /** Until people give their name, they can look but not label. */
  editable() {
    return this.data.locked ? [] : this.subjects();
  }

  /** The same, for an action that has been asked for: if there are none, the person is told why. */
  usesToChange() {
    const uses = this.editable();
    if (!uses.length) this.refuse(this.data.locked ? NO_NAME : this.whyNoSubjects());
    return uses;
  }

  /** @param {string} reason */
  refuse(reason) {
    this.outbox.warn(`Nothing was done: ${reason}`);
  }

  /**
   * @param {string} name
   * @param {Sense[]} [senses]
   * @returns {Sense | undefined}
   */
  named(name, senses = this.senses()) {
    const others = Object.values(NON_SENSES).map((answer) => ({ id: answer, name: answer }));
    return [...senses, ...others].find((sense) => normaliseName(sense.name) === normaliseName(name));
  }

  /** A sense's name beside its colour. @param {string} name */
  tag(name, className = "") {
    const shown = /^\d+$/.test(name) ? `“${name}”` : name; // or it would pass for the key beside it
    const dot = span("dot");
    dot.style.background = this.named(name)?.colour ?? "";
    return span(`tag ${className}`, dot, element("bdi", {}, shown));
  }

  /**
   * A sense after a few words that say whose it is.
   * @param {string} whose
   * @param {string} name
   */
  said(whose, name) {
    return span("said", `${whose} `, this.tag(name));
  }

  /**
   * @param {string} key
   * @param {Child} text
   * @param {() => void} action
   * @param {Partial<HTMLButtonElement>} [properties]
   */
  button(key, text, action, properties = {}) {
    const onclick = () => this.run(action);
    return element("button", { type: "button", onclick, ...properties }, key && element("kbd", {}, key), text);
  }

  askName() {
    const uses = this.usesToChange();
    if (!uses.length) return;
    const names = this.senses().map((sense) => sense.name);
    this.controls.ask("Name of the sense", "", names, (name) => {
      if (name) this.answer(this.named(name) ?? { name }, uses);
    });
  }

  askComment() {
    const uses = this.usesToChange();
    if (!uses.length) return;
    this.controls.ask("Your comment", uses.length === 1 ? uses[0].comment : "", [], (text) => {
      const lost = (/** @type {Use} */ use) => (use.comment === text ? "" : use.comment);
      this.askIfOverwriting(uses, "comment", lost, (some) =>
        this.change(some, { type: "comment", text }, { comment: text }),
      );
    });
  }

  star() {
    const uses = this.usesToChange();
    const starred = !uses.every((use) => use.starred);
    if (uses.length) this.change(uses, { type: "star", starred }, { starred });
  }

  /** @param {Sense} sense */
  answer(sense, uses = this.usesToChange()) {
    if (!uses.length) return;
    const lost = (/** @type {Use} */ use) => (use.label === sense.name ? "" : decidedLabel(use));
    this.askIfOverwriting(uses, "label", lost, (some) => {
      this.change(some, { type: "label", sense: sense.id, name: sense.name }, { label: sense.name, decided: true });
      this.answered(some);
    });
  }

  /**
   * Acts on the uses at once, or asks first if that would replace decisions on several.
   * @param {PanelUse[]} uses
   * @param {"label" | "comment"} kind
   * @param {(use: PanelUse) => string} lost  What the action would replace on a use, or "".
   * @param {(uses: PanelUse[]) => void} act
   */
  askIfOverwriting(uses, kind, lost, act) {
    this.question = overwriteQuestion(uses, kind, lost, (some) => {
      // An answer from the server may have replaced the uses meanwhile.
      const current = new Map(this.subjects().map((use) => [use.key, use]));
      act(some.map((use) => current.get(use.key) ?? use));
    });
    if (!this.question) act(uses);
  }

  /**
   * Posts an event and shows its effect at once. The event names its uses, so it lands on them however late it arrives.
   * @param {PanelUse[]} uses
   * @param {Pick<LabelEvent, "type"> & Partial<LabelEvent>} event
   * @param {Partial<Use>} shown
   */
  change(uses, event, shown) {
    const seen = uses[0].seen ?? this.data.revision;
    const posted = this.outbox.post({ ...event, shown, seen, uses: uses.map((use) => use.key) });
    for (const use of uses) Object.assign(use, shown);
    return posted;
  }
}
