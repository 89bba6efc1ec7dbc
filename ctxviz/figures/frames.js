// Steps a Plotly figure through its frames. It needs Plotly and nothing else.
//
//   const frames = new FrameStepper(Plotly, element, config);
//   await frames.load(figure);   // as Plotly's JSON; frames.names lists its frames, in order
//   await frames.show("9");      // glides there; show(name, 0) jumps
//
// Plotly's own animation moves neither WebGL points nor annotations, so each picture on the way is drawn here.
// The corners of lines are matched by their `ids` and annotations by their `name`.

class FrameStepper {
  static GLIDE_MS = 320;
  // Where one picture takes longer than this to draw, a glide would only be a delay.
  static SLOW_MS = 90;

  constructor(Plotly, element, config = {}) {
    this.Plotly = Plotly;
    this.element = element;
    this.config = config;
    this.names = [];
    this.name = null;
    this.turn = 0;
    this.drawMs = 0;
  }

  // Shows the frame `name`, or else the one in `layout.meta.frame`. With `ms`, points glide from the previous figure.
  async load(figure, name = null, ms = 0) {
    const before = this.shown;
    const poses = (figure.frames ?? []).map((frame) => [frame.name, FrameStepper.pose(frame)]);
    this.poses = new Map(poses);
    this.names = [...this.poses.keys()];
    this.data = figure.data;
    this.layout = figure.layout;
    this.name = [name, figure.layout.meta?.frame].find((wanted) => this.poses.has(wanted)) ?? null;
    const target = this.poses.get(this.name) ?? FrameStepper.pose(figure);
    await this.glide(before?.traces.length === target.traces.length ? before : target, target, ms);
  }

  async show(name, ms = FrameStepper.GLIDE_MS) {
    if (!this.poses.has(name)) return;
    this.name = name;
    await this.glide(this.shown, this.poses.get(name), ms);
  }

  // Draws again, after a change to `data` or `layout`.
  redraw() {
    return this.draw(this.shown);
  }

  // Ends any glide.
  stop() {
    this.turn += 1;
  }

  async glide(from, to, ms) {
    const turn = ++this.turn;
    const still = from === to || matchMedia("(prefers-reduced-motion: reduce)").matches || document.hidden;
    const crowded = this.data.some((trace) => trace.type === "scattergl");
    if (ms && !still && !(crowded && this.drawMs > FrameStepper.SLOW_MS)) {
      const began = performance.now() - 16;
      for (let t = 16 / ms; t < 1; t = (performance.now() - began) / ms) {
        await this.draw(FrameStepper.between(from, to, 1 - (1 - t) ** 3));
        await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
        if (turn !== this.turn) return;
      }
    }
    await this.draw(to);
  }

  async draw(pose) {
    const began = performance.now();
    this.shown = pose;
    // Plotly writes what the user does, such as zooming or hiding a trace, into these very objects.
    pose.traces.forEach((trace, i) => Object.assign(this.data[i], trace));
    this.layout.annotations = pose.annotations.map((label) => ({ ...label }));
    await this.Plotly.react(this.element, this.data, this.layout, this.config);
    this.drawMs = performance.now() - began;
  }

  // What moves in a figure or a frame.
  static pose({ data, layout }) {
    const traces = data.map(({ x, y, ids, meta }) => ({
      x: FrameStepper.numbers(x),
      y: FrameStepper.numbers(y),
      ...(ids && meta !== "uses" ? { ids } : {}),
    }));
    return { traces, annotations: layout?.annotations ?? [] };
  }

  static numbers(values = []) {
    if (values.bdata === undefined) return values;
    const text = atob(values.bdata);
    const bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    return new { f4: Float32Array, f8: Float64Array }[values.dtype](bytes.buffer);
  }

  static between(from, to, t) {
    const mix = (a, b) => (typeof a === "number" && typeof b === "number" ? a + (b - a) * t : b);
    const traces = to.traces.map((trace, i) => {
      const old = from.traces[i];
      if (!trace.ids && old.x.length !== trace.x.length) return trace;
      // A new stroke grows from where the old ones began.
      const source = trace.ids?.map((id) => Math.max(0, (old.ids ?? []).indexOf(id)));
      const moved = (axis) => trace[axis].map((value, j) => mix(old[axis][source ? source[j] : j], value));
      return { ...trace, x: moved("x"), y: moved("y") };
    });
    const annotations = to.annotations.map((label) => {
      const old = from.annotations.find((other) => other.name === label.name);
      if (!old) return { ...label, opacity: t ** 4 };
      const moving = ["x", "y", "ax", "ay", "xshift", "yshift"].filter((key) => key in label);
      const moved = Object.fromEntries(moving.map((key) => [key, mix(old[key], label[key])]));
      return { ...label, ...moved, opacity: mix(old.opacity ?? 1, 1) };
    });
    return { traces, annotations };
  }
}
