import assert from "node:assert/strict";
import { test } from "node:test";
import { fitted, wrapped } from "../../ctxviz/frontend/figures/fitting.js";

const measure = (text) => 7 * text.length;
const SUFFIXES = ["", "2", "3"];

/** Three panels side by side that share the first one's tick labels, each with a title and a vertical mark. */
function panels(title = "Panel") {
  const layout = { height: 360, annotations: [], shapes: [] };
  const data = SUFFIXES.map((suffix, i) => {
    const [x, y, left] = [`x${suffix}`, `y${suffix}`, 0.35 * i];
    layout[`xaxis${suffix}`] = { domain: [left, left + 0.3], anchor: y };
    layout[`yaxis${suffix}`] = { anchor: x, showticklabels: i === 0 };
    layout.annotations.push({ text: title, xref: "paper", yref: "paper", yanchor: "bottom", x: left, y: 1 });
    layout.shapes.push({ xref: x, yref: "paper", x0: 1, x1: 1, y0: 0, y1: 1 });
    return { type: "scatter", name: `curve ${i}`, x: [1, 2], y: [0.2, 0.4], xaxis: x, yaxis: y };
  });
  return { data, layout };
}

const close = (one, other) => assert.ok(Math.abs(one - other) < 1e-9, `${one} is not ${other}`);

test("on a phone, panels go one above the other with their titles, marks and tick labels", () => {
  const { layout } = fitted(panels(), 350, measure);
  const bands = SUFFIXES.map((suffix) => layout[`yaxis${suffix}`].domain);
  assert.ok(bands[0][0] > bands[1][1] && bands[1][0] > bands[2][1]);
  for (const [i, suffix] of SUFFIXES.entries()) {
    assert.deepEqual(layout[`xaxis${suffix}`].domain, [0, 1]);
    assert.ok(layout[`yaxis${suffix}`].showticklabels);
    close(layout.annotations[i].x, 0);
    close(layout.annotations[i].y, bands[i][1]);
    close(layout.shapes[i].y0, bands[i][0]);
    close(layout.shapes[i].y1, bands[i][1]);
  }
  assert.deepEqual([layout.legend.yref, layout.legend.y], ["container", 0]);
});

test("a figure with room is left as it is, and the one given is never changed", () => {
  const given = panels();
  assert.deepEqual(fitted(given, 1000, measure), { data: given.data, layout: { ...given.layout, width: 1000 } });
  fitted(given, 350, measure);
  assert.deepEqual(given, panels());
});

test("heatmaps that shared their words each get them, and a colour bar beside them", () => {
  const heat = { type: "heatmap", z: [[1]], colorbar: {} };
  const axes = { xaxis: { domain: [0, 0.4] }, xaxis2: { domain: [0.5, 1] }, yaxis: { ticktext: ["word"] } };
  const { data, layout } = fitted({ data: [heat, { ...heat, xaxis: "x2" }], layout: axes }, 350, measure);
  const [upper, lower] = data.map((trace) => layout[`yaxis${trace.yaxis.slice(1)}`]);
  assert.deepEqual([upper.ticktext, lower.ticktext], [["word"], ["word"]]);
  assert.deepEqual([data[0].colorbar.y, data[1].colorbar.y], [upper.domain[1], lower.domain[1]]);
  assert.ok(upper.domain[0] > lower.domain[1]);
});

test("a title wraps before it reaches the next, and the figure grows by its lines", () => {
  const { layout } = fitted(panels("A title that is too long for a third of the figure"), 900, measure);
  for (const { text } of layout.annotations) assert.equal(text.split("<br>").length, 2);
  assert.ok(layout.height > 360);
});

test("wrapping counts no markup and never breaks within a tag", () => {
  const markup = 'one <span style="color: red">two</span> three';
  assert.equal(wrapped(markup, measure("one two"), measure), markup.replace(" three", "<br>three"));
});
