// A sheet as SVG or PNG. It runs in a visitor's browser and in the one that commands start.
//
//   const drawing = new Drawing(Plotly, styles, sheet);   // sheet as sheet.py gives it
//   await drawing.svg();
//   await drawing.png(1920, { from: "8", to: "9", t: 0.5 });   // half way between two layers

class Drawing {
  constructor(Plotly, styles, { html, figure, inches }) {
    // In a shadow tree, the styles of the page around it do not reach it.
    const host = document.body.appendChild(document.createElement("div"));
    host.style.cssText = "all:initial;position:fixed;left:0;top:0;visibility:hidden";
    host.attachShadow({ mode: "open" }).innerHTML = `<style>${styles}</style>${html}`;
    try {
      const sheet = host.shadowRoot.querySelector(".cv-sheet");
      Object.assign(this, { Plotly, inches }, layOut(sheet, figure));
      [this.width, this.height] = [sheet.offsetWidth, sheet.offsetHeight];
      this.traced = traceSheet(sheet);
      this.places = Drawing.placesIn(sheet);
    } finally {
      host.remove();
    }
  }

  // Where each part came to lie and how large its type is, so that PowerPoint can follow.
  static placesIn(sheet) {
    const place = (element) => {
      const { x, y, width, height } = element.getBoundingClientRect();
      return { x, y, width, height, font: parseFloat(getComputedStyle(element).fontSize) };
    };
    const places = { cells: [...sheet.querySelectorAll("th, td")].map(place) };
    for (const name of ["title", "text", "sentences", "plot", "table", "caption"]) {
      const element = sheet.querySelector(`.cv-${name}`);
      if (element) places[name] = place(element);
    }
    return places;
  }

  async svg(moment = null, size = null) {
    const { width, height, inches } = this;
    const printed = { width: `${inches.toFixed(3)}in`, height: `${((inches * height) / width).toFixed(3)}in` };
    const root = svgNode("svg", { ...(size ?? printed), viewBox: `0 0 ${width} ${height}` });
    root.append(svgNode("rect", { width, height, fill: "#fff" }), ...this.traced);
    if (this.figure) root.append(await this.plot(moment));
    return new XMLSerializer().serializeToString(root);
  }

  // As a data address.
  async png(width, moment = null) {
    const size = { width, height: Math.round((width * this.height) / this.width) };
    const address = URL.createObjectURL(new Blob([await this.svg(moment, size)], { type: "image/svg+xml" }));
    const canvas = Object.assign(document.createElement("canvas"), size);
    canvas.getContext("2d").drawImage(await loadImage(address), 0, 0);
    URL.revokeObjectURL(address);
    return canvas.toDataURL("image/png");
  }

  async plot(moment) {
    let { data, layout } = this.figure;
    if (moment) {
      const pose = (name) => FrameStepper.pose(this.figure.frames.find((frame) => frame.name === name));
      const [from, to] = [pose(moment.from), pose(moment.to)];
      const { traces, annotations } = moment.t < 1 ? FrameStepper.between(from, to, moment.t) : to;
      data = data.map((trace, i) => ({ ...trace, ...traces[i] }));
      layout = { ...layout, annotations };
    }
    // WebGL would come out as a bitmap.
    data = data.map((trace) => (trace.type === "scattergl" ? { ...trace, type: "scatter" } : trace));
    const options = { format: "svg", width: layout.width, height: layout.height, imageDataOnly: true };
    const text = await this.Plotly.toImage(structuredClone({ data, layout }), options);
    const plot = new DOMParser().parseFromString(text.replace(NOT_IN_XML, "\ufffd"), "image/svg+xml");
    if (plot.querySelector("parsererror")) throw new Error("The figure could not be written as SVG.");
    for (const image of plot.querySelectorAll(".hm image")) image.replaceWith(await traceBitmap(image));
    const { x, y } = this.places.plot;
    const transform = `translate(${x.toFixed(2)} ${y.toFixed(2)}) scale(${this.scale.toFixed(4)})`;
    return svgNode("g", { transform }, ...plot.documentElement.childNodes);
  }
}
