// Loads things ahead of their first use: Plotly while the server works out the first figure, and the server's model
// when the user begins to type, so that it is ready by the end of the sentence.

import { loadPlotly } from "./plotly.js";

let started = false;

export default function () {
  if (started) return;
  started = true;
  loadPlotly().catch(() => {}); // a figure tries again, and says what is wrong
  const tell = () => fetch(new URL("../../warm-up", import.meta.url), { method: "POST" }).catch(() => {});
  document.addEventListener("beforeinput", tell, { capture: true, once: true });
}
