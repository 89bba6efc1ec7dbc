// The component behind ui/components/map.py: a map figure with a layer player, a lasso and the page's theme.
// Whatever the user does is shown at once, and is sent to Python in one numbered report.

/** @import { Component, Figure, PlotElement, PlotlyJson, PlotlyLibrary } from "../types.js" */
import { find, isTouchScreen } from "../dom.js";
import { FrameStepper, GLIDE_MS } from "../figures/frame_stepper.js";
import { showLayerText } from "../figures/layer_text.js";
import { MapCursor } from "./map_cursor.js";
import { MapPlayer } from "./map_player.js";
import { loadPlotly, pageColours } from "./plotly.js";
import { STREAMLIT } from "./streamlit_dom.js";

/** @import { MapData, MapReport } from "./map_types.js" */

const REPORT_DELAY_MS = 350;
const UNDER_THE_PLOT = 68; // pixels for the player and a line of text
const ROOM_FOR_LINES = 200;
const USUAL_WIDTH = 840; // WIDE in figures/map/grid.py, which can be pressed a little
const WIDTH_STEP = 25;

export class MapChart {
  /** @type {Component<MapData>["setStateValue"]} */
  setStateValue = () => {};
  /** The width that the figure's labels were placed for. A bare scatter has none. */
  designWidth = 0;
  height = 0;
  appliedStyle = "";
  appliedSelection = "";
  /** The user has changed something that Python has not been told. */
  unsent = false;
  mustRevealLines = false;
  reportTimer = 0;
  /** Settles when the pointer that is down on the plot is lifted. A new figure would end a lasso. @type {Promise<unknown>} */
  gesture = Promise.resolve();

  /**
   * @param {HTMLElement} root
   * @param {PlotlyLibrary} Plotly
   * @param {number} serial
   */
  constructor(root, Plotly, serial) {
    this.root = root;
    this.Plotly = Plotly;
    this.plot = /** @type {PlotElement} */ (find(root, ".cv-map-plot"));
    /** @type {MapReport} */
    this.report = {
      serial,
      drawing: null,
      layer: null,
      selected: [],
      width: null,
      lasso: null,
      click: null,
      legend: null,
    };
    this.frames = new FrameStepper(Plotly, this.plot, {
      displaylogo: false,
      modeBarButtons: [["lasso2d", "zoom2d", "pan2d", "resetScale2d"]],
      doubleClick: "reset",
      showTips: false,
      ...(isTouchScreen() && { displayModeBar: true }),
    });
    this.plot.addEventListener("pointerdown", () => this.awaitGesture(), { capture: true });
    this.player = new MapPlayer(find(root, ".cv-map-player"), this);
    this.cursor = new MapCursor(find(root, ".cv-map-frame"), this);
    this.resizing = new ResizeObserver(() => this.restyle());
    this.resizing.observe(root);
    this.resizing.observe(document.documentElement);
  }

  awaitGesture() {
    this.gesture = new Promise((ended) => {
      // Plotly hears of the end only afterwards, as a mouse event. A context menu keeps the release from the page.
      for (const name of ["pointerup", "pointercancel", "contextmenu"])
        addEventListener(name, () => setTimeout(ended, 50), { once: true });
    });
  }

  /** @param {MapData} data */
  async update(data) {
    if (data.drawing !== this.report.drawing) await this.gesture;
    // Until Python has heard the latest report, what it says of the layer and the selection is old.
    const current = data.serial === this.report.serial && !this.unsent;
    if (current && this.mustRevealLines) this.revealLines();
    if (current) this.report.selected = data.selected ?? this.report.selected;
    const layer = current ? data.layer : this.report.layer;
    this.report.layer = layer;
    this.plot.ariaLabel = `${data.description} Arrow keys move from point to point.`;
    this.cursor.pinned = data.pinned;
    if (data.drawing === this.report.drawing) {
      const restyled = [this.applyStyle(this.frames.layout), this.applySelection(this.frames.data)].includes(true);
      if (layer && layer !== this.frames.name && this.frames.names.includes(layer)) this.frames.show(layer);
      else if (restyled) await this.frames.redraw();
    } else if (data.figure) {
      const figure = JSON.parse(data.figure);
      // A figure that is about to be replaced by a narrower one is not worth drawing.
      if (figure.layout.meta?.width && this.noteWidth() && !this.frames.shown) return this.send();
      await this.load(figure, data.drawing, layer);
    } else {
      this.send(); // Python assumed that another figure was here
    }
    this.showLayer();
    this.cursor.draw();
    if (data.reportBack) this.send();
  }

