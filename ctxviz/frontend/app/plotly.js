// Loads Plotly's script once, for every component that draws with it. ui/assets.py serves it from the Python package.

/** @import { PlotlyLibrary } from "../types.js" */
import { element } from "../dom.js";

/** @type {Promise<PlotlyLibrary> | null} */
let loading = null;

export function loadPlotly() {
  loading ??= new Promise((resolve, reject) => {
    const script = element("script", { src: new URL("../plotly.min.js", import.meta.url).href });
    script.onload = () => resolve(window.Plotly);
    script.onerror = () => {
      loading = null;
      reject(new Error("The drawing library did not load. Reload the page."));
    };
    document.head.append(script);
  });
  return loading;
}

/** The theme's colours where a component stands. @param {Element} root */
export function pageColours(root) {
  const colour = (/** @type {string} */ name) => getComputedStyle(root).getPropertyValue(`--st-${name}-color`).trim();
  return { text: colour("text"), paper: colour("background"), primary: colour("primary") };
}
