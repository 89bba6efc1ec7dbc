// A deck of slides that fills the window: its keys, its toolbar and the speaker's notes.

/** @import { Address, Command, Position } from "./navigation.js" */
/** @import { SlideData } from "./slide.js" */
import { element, findAll, sleep, targetOf } from "../dom.js";
import { addressOf, commandFor, moved, positionAt } from "./navigation.js";
import { NotesWindow } from "./notes_window.js";
import { Slide } from "./slide.js";
import { onSwipe } from "./swipe.js";

const POINTER_IDLE_MS = 2500;
const DRAW_AHEAD_MS = 200;

export class Deck {
  index = -1;
  notes = new NotesWindow();
  idleTimer = 0;
  listening = new AbortController();
  /** The current slide's own `Slide`, while a substitute stands in its place. @type {Slide | null} */
  prepared = null;
  /** Gets the keys that are not the deck's. @type {(event: KeyboardEvent) => void} */
  onOtherKey = () => {};
  /** Called when another slide has come on screen. */
  onSlideChange = () => {};

  /**
   * @param {HTMLElement} root  Has the class `cv-deck`, and a `.cv-sheet` for each slide.
   * @param {SlideData[]} slides
   * @param {(address: Address) => void} keepAddress  Called when the slide or its layer changes.
   */
  constructor(root, slides, keepAddress) {
    this.root = root;
    /** Never with a substitute among them. */
    this.ownSlides = slides;
    this.keepAddress = keepAddress;
    const sheets = findAll(root, ".cv-sheet");
    this.slides = slides.map((data, i) => new Slide(sheets[i], data, () => this.onLayerChange()));
    root.classList.toggle("cv-alone", slides.length === 1);
    this.nav = root.appendChild(this.toolbar());
    const { signal } = this.listening;
    addEventListener("keydown", (event) => this.onKey(event), { signal, capture: true });
    addEventListener("resize", () => this.onResize(), { signal });
    onSwipe(root, (forward) => this.run(forward ? "nextSlide" : "previousSlide"), signal);
    addEventListener("pointerdown", () => this.showPointer(), { signal });
    addEventListener("pointermove", () => this.showPointer(), { signal });
    addEventListener("pagehide", () => this.notes.close(), { signal });
    // A clicked button would keep the focus, and take the next Space for itself.
    addEventListener("click", (event) => event.detail && targetOf(event).closest("button")?.blur(), { signal });
    this.showPointer();
  }

  get slide() {
    return this.slides[this.index];
  }

  onResize() {
    this.slide.prepare();
    this.slide.fitToWindow();
  }

  toolbar() {
    /** @type {(command: Command, properties: Partial<HTMLButtonElement>, text: string, key?: string) => Element} */
    const button = (command, properties, text, key) =>
      element(
        "button",
        { ...properties, className: "cv-deck-command", name: command, onclick: () => this.run(command) },
        text,
        key && element("kbd", {}, key),
      );
    return element(
      "nav",
      { ariaLabel: "Slides" },
      button("previous", { title: "Back (←)", ariaLabel: "Back" }, "‹"),
      button("next", { title: "Next (→)", ariaLabel: "Next" }, "›"),
      button("notes", { title: "The speaker's notes, in a second window" }, "Notes ", "N"),
      button("fullScreen", {}, "Full screen ", "F"),
    );
  }

  /**
   * Adds a button to the toolbar.
   * @param {string} text
   * @param {string} key
   * @param {() => void} onclick
   */
  addButton(text, key, onclick) {
    this.nav.append(element("button", { onclick }, `${text} `, key && element("kbd", {}, key)));
  }