  /**
   * @param {Figure} figure
   * @param {string} drawing
   * @param {string | null} layer
   */
  async load(figure, drawing, layer) {
    const first = !this.frames.shown;
    this.report.drawing = drawing;
    this.height = figure.layout.height;
    // Only a full map fills the window, and highlights by its legend.
    this.designWidth = figure.layout.meta?.width ?? 0;
    this.appliedStyle = this.appliedSelection = "";
    // A finger scrolls the page, until a tool is chosen.
    Object.assign(figure.layout, { dragmode: this.frames.layout.dragmode ?? (isTouchScreen() ? false : "lasso") });
    this.applyStyle(figure.layout);
    this.applySelection(figure.data);
    const loaded = this.frames.load(figure, layer, first ? 0 : GLIDE_MS);
    if (!first) return;
    await loaded;
    this.plot.on("plotly_selected", (event) => event?.lassoPoints && this.lasso(event.points));
    this.plot.on("plotly_deselect", () => this.select([]));
    this.plot.on("plotly_doubleclick", () => this.select([]));
    this.plot.on("plotly_afterplot", () => this.cursor.place());
    this.plot.on("plotly_click", ({ points: [point] }) => {
      if (point.data.meta === "uses" && !this.cursor.touching) this.click(point.id);
    });
    this.plot.on("plotly_legenddoubleclick", () => !this.designWidth);
    this.plot.on("plotly_legendclick", ({ data, curveNumber }) => {
      if (!this.designWidth) return true;
      this.report.legend = { group: data[curveNumber].legendgroup, token: Math.random() };
      this.send();
      return false;
    });
  }

  /** Gives a layout the page's colours and size, and says whether they changed. @param {PlotlyJson} layout */
  applyStyle(layout) {
    const { text, paper, primary } = pageColours(this.root);
    const width = this.root.clientWidth || layout.width;
    const height = this.designWidth ? this.fittingHeight(width) : this.height;
    const style = JSON.stringify([text, paper, width, height]);
    if (style === this.appliedStyle) return false;
    this.appliedStyle = style;
    Object.assign(layout, {
      width,
      height,
      font: { ...layout.font, color: text },
      hoverlabel: { bgcolor: paper, font: { color: text }, bordercolor: "#8a8f98" },
      modebar: { bgcolor: "rgba(0,0,0,0)", color: "#8a8f98", activecolor: primary, orientation: "v" },
    });
    return true;
  }

  /**
   * As tall as the window allows, within what the labels were placed for. The page may be magnified.
   * @param {number} width
   */
  fittingHeight(width) {
    const box = this.root.getBoundingClientRect();
    const magnified = box.width / this.root.offsetWidth || 1;
    const scrolled = this.root.closest(STREAMLIT.main)?.scrollTop ?? 0;
    const room = (window.innerHeight - box.top) / magnified - scrolled - UNDER_THE_PLOT;
    // A narrow map is crowded enough, and its page is scrolled anyway.
    const least = this.height * (this.height < 500 && !this.report.width ? 0.75 : 1);
    return Math.round(Math.max(least, Math.min(room, (1.15 * this.height * width) / this.designWidth)));
  }

  /** The lassoed lines are listed under the map, where they could be out of sight. */
  revealLines() {
    this.mustRevealLines = false;
    if (window.innerHeight - this.root.getBoundingClientRect().bottom > ROOM_FOR_LINES) return;
    setTimeout(() => this.root.scrollIntoView({ block: "start", behavior: "smooth" }), 150);
  }

  restyle() {
    if (this.frames.shown && this.applyStyle(this.frames.layout)) this.frames.redraw();
    if (!this.designWidth) return;
    if (this.noteWidth()) this.sendSoon();
    this.showLayer();
  }

