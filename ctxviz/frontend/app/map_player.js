// The play button and the slider of layers under a map.

/** @import { MapChart } from "./map.js" */
import { element, find, sleep } from "../dom.js";

const LAYER_MS = 900;
const TICK_WIDTH = 20;

export class MapPlayer {
  /** Stands for the current playback, so that a paused one can tell that it has ended. @type {object | null} */
  playback = null;

  /**
   * @param {HTMLElement} root
   * @param {MapChart} chart
   */
  constructor(root, chart) {
    this.root = root;
    this.chart = chart;
    this.slider = /** @type {HTMLInputElement} */ (find(root, "input"));
    this.button = find(root, "button");
    this.slider.oninput = () => {
      this.pause();
      chart.step(this.slider.valueAsNumber);
    };
    this.slider.onchange = () => chart.sendSoon();
    this.button.onclick = () => (this.playing ? this.stop() : this.play());
  }

  get playing() {
    return Boolean(this.playback);
  }

  async play() {
    const playback = {};
    this.playback = playback;
    Object.assign(this.button, { ariaLabel: "Pause" }).dataset.playing = "true";
    const { names, name } = this.chart.frames;
    const last = names.length - 1;
    let index = names.indexOf(name ?? "");
    do {
      index = index >= last ? 0 : index + 1;
      await Promise.all([this.chart.step(index, 0.8 * LAYER_MS), sleep(LAYER_MS)]);
      if (this.playback !== playback) return;
    } while (index < last);
    this.stop();
  }

  stop() {
    this.pause();
    this.chart.send();
  }

  pause() {
    this.playback = null;
    Object.assign(this.button, { ariaLabel: "Play the layers" }).dataset.playing = "false";
  }

  /** @param {boolean} wanted  Whether this kind of map has layers. */
  draw(wanted) {
    const { names, name } = this.chart.frames;
    const index = names.indexOf(name ?? "");
    // Its room is kept while the other layers are being computed.
    Object.assign(this.root, { hidden: !wanted, inert: names.length < 2 });
    Object.assign(this.slider, { max: names.length - 1, value: index, ariaValueText: `Layer ${name}` });
    const every = Math.ceil((names.length * TICK_WIDTH) / (this.slider.clientWidth || 500));
    const ticks = names.map((text, i) => {
      const numbered = i === index || (i % every === 0 && Math.abs(i - index) >= every);
      return element(i === index ? "b" : "span", {}, numbered && text);
    });
    find(this.root, ".cv-map-ticks").replaceChildren(...ticks);
  }
}
