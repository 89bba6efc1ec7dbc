// The component behind ui/talk/slide_text.py: a slide's title, text and notes, saved while they are typed.

/** @import { Component } from "../types.js" */
import { findAll } from "../dom.js";
import { Drafts } from "./drafts.js";

/**
 * @typedef {object} SlideTextData
 * @property {string} id
 * @property {Record<string, string>} texts  As stored, by the field's name.
 * @property {string} hint
 * @property {number} stored  The number of the last edit that the server has stored.
 */

const PAUSE_MS = 1500;
/** @type {WeakMap<object, SlideTextEditor>} */
const editors = new WeakMap();

class SlideTextEditor {
  timer = 0;

  /** @param {Component<SlideTextData>} component */
  constructor(component) {
    this.component = component;
    this.drafts = new Drafts(component.data.id);
    this.fields = /** @type {HTMLInputElement[]} */ (findAll(component.parentElement, "input, textarea"));
    for (const field of this.fields) {
      field.disabled = false;
      if (field.name === "text") field.placeholder = component.data.hint;
      field.oninput = () => {
        this.drafts.type(field.name, field.value);
        clearTimeout(this.timer);
        this.timer = setTimeout(() => this.send(), PAUSE_MS);
      };
      field.onblur = () => this.send();
      field.onkeydown = (event) => {
        event.stopPropagation(); // Streamlit has single-key shortcuts of its own
        if (event.key === "Enter" && field.name === "title") this.send();
      };
    }
    this.send(); // what was being typed before a reload
  }

  /** @param {Component<SlideTextData>} component */
  receive(component) {
    this.component = component;
    this.drafts.confirm(component.data.stored);
    for (const field of this.fields) {
      const text = this.drafts.texts[field.name] ?? component.data.texts[field.name];
      if (field.value !== text) field.value = text;
    }
  }

  send() {
    clearTimeout(this.timer);
    const edit = this.drafts.takeEdit();
    if (edit) this.component.setStateValue("edit", edit);
  }
}

/** @param {Component<SlideTextData>} component */
export default function (component) {
  const editor = editors.get(component.parentElement) ?? new SlideTextEditor(component);
  editors.set(component.parentElement, editor);
  editor.receive(component);
}
