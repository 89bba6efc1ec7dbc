// The map on a page: a FrameStepper (frames.js, put before this) with a player, a lasso and the page's theme.
// Whatever the user does is shown at once, and Python hears of it in one numbered report.

const LAYER_MS = 900;
const QUIET_MS = 350;
const UNDER_THE_PLOT = 68; // pixels for the player and a line of text
const ROOM_FOR_LINES = 200;

class MapChart {
  constructor(root, Plotly, serial) {
    this.root = root;
    this.Plotly = Plotly;
    this.plot = root.querySelector(".cv-map-plot");
    this.slider = root.querySelector("input");
    this.button = root.querySelector("button");
    this.report = { serial, drawing: null, layer: null, selected: [], lasso: null, click: null, legend: null };
    this.frames = new FrameStepper(Plotly, this.plot, {
      displaylogo: false,
      modeBarButtons: [["lasso2d", "zoom2d", "pan2d", "resetScale2d"]],
      doubleClick: "reset",
      showTips: false,
    });
    this.slider.oninput = () => {
      this.pause();
      this.step(this.slider.valueAsNumber);
    };
    this.slider.onchange = () => this.sendSoon();
    this.button.onclick = () => (this.playing ? (this.pause(), this.send()) : this.play());
    this.resizing = new ResizeObserver(() => this.restyle());
    this.resizing.observe(root);
    this.resizing.observe(document.documentElement);
  }

  async update(data) {
    // Until Python has heard the latest report, what it says of the layer and the selection is old.
    const current = data.serial === this.report.serial && !this.unsent;
    if (current && this.revealing) this.revealLines();
    if (current) this.report.selected = data.selected ?? this.report.selected;
    const layer = current ? data.layer : this.report.layer;
    this.report.layer = layer;
    this.plot.setAttribute("aria-label", data.description);
    if (data.drawing === this.report.drawing) {
      const restyled = this.applyStyle(this.frames.layout) | this.applySelection(this.frames.data);
      if (layer !== this.frames.name && this.frames.names.includes(layer)) this.frames.show(layer);
      else if (restyled) await this.frames.redraw();
    } else if (data.figure) {
      await this.load(JSON.parse(data.figure), data.drawing, layer);
    } else {
      this.send(); // Python took another figure to be here
    }
    this.drawPlayer();
    if (data.reportBack) this.send();
  }

  async load(figure, drawing, layer) {
    const first = !this.frames.data;
    this.report.drawing = drawing;
    this.height = figure.layout.height;
    // A bare scatter has none. A full map fills the window, and its legend highlights.
    this.designWidth = figure.layout.meta?.width;
    this.styled = this.marked = null;
    Object.assign(figure.layout, { dragmode: this.frames.layout?.dragmode ?? "lasso" });
    this.applyStyle(figure.layout);
    this.applySelection(figure.data);
    const loaded = this.frames.load(figure, layer, first ? 0 : FrameStepper.GLIDE_MS);
    if (!first) return;
    await loaded;
    this.plot.on("plotly_selected", (event) => event?.lassoPoints && this.lasso(event.points));
    this.plot.on("plotly_deselect", () => this.lasso([]));
    this.plot.on("plotly_doubleclick", () => this.lasso([]));
    this.plot.on("plotly_click", ({ points: [point] }) => {
      if (point.data.meta !== "uses") return;
      this.report.click = { id: point.id, token: Math.random() };
      this.send();
    });
    this.plot.on("plotly_legenddoubleclick", () => !this.designWidth);
    this.plot.on("plotly_legendclick", ({ data, curveNumber }) => {
      if (!this.designWidth) return true;
      this.report.legend = { group: data[curveNumber].legendgroup, token: Math.random() };
      this.send();
      return false;
    });
  }

  // The page's colours and size. Says whether anything changed.
  applyStyle(layout) {
    const token = (name) => getComputedStyle(this.root).getPropertyValue(`--st-${name}-color`).trim();
    const [text, paper, primary] = ["text", "background", "primary"].map(token);
    const width = this.root.clientWidth || layout.width;
    const height = this.designWidth ? this.fittingHeight(width) : this.height;
    const style = JSON.stringify([text, paper, width, height]);
    if (style === this.styled) return false;
    this.styled = style;
    Object.assign(layout, {
      width,
      height,
      font: { ...layout.font, color: text },
      hoverlabel: { bgcolor: paper, font: { color: text }, bordercolor: "#8a8f98" },
      modebar: { bgcolor: "rgba(0,0,0,0)", color: "#8a8f98", activecolor: primary, orientation: "v" },
    });
    return true;
  }

