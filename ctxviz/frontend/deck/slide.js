// One slide of a deck: it draws its figure, scales itself to the window, and steps or plays through its layers.

/** @import { Figure } from "../types.js" */
import { decodeBase64, element, find, findAll, sleep } from "../dom.js";
import { layOut } from "../export/layout.js";
import { FrameStepper } from "../figures/frame_stepper.js";
import { showLayerText } from "../figures/layer_text.js";

/**
 * @typedef {object} SlideData  As `slide_data` in figures/export/deck.py gives it.
 * @property {string} title
 * @property {string} notes
 * @property {string[]} layers  The names of the figure's frames; empty if it does not move.
 * @property {number} start  The index of the layer that the slide opens on.
 * @property {Record<string, string> | null} [texts]  The sentence of each layer, to show in place of the slide's text.
 * @property {Figure} [figure]
 * @property {string} [packed]  A large figure instead, as gzipped JSON in base64.
 */

const LAYER_MS = 1000;
const MOST_NUMBERED_LAYERS = 14;
const PLOT_CONFIG = { displayModeBar: false, showTips: false, doubleClick: "reset", plotGlPixelRatio: 3 };
const WIDEST_FLOWING = 820;

/** The screen's width where a 16:9 slide would be too small to read, else 0. In Firefox a media query lags a resize. */
function flowingWidth() {
  const { clientWidth, clientHeight } = document.documentElement;
  return clientWidth <= WIDEST_FLOWING && clientWidth < clientHeight ? clientWidth : 0;
}

/** @type {(packed: string) => Promise<Figure>} */
const unpack = (packed) =>
  new Response(new Blob([decodeBase64(packed)]).stream().pipeThrough(new DecompressionStream("gzip"))).json();

export class Slide {
  /** @type {FrameStepper | undefined} */
  frames;
  /** @type {Promise<void> | undefined} */
  drawn;
  /** The width of the phone that it was drawn for, or 0. */
  flowingWidth = 0;
  /** Stands for the current playback, so that a paused one can tell that it has ended. @type {object | null} */
  playback = null;

  /**
   * @param {HTMLElement} sheet
   * @param {SlideData} data
   * @param {() => void} onLayerChange
   */
  constructor(sheet, data, onLayerChange) {
    this.sheet = sheet;
    this.data = data;
    this.onLayerChange = onLayerChange;
    this.layer = data.start;
    this.playButton = element("button", {
      className: "cv-play",
      title: "Play the layers (P)",
      ariaLabel: "Play the layers",
      onclick: () => this.togglePlay(),
    });
    this.layerButtons = data.layers.map((name, i) => element("button", { onclick: () => this.stepTo(i) }, name));
    if (!data.layers.length) return;
    const className = data.layers.length > MOST_NUMBERED_LAYERS ? "cv-player cv-many" : "cv-player";
    const controls = [this.playButton, element("span", {}, "Layer"), ...this.layerButtons];
    sheet.append(element("div", { className, role: "group", ariaLabel: "Layers" }, ...controls));
    sheet.classList.add("cv-animated");
  }

  /** @param {number} layer */
  enter(layer) {
    this.sheet.classList.add("cv-current");
    this.layer = layer;
    this.prepare();
    this.show(layer, 0);
  }

  leave() {
    this.pause();
    this.frames?.stop();
    this.sheet.classList.remove("cv-current");
  }

  remove() {
    this.leave();
    for (const plot of findAll(this.sheet, ".js-plotly-plot")) window.Plotly.purge(plot);
    this.sheet.remove();
  }

  /** Draws the slide, whether or not it is on screen, and again only if it needs another layout. */
  prepare() {
    const width = flowingWidth();
    if (this.drawn && width === this.flowingWidth) return this.drawn;
    this.flowingWidth = width;
    this.drawn = (this.drawn?.then(() => this.draw()) ?? this.draw()).catch((error) => {
      const message = `This browser could not draw the figure: ${error.message}`;
      find(this.sheet, ".cv-stage").append(element("p", { className: "cv-fault" }, message));
    });
    return this.drawn;
  }

  async draw() {
    const source = this.data.packed ? await unpack(this.data.packed) : this.data.figure;
    // A slide that is not on screen has no layout to measure.
    this.sheet.classList.add("cv-drawing");
    this.sheet.classList.toggle("cv-flowing", this.flowingWidth > 0);
    this.frames?.stop();
    this.showText();
    const figure = layOut(this.sheet, source)?.figure;
    let plotted;
    if (figure) {
      const plot = find(this.sheet, ".cv-plot");
      figure.layout.dragmode = false;
      if (this.data.layers.length) this.frames = new FrameStepper(window.Plotly, plot, PLOT_CONFIG);
      plotted =
        this.frames?.load(figure, this.data.layers[this.layer]) ??
        window.Plotly.newPlot(plot, figure.data, figure.layout, PLOT_CONFIG);
    }
    this.fitToWindow();
    await plotted;
    this.sheet.classList.remove("cv-drawing");
  }

  fitToWindow() {
    const { offsetWidth: width, offsetHeight: height } = this.sheet;
    const scale = Math.min(innerWidth / width, innerHeight / height);
    const [left, top] = [(innerWidth - scale * width) / 2, (innerHeight - scale * height) / 2];
    if (width) this.sheet.style.transform = `translate(${left}px, ${top}px) scale(${scale})`;
  }

  showText() {
    const [line] = findAll(this.sheet, ".cv-text p");
    if (line && this.data.texts) showLayerText(line, this.data.texts, this.data.layers[this.layer]);
  }

  /** @param {number} layer */
  stepTo(layer) {
    this.pause();
    this.show(layer);
  }

  /**
   * @param {number} layer
   * @param {number} [ms]  How long the points take to get there.
   */
  async show(layer, ms) {
    this.layer = layer;
    this.fitToWindow();
    for (const [i, button] of this.layerButtons.entries()) button.ariaCurrent = String(i === layer);
    this.showText();
    this.onLayerChange();
    await this.drawn;
    const name = this.data.layers[layer];
    if (layer === this.layer && !this.frames?.isAt(name)) await this.frames?.show(name, ms);
  }

  async togglePlay() {
    if (this.playback || !this.data.layers.length) return this.pause();
    const playback = {};
    this.playback = playback;
    this.playButton.ariaPressed = "true";
    for (let layer = 0; layer < this.data.layers.length && this.playback === playback; layer++) {
      await Promise.all([this.show(layer, 0.75 * LAYER_MS), sleep(LAYER_MS)]);
    }
    if (this.playback === playback) this.pause();
  }

  pause() {
    this.playback = null;
    this.playButton.ariaPressed = "false";
  }
}