  /** Python places the labels, so it must know when there is less room than usual. Says whether that has changed. */
  noteWidth() {
    const room = this.root.clientWidth;
    const width = room < USUAL_WIDTH ? WIDTH_STEP * Math.floor(room / WIDTH_STEP) : null;
    if (!room || width === this.report.width) return false;
    this.report.width = width;
    return true;
  }

  /**
   * The selection is a set of uses, not a region, so it holds in every panel and at every layer.
   * @param {PlotlyJson[]} traces
   */
  applySelection(traces) {
    const marked = JSON.stringify(this.report.selected);
    if (marked === this.appliedSelection) return false;
    this.appliedSelection = marked;
    const chosen = new Set(this.report.selected);
    const uses = traces.filter((trace) => trace.meta === "uses");
    const found = uses.map((trace) =>
      /** @type {string[]} */ (trace.ids).flatMap((id, i) => (chosen.has(id) ? [i] : [])),
    );
    const any = found.some((rows) => rows.length);
    for (const [i, trace] of uses.entries()) trace.selectedpoints = any ? found[i] : null;
    return true;
  }

  /** @param {PlotlyJson[]} points */
  lasso(points) {
    const ids = points.filter((point) => point.data.meta === "uses").map((point) => point.id);
    this.mustRevealLines = Boolean(this.designWidth && ids.length);
    // On a touch screen the tool is put down, or the page could not be scrolled to the lines.
    if (isTouchScreen()) this.frames.layout.dragmode = false;
    this.select(ids);
  }

  /** @param {string} id */
  click(id) {
    this.report.click = { id, token: Math.random() };
    this.send();
  }

  /** @param {string[]} ids */
  select(ids) {
    const changed = ids.length || this.report.selected.length;
    this.report.selected = [...new Set(ids)];
    // After Plotly has finished with the gesture, its outline goes.
    setTimeout(() => {
      this.appliedSelection = "";
      this.frames.layout.selections = [];
      this.applySelection(this.frames.data);
      this.frames.redraw();
    });
    if (!changed) return;
    this.report.lasso = Math.random();
    this.send();
  }

  /**
   * @param {number} index
   * @param {number} [ms]
   */
  step(index, ms) {
    this.unsent = true;
    clearTimeout(this.reportTimer);
    this.report.layer = this.frames.names[index];
    const shown = this.frames.show(this.report.layer, ms);
    this.showLayer();
    return shown;
  }

  /** The player and the sentence above the map follow the layer at once, long before Python hears of it. */
  showLayer() {
    this.player.draw(Boolean(this.designWidth));
    const sentence = this.root.closest("[class*=st-key-view-]")?.querySelector(".cv-summary");
    const texts = this.frames.layout.meta?.summaries;
    if (sentence instanceof HTMLElement && texts) showLayerText(sentence, texts, this.frames.name);
  }

  sendSoon() {
    clearTimeout(this.reportTimer);
    this.reportTimer = setTimeout(() => this.send(), REPORT_DELAY_MS);
  }

  send() {
    clearTimeout(this.reportTimer);
    this.unsent = this.player.playing;
    this.report.serial += 1;
    this.setStateValue("report", { ...this.report });
  }

  close() {
    this.player.pause();
    this.frames.stop();
    clearTimeout(this.reportTimer);
    this.resizing.disconnect();
    this.Plotly.purge(this.plot);
  }
}

/** @param {Component<MapData>} component */
export default function ({ data, parentElement, setStateValue }) {
  /** @type {HTMLElement & { chart?: MapChart, updates?: Promise<void> }} */
  const root = find(parentElement, ".cv-map");
  const fault = find(root, ".cv-map-fault");
  if (!root.chart) root.style.minHeight = `${data.height}px`;
  // Updates run in order, since the first has to wait for Plotly.
  root.updates = (root.updates ?? Promise.resolve())
    .then(async () => {
      root.chart ??= new MapChart(root, await loadPlotly(), data.serial);
      root.chart.setStateValue = setStateValue;
      await root.chart.update(data);
      root.style.minHeight = "";
      fault.textContent = "";
    })
    .catch((error) => {
      fault.textContent = error.message;
    });
  return () =>
    root.updates?.then(() => {
      if (!root.isConnected) root.chart?.close();
    });
}
