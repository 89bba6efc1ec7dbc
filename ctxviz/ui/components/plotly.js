// Plotly's script, fetched once for every component that draws with it.

function loadPlotly(address) {
  window.ctxvizPlotly ??= new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { src: address });
    script.onload = () => resolve(window.Plotly);
    script.onerror = () => {
      window.ctxvizPlotly = null;
      reject(new Error("The drawing library did not load. Reload the page."));
    };
    document.head.append(script);
  });
  return window.ctxvizPlotly;
}
