// Stands in for a figure's WebGL points while they move. Plotly works out every point anew for each picture, which
// takes a fifth of a second for 20,000; plain squares on a canvas take a hundredth.

/** @import { PlotlyJson } from "../types.js" */
/** @import { Pose } from "./frame_stepper.js" */
import { element, find } from "../dom.js";
import { axisKey } from "./paper_space.js";

const SIDE = Math.sqrt(Math.PI) / 2; // of a square with the area of a circle of diameter one

export class PointSketch {
  canvas = element("canvas", { className: "cv-point-sketch" });

  /** @param {HTMLElement} plot */
  constructor(plot) {
    this.plot = plot;
    this.canvas.style.cssText = "position: absolute; inset: 0; width: 100%; height: 100%; pointer-events: none";
  }

  /** Hides Plotly's points, and draws them in this pose. @param {Pose} pose */
  draw(pose) {
    const { _fullData: traces, _fullLayout: layout } = /** @type {PlotlyJson} */ (this.plot);
    const points = find(this.plot, ".gl-container");
    points.style.visibility = "hidden";
    if (!this.canvas.isConnected) points.after(this.canvas);
    // Setting the size also clears it.
    Object.assign(this.canvas, { width: layout.width * devicePixelRatio, height: layout.height * devicePixelRatio });
    const context = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
    context.scale(devicePixelRatio, devicePixelRatio);
    for (const trace of traces) {
      if (trace.type !== "scattergl" || trace.visible !== true) continue;
      const [across, up] = [trace.xaxis, trace.yaxis].map((name) => layout[axisKey(name)]);
      drawTrace(context, trace, pose.traces[trace.index], across, up);
    }
  }

  /** Plotly's points show again. */
  clear() {
    const points = this.canvas.previousElementSibling;
    if (points instanceof HTMLElement) points.style.visibility = "";
    this.canvas.remove();
  }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {PlotlyJson} trace  As Plotly has completed it, and so are the axes.
 * @param {{ x: number[], y: number[] }} places
 * @param {PlotlyJson} across
 * @param {PlotlyJson} up
 */
function drawTrace(context, trace, { x, y }, across, up) {
  const { marker, selectedpoints, selected, unselected } = trace;
  const side = SIDE * marker.size;
  const chosen = selectedpoints && new Set(selectedpoints);
  const hasOneColour = typeof marker.color === "string";
  context.globalAlpha = marker.opacity;
  if (hasOneColour) context.fillStyle = marker.color;
  for (let i = 0; i < x.length; i++) {
    const [left, top] = [across.l2p(x[i]), up.l2p(y[i])];
    if (left < 0 || left > across._length || top < 0 || top > up._length) continue;
    if (chosen) context.globalAlpha = (chosen.has(i) ? selected : unselected)?.marker.opacity ?? marker.opacity;
    if (!hasOneColour) context.fillStyle = nearestColour(marker, marker.color[i]);
    context.fillRect(across._offset + left - side / 2, up._offset + top - side / 2, side, side);
  }
}

/** The stop of a colour scale that is nearest to a value. @param {PlotlyJson} marker @param {number} value */
function nearestColour({ colorscale, cmin, cmax }, value) {
  return colorscale[Math.round(((value - cmin) / (cmax - cmin || 1)) * (colorscale.length - 1))][1];
}
