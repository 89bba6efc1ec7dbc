// Loads things ahead of their first use: Plotly while the server works out the first figure, and the server's model
// when the user begins to type, so that it is ready by the end of the sentence.

import { element } from "../dom.js";
import "./chart.js";
import { loadPlotly } from "./plotly.js";

let started = false;

/** Plotly's first drawing is several times slower than later ones, since the browser compiles it on the way. */
async function drawUnseen() {
  const Plotly = await loadPlotly();
  if (document.querySelector(".cv-chart, .cv-map, .cv-deck")) return;
  const plot = element("div", { inert: true });
  plot.style.cssText = "position: fixed; top: 0; visibility: hidden";
  document.body.append(plot);
  const axis = { automargin: true, title: { text: "x" } };
  const layout = { width: 300, height: 200, showlegend: true, xaxis: axis, yaxis: axis, annotations: [{ text: "x" }] };
  await Plotly.react(plot, [{ type: "scatter", x: [0, 1], y: [0, 1], mode: "lines+markers" }], layout, {});
  Plotly.purge(plot);
  plot.remove();
}

export default function () {
  if (started) return;
  started = true;
  drawUnseen().catch(() => {}); // a figure tries again, and says what is wrong
  const tell = () => fetch(new URL("../../warm-up", import.meta.url), { method: "POST" }).catch(() => {});
  document.addEventListener("beforeinput", tell, { capture: true, once: true });
}
