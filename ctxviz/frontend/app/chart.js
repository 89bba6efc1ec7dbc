// The component behind ui/components/chart.py: a Plotly figure in the page's colours, fitted to its room.

/** @import { Component, Figure, PlotElement, PlotlyLibrary } from "../types.js" */
import { find, isTouchScreen } from "../dom.js";
import { fitted } from "../figures/fitting.js";
import { measureIn } from "../figures/text_width.js";
import { loadPlotly, pageColours } from "./plotly.js";

/**
 * @typedef {object} ChartData
 * @property {string} figure  Plotly's JSON.
 * @property {number} height
 * @property {string} description
 * @property {boolean} clickable
 */

const CONFIG = { displayModeBar: false, showTips: false };

class Chart {
  /** What is on screen: the figure's JSON, and the width and colours that it was drawn with. */
  drawn = { figure: "", style: "" };

  /**
   * @param {HTMLElement} root
   * @param {PlotlyLibrary} Plotly
   * @param {Component<ChartData>} component
   */
  constructor(root, Plotly, component) {
    this.root = root;
    this.Plotly = Plotly;
    this.component = component;
    this.plot = /** @type {PlotElement} */ (find(root, ".cv-chart-plot"));
    this.resizing = new ResizeObserver(() => requestAnimationFrame(() => this.draw()));
    this.resizing.observe(root);
  }

  async draw() {
    const { figure, clickable } = this.component.data;
    const [width, colours] = [this.root.clientWidth, pageColours(this.root)];
    const style = JSON.stringify([width, colours]);
    if (!width || (figure === this.drawn.figure && style === this.drawn.style)) return;
    const first = !this.drawn.figure;
    this.drawn = { figure, style };
    /** @type {Figure} */
    const { data, layout } = fitted(JSON.parse(figure), width, measureIn(getComputedStyle(this.root).fontFamily));
    layout.font = { ...layout.font, color: colours.text };
    // A finger must still scroll the page.
    if (clickable || isTouchScreen()) layout.dragmode = false;
    this.root.style.height = `${layout.height}px`;
    await this.Plotly.react(this.plot, data, layout, CONFIG);
    if (first) this.plot.on("plotly_click", ({ points: [point] }) => this.clicked(point));
  }

  /** @param {{ x: unknown, y: unknown, customdata?: unknown }} point */
  clicked({ x, y, customdata = null }) {
    if (this.component.data.clickable) this.component.setTriggerValue("point", { x, y, customdata });
  }

  close() {
    this.resizing.disconnect();
    this.Plotly.purge(this.plot);
  }
}

/** @param {Component<ChartData>} component */
export default function (component) {
  /** @type {HTMLElement & { chart?: Chart, updates?: Promise<void> }} */
  const root = find(component.parentElement, ".cv-chart");
  const { height, description, clickable } = component.data;
  const fault = find(root, ".cv-notice");
  root.style.height ||= `${height}px`;
  root.classList.toggle("cv-clickable", clickable);
  Object.assign(root, { ariaLabel: description, ariaBusy: "true" });
  // Updates run in order, since the first has to wait for Plotly.
  root.updates = (root.updates ?? Promise.resolve())
    .then(async () => {
      root.chart ??= new Chart(root, await loadPlotly(), component);
      root.chart.component = component;
      await root.chart.draw();
      fault.textContent = "";
    })
    .catch((error) => {
      fault.textContent = error.message;
    })
    .finally(() => {
      root.ariaBusy = "false";
    });
  return () =>
    root.updates?.then(() => {
      if (!root.isConnected) root.chart?.close();
    });
}