  // As tall as the window allows, within what the labels were placed for. The page may be magnified.
  fittingHeight(width) {
    const box = this.root.getBoundingClientRect();
    const magnified = box.width / this.root.offsetWidth || 1;
    const scrolled = this.root.closest('[data-testid="stMain"]')?.scrollTop ?? 0;
    const room = (window.innerHeight - box.top) / magnified - scrolled - UNDER_THE_PLOT;
    const least = this.height * (this.height < 500 ? 0.75 : 1);
    return Math.round(Math.max(least, Math.min(room, (1.15 * this.height * width) / this.designWidth)));
  }

  // The lassoed lines are listed under the map, where they could be out of sight.
  revealLines() {
    this.revealing = false;
    if (window.innerHeight - this.root.getBoundingClientRect().bottom > ROOM_FOR_LINES) return;
    setTimeout(() => this.root.scrollIntoView({ block: "start", behavior: "smooth" }), 150);
  }

  restyle() {
    if (this.frames.shown && this.applyStyle(this.frames.layout)) this.frames.redraw();
  }

  // The selection is a set of uses, not a region, so it holds in every panel and at every layer.
  applySelection(traces) {
    const marked = JSON.stringify(this.report.selected);
    if (marked === this.marked) return false;
    this.marked = marked;
    const chosen = new Set(this.report.selected);
    const uses = traces.filter((trace) => trace.meta === "uses");
    const found = uses.map((trace) => trace.ids.flatMap((id, i) => (chosen.has(id) ? [i] : [])));
    const any = found.some((rows) => rows.length);
    uses.forEach((trace, i) => (trace.selectedpoints = any ? found[i] : null));
    return true;
  }

  lasso(points) {
    const ids = points.filter((point) => point.data.meta === "uses").map((point) => point.id);
    const changed = ids.length || this.report.selected.length;
    this.report.selected = [...new Set(ids)];
    // After Plotly has finished with the gesture, its outline goes.
    setTimeout(() => {
      this.marked = null;
      this.frames.layout.selections = [];
      this.applySelection(this.frames.data);
      this.frames.redraw();
    });
    if (!changed) return;
    this.revealing = this.designWidth && ids.length;
    this.report.lasso = Math.random();
    this.send();
  }

  step(index, ms) {
    this.unsent = true;
    clearTimeout(this.quiet);
    this.report.layer = this.frames.names[index];
    const shown = this.frames.show(this.report.layer, ms);
    this.drawPlayer();
    return shown;
  }

  async play() {
    const playing = (this.playing = {});
    const last = this.frames.names.length - 1;
    let index = this.frames.names.indexOf(this.frames.name);
    do {
      index = index >= last ? 0 : index + 1;
      await Promise.all([this.step(index, 0.8 * LAYER_MS), new Promise((done) => setTimeout(done, LAYER_MS))]);
      if (this.playing !== playing) return;
    } while (index < last);
    this.pause();
    this.send();
  }

  pause() {
    this.playing = null;
    this.button.dataset.playing = false;
    this.button.setAttribute("aria-label", "Play the layers");
  }

  drawPlayer() {
    const { names, name } = this.frames;
    const index = names.indexOf(name);
    // Its room is kept while the other layers are being computed.
    Object.assign(this.root.querySelector(".cv-map-player"), { hidden: !this.designWidth, inert: names.length < 2 });
    Object.assign(this.slider, { max: names.length - 1, value: index });
    this.slider.setAttribute("aria-valuetext", `Layer ${name}`);
    if (this.playing) {
      this.button.dataset.playing = true;
      this.button.setAttribute("aria-label", "Pause");
    }
    const every = Math.ceil(names.length / 26);
    const ticks = names.map((text, i) => {
      const tick = document.createElement(i === index ? "b" : "span");
      tick.textContent = i % every === 0 || i === index ? text : "";
      return tick;
    });
    this.root.querySelector(".cv-map-ticks").replaceChildren(...ticks);
  }

  sendSoon() {
    this.quiet = setTimeout(() => this.send(), QUIET_MS);
  }

  send() {
    clearTimeout(this.quiet);
    this.unsent = Boolean(this.playing);
    this.report.serial += 1;
    this.tell("report", { ...this.report });
  }

  close() {
    this.pause();
    this.frames.stop();
    clearTimeout(this.quiet);
    this.resizing.disconnect();
    this.Plotly.purge(this.plot);
  }
}

export default function ({ data, parentElement, setStateValue }) {
  const root = parentElement.querySelector(".cv-map");
  if (!root.chart) root.style.minHeight = `${data.height}px`;
  // Updates wait in line, since the first has to wait for Plotly.
  root.updates = (root.updates ?? Promise.resolve())
    .then(async () => {
      root.chart ??= new MapChart(root, await loadPlotly(data.plotly), data.serial);
      root.chart.tell = setStateValue;
      await root.chart.update(data);
      root.style.minHeight = "";
      root.querySelector(".cv-map-fault").textContent = "";
    })
    .catch((error) => (root.querySelector(".cv-map-fault").textContent = error.message));
  return () =>
    root.updates.then(() => {
      if (!root.isConnected) root.chart?.close();
    });
}
