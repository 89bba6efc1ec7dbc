// Steps a Plotly figure through its frames. It needs Plotly and nothing else.
//
//   const frames = new FrameStepper(Plotly, element, config);
//   await frames.load(figure);   // as Plotly's JSON; frames.names lists its frames, in order
//   await frames.show("9");      // glides there; show(name, 0) jumps
//
// Plotly's own animation moves neither WebGL points nor annotations, so each picture on the way is drawn here.
// The corners of lines are matched by their `ids` and annotations by their `name`.

/** @import { Figure, PlotlyJson, PlotlyLibrary } from "../types.js" */
import { decodeBase64 } from "../dom.js";
import { PointSketch } from "./point_sketch.js";

/**
 * @typedef {object} Pose  What moves in a figure: the coordinates of each trace, and the annotations.
 * @property {{ x: number[], y: number[], ids?: string[] }[]} traces
 * @property {PlotlyJson[]} annotations
 */

export const GLIDE_MS = 320;
// Where Plotly takes longer than this over one picture of WebGL points, they glide as a sketch.
const SLOW_DRAW_MS = 30;

export class FrameStepper {
  /** @type {Map<string, Pose>} */
  poses = new Map();
  /** @type {string[]} */
  names = [];
  /** The frame that is shown, or being moved to. @type {string | null} */
  name = null;
  /** @type {Pose | undefined} */
  shown;
  /** @type {PlotlyJson[]} */
  data = [];
  /** @type {PlotlyJson} */
  layout = {};
  /** Rises with each glide, so that an older one can tell that it must stop. */
  glideNumber = 0;
  drawMs = 0;

  /**
   * @param {PlotlyLibrary} Plotly
   * @param {HTMLElement} element
   * @param {PlotlyJson} config
   */
  constructor(Plotly, element, config) {
    this.Plotly = Plotly;
    this.element = element;
    this.config = config;
    this.sketch = new PointSketch(element);
  }

  /**
   * Shows the frame `name`, or else the one in `layout.meta.frame`. With `ms`, points glide from the previous figure.
   * @param {Figure} figure
   * @param {string | null} [name]
   */
  async load(figure, name = null, ms = 0) {
    const [before, earlier] = [this.shown, this.data];
    this.poses = new Map((figure.frames ?? []).map((frame) => [frame.name, poseOf(frame)]));
    this.names = [...this.poses.keys()];
    this.data = figure.data;
    this.layout = figure.layout;
    this.name = [name, figure.layout.meta?.frame].find((wanted) => this.poses.has(wanted)) ?? null;
    const target = this.poses.get(this.name ?? "") ?? poseOf(figure);
    await this.glide(before && ms ? carriedOver(before, earlier, target, figure.data) : target, target, ms, false);
  }

  /** @param {string} name */
  async show(name, ms = GLIDE_MS) {
    const pose = this.poses.get(name);
    if (!pose) return;
    this.name = name;
    await this.glide(this.shown ?? pose, pose, ms);
  }

  /** Whether the points have arrived at this frame: a glide may have been stopped on the way. @param {string} name */
  isAt(name) {
    return name === this.name && this.shown === this.poses.get(name);
  }

  /** Draws again, after a change to `data` or `layout`. */
  redraw() {
    return this.shown && this.draw(this.shown);
  }

  /** Ends any glide. */
  stop() {
    this.glideNumber += 1;
    this.sketch.clear();
  }

  /**
   * @param {Pose} from
   * @param {Pose} to
   * @param {number} ms
   * @param {boolean} isDrawn  Whether Plotly has this figure already, which a sketch needs.
   */
  async glide(from, to, ms, isDrawn = true) {
    const number = ++this.glideNumber;
    const still = from === to || matchMedia("(prefers-reduced-motion: reduce)").matches || document.hidden;
    const slow = this.data.some((trace) => trace.type === "scattergl") && this.drawMs > SLOW_DRAW_MS;
    if (ms && !still && (isDrawn || !slow)) {
      const began = performance.now() - 16;
      for (let t = 16 / ms; t < 1; t = (performance.now() - began) / ms) {
        this.shown = interpolate(from, to, 1 - (1 - t) ** 3);
        if (slow) this.sketch.draw(this.shown);
        else await this.draw(this.shown);
        await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
        if (number !== this.glideNumber) return;
      }
    }
    await this.draw(to);
    if (number === this.glideNumber) this.sketch.clear();
  }

  /** @param {Pose} pose */
  async draw(pose) {
    const began = performance.now();
    this.shown = pose;
    // Plotly writes what the user does, such as zooming or hiding a trace, into these very objects.
    for (const [i, trace] of pose.traces.entries()) Object.assign(this.data[i], trace);
    this.layout.annotations = pose.annotations.map((label) => ({ ...label }));
    await this.Plotly.react(this.element, this.data, this.layout, this.config);
    this.drawMs = performance.now() - began;
  }
}

/**
 * @param {{ data: PlotlyJson[], layout?: PlotlyJson }} frame
 * @returns {Pose}
 */
export function poseOf({ data, layout }) {
  const traces = data.map(({ x, y, ids, meta }) => ({
    x: decodeArray(x),
    y: decodeArray(y),
    ...(ids && meta !== "uses" ? { ids } : {}),
  }));
  return { traces, annotations: layout?.annotations ?? [] };
}

/**
 * Where the points of a new figure glide from: each use from its place in the earlier one, and a new use from its own.
 * @param {Pose} before
 * @param {PlotlyJson[]} earlier  The traces that `before` is a pose of.
 * @param {Pose} target
 * @param {PlotlyJson[]} traces
 * @returns {Pose}
 */
export function carriedOver(before, earlier, target, traces) {
  /** @type {Map<string, number[]>} */
  const places = new Map();
  for (const [i, { meta, ids = [], xaxis }] of earlier.entries()) {
    const { x, y } = before.traces[i];
    if (meta === "uses") for (const [j, id] of ids.entries()) places.set(`${xaxis} ${id}`, [x[j], y[j]]);
  }
  const carried = traces.map(({ meta, ids, xaxis }, i) => {
    if (meta !== "uses") return (earlier.length === traces.length ? before : target).traces[i];
    const { x, y } = target.traces[i];
    const old = (/** @type {number} */ j) => places.get(`${xaxis} ${ids[j]}`);
    return { x: x.map((own, j) => old(j)?.[0] ?? own), y: y.map((own, j) => old(j)?.[1] ?? own) };
  });
  return { traces: carried, annotations: before.annotations };
}

/** Plotly's JSON holds a NumPy array as base64. @param {any} values */
function decodeArray(values = []) {
  if (values.bdata === undefined) return values;
  const TypedArray = values.dtype === "f4" ? Float32Array : Float64Array;
  return new TypedArray(decodeBase64(values.bdata).buffer);
}

/**
 * The pose a share `t` of the way from one to another.
 * @param {Pose} from
 * @param {Pose} to
 * @param {number} t
 * @returns {Pose}
 */
export function interpolate(from, to, t) {
  /** @type {(a: unknown, b: number) => number} */
  const mix = (a, b) => (typeof a === "number" && typeof b === "number" ? a + (b - a) * t : b);
  const traces = to.traces.map((trace, i) => {
    const old = from.traces[i];
    if (!trace.ids && old.x.length !== trace.x.length) return trace;
    // A new stroke grows from where the old ones began.
    const source = trace.ids?.map((id) => Math.max(0, (old.ids ?? []).indexOf(id)));
    const moved = (/** @type {"x" | "y"} */ axis) =>
      trace[axis].map((value, j) => mix(old[axis][source ? source[j] : j], value));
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
