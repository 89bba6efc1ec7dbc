// The component behind ui/talk/stage.py: the deck of the HTML file, inside the app, with a box for the audience's
// word or sentence. The address holds the slide's number, as `slide=3`, and the layer that it has been stepped to,
// as `layer=7`.

/** @import { Address } from "../deck/navigation.js" */
/** @import { SlideData } from "../deck/slide.js" */
/** @import { Component } from "../types.js" */
import { Deck } from "../deck/deck.js";
import { element, find, targetOf } from "../dom.js";
import { loadPlotly } from "./plotly.js";

/**
 * @typedef {SlideData & { html: string }} StageSlide
 * @typedef {{ number: number, slide?: StageSlide, refusal?: string }} Answer  To the request with that number.
 * @typedef {object} StageData
 * @property {StageSlide[] | null} slides  Null once the browser has made a request, and so has them.
 * @property {string[]} ids  Of the slides.
 * @property {string} styles
 * @property {Answer | null} answer
 */

const HINT = "Enter shows it. Esc closes this box.";

/** @param {Address} address */
function keepAddress(address) {
  const url = new URL(location.href);
  for (const [name, value] of Object.entries(address)) {
    if (value) url.searchParams.set(name, value);
    else url.searchParams.delete(name);
  }
  history.replaceState(history.state, "", url);
}

class Stage {
  /** What the audience has given for the current slide, in order. @type {string[]} */
  inputs = [];
  /** The request that is waiting for its answer. @type {{ number: number, inputs: string[] } | null} */
  waiting = null;
  input = element("input", { ariaLabel: "A word or a sentence", placeholder: "A word, or a sentence", dir: "auto" });
  message = element("p", { role: "status" });
  box = element("form", { className: "cv-ask", hidden: true }, this.input, this.message);

  /**
   * @param {Component<StageData>} component
   * @param {StageSlide[]} slides
   */
  constructor(component, slides) {
    this.component = component;
    this.ids = component.data.ids;
    // Outside Streamlit's own tree, which is magnified while presenting.
    this.root = element("div", {
      className: "cv-deck",
      role: "region",
      ariaLabel: "The talk",
      tabIndex: -1,
      innerHTML: slides.map(({ html }) => html).join(""),
    });
    this.root.append(element("style", {}, component.data.styles), this.box);
    document.body.append(this.root);
    this.deck = new Deck(this.root, slides, keepAddress);
    this.deck.addButton("Audience", "A", () => this.openBox());
    this.deck.addButton("Leave", "", () => this.component.setTriggerValue("leave", true));
    this.deck.onSlideChange = () => this.onSlideChange();
    this.deck.onOtherKey = (event) => this.onKey(event);
    this.box.onsubmit = (event) => {
      event.preventDefault();
      this.ask(this.input.value.trim());
    };
    this.deck.open(Object.fromEntries(new URLSearchParams(location.search)));
    this.root.focus();
  }

  onSlideChange() {
    this.inputs = [];
    this.closeBox();
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const typing = targetOf(event) === this.input;
    if (event.key === "Escape" || (!typing && event.key.toLowerCase() === "r")) {
      // R too, because in full screen the browser takes Escape for itself.
      if (!typing || this.waiting) this.restore();
      this.closeBox();
    } else if (!typing && event.key.toLowerCase() === "a") {
      event.preventDefault();
      this.openBox();
    }
  }

  openBox() {
    this.box.hidden = false;
    this.message.textContent = HINT;
    window.focus(); // the key may have been pressed in the notes window
    this.input.focus();
  }

  closeBox() {
    this.waiting = null;
    this.box.hidden = true;
    this.input.value = "";
    this.root.focus();
  }

  restore() {
    this.inputs = [];
    this.deck.restore();
  }

  /** @param {string} text */
  ask(text) {
    if (!text) return this.closeBox();
    this.waiting = { number: Date.now(), inputs: [...this.inputs, text] };
    this.message.textContent = "Computing…";
    this.component.setStateValue("request", { ...this.waiting, slide: this.ids[this.deck.index] });
  }

  /** @param {Component<StageData>} component */
  receive(component) {
    this.component = component;
    const { answer } = component.data;
    if (!answer || answer.number !== this.waiting?.number) return; // the speaker has moved on
    if (!answer.slide) {
      this.waiting = null;
      this.message.textContent = answer.refusal ?? "";
      return;
    }
    this.inputs = this.waiting.inputs;
    const sheet = find(element("div", { innerHTML: answer.slide.html }), ".cv-sheet");
    sheet.append(element("p", { className: "cv-live" }, "From the audience · R returns"));
    this.deck.substitute(sheet, answer.slide);
    this.closeBox();
  }

  close() {
    this.deck.close();
    this.root.remove();
  }
}

/** @type {Promise<Stage> | null} */
let opened = null;

/** @param {Component<StageData>} component */
export default async function (component) {
  const { slides } = component.data;
  if (slides) opened ??= loadPlotly().then(() => new Stage(component, slides));
  (await opened)?.receive(component);
  return async () => {
    if (component.parentElement.isConnected) return;
    const closing = opened;
    opened = null;
    (await closing)?.close();
  };
}