  /**
   * Shows another slide in place of the current one, until `restore` or a move to another slide.
   * @param {HTMLElement} sheet
   * @param {SlideData} data
   */
  substitute(sheet, data) {
    const layer = data.layers.indexOf(this.slide.data.layers[this.slide.layer]);
    this.dropSubstitute();
    this.slide.leave();
    this.prepared = this.slide;
    this.prepared.sheet.after(sheet);
    this.slides[this.index] = new Slide(sheet, data, () => this.onLayerChange());
    this.slide.enter(layer < 0 ? data.start : layer);
  }

  restore() {
    if (this.dropSubstitute()) this.slide.enter(this.slide.layer);
  }

  /** Says whether there was one. */
  dropSubstitute() {
    if (!this.prepared) return false;
    this.slide.remove();
    this.slides[this.index] = this.prepared;
    this.prepared = null;
    return true;
  }

  close() {
    this.listening.abort();
    this.notes.close();
    this.dropSubstitute();
    for (const slide of this.slides) slide.remove();
    if (document.fullscreenElement) document.exitFullscreen();
  }

  /** @param {Partial<Address>} address */
  open(address) {
    this.goTo(positionAt(this.ownSlides, address));
  }

  /** @param {Position} position */
  goTo({ slide, layer }) {
    if (slide === this.index) {
      if (layer !== this.slide.layer) this.slide.stepTo(layer);
      return;
    }
    this.dropSubstitute();
    this.slide?.leave();
    this.index = slide;
    this.slide.enter(layer);
    this.root.scrollTop = 0;
    this.onSlideChange();
    this.drawAhead();
  }

  /** Draws the next slide while this one is being shown, so that it is there at once. */
  async drawAhead() {
    await this.slide.prepare();
    await sleep(DRAW_AHEAD_MS);
    if (!this.listening.signal.aborted) this.slides[this.index + 1]?.prepare();
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    if (targetOf(event).closest?.("button") && [" ", "Enter"].includes(event.key)) return;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    event.stopPropagation(); // in the app, Streamlit has single-key shortcuts of its own
    // A clicker works even while the audience's box has the focus.
    const typing = targetOf(event).matches?.("input") && !event.key.startsWith("Page");
    const command = typing ? undefined : commandFor(event);
    if (!command) return this.onOtherKey(event);
    event.preventDefault();
    this.run(command);
  }

  /** @param {Command} command */
  run(command) {
    if (command === "play") this.slide.togglePlay();
    else if (command === "notes") this.notes.open((event) => this.onKey(event));
    else if (command === "fullScreen") this.toggleFullScreen();
    else if (command === "blank" || this.root.matches(".cv-blank")) this.root.classList.toggle("cv-blank");
    else {
      const steps = this.slides.map((slide) => slide.data);
      this.goTo(moved(steps, { slide: this.index, layer: this.slide.layer }, command));
    }
  }

  toggleFullScreen() {
    if (document.fullscreenElement) document.exitFullscreen();
    else document.documentElement.requestFullscreen().catch(() => {});
  }

  /** The pointer and the toolbar show only for a moment after the pointer moves. */
  showPointer() {
    this.root.classList.add("cv-pointing");
    clearTimeout(this.idleTimer);
    this.idleTimer = setTimeout(() => this.root.classList.remove("cv-pointing"), POINTER_IDLE_MS);
  }

  onLayerChange() {
    this.updateNotes();
    // A substitute does not outlast a reload, so the address is that of the slide it stands for.
    const address = addressOf(this.ownSlides, { slide: this.index, layer: (this.prepared ?? this.slide).layer });
    // Apart from the drawing, since a browser may throw when a held key changes the address too often.
    queueMicrotask(() => this.keepAddress(address));
  }

  updateNotes() {
    const { title, notes, layers } = this.slide.data;
    const next = this.slides[this.index + 1];
    const layer = layers.length ? ` · layer ${layers[this.slide.layer]} of ${layers.at(-1)}` : "";
    const place = `Slide ${this.index + 1} of ${this.slides.length}${layer}`;
    this.notes.show({ place, title, notes, coming: next ? `Next: ${next.data.title}` : "The last slide" });
  }
}
