// Puts a figure's side-by-side panels one above the other, where they would be too narrow.
//
// A figure whose panels need no room for tick labels can ask for several a row with `layout.meta.narrow_columns`.

/** @import { Figure, PlotlyJson } from "../types.js" */
/** @import { Domain } from "./paper_space.js" */
import {
  axesOf,
  axisKey,
  coordinatesOf,
  domainOf,
  itemsOf,
  LINE,
  lineCount,
  plottingHeight,
  titlesOf,
} from "./paper_space.js";

/**
 * @typedef {object} Cell  What moves as one: a panel, or a column of panels that belong together.
 * @property {string[]} axes  The names of its x axes.
 * @property {Domain} x
 * @property {Domain} y
 * @property {Domain} [newX]
 * @property {Domain} [newY]
 */

const NARROWEST_PANEL = 215;
const CURVES_HEIGHT = 190;
const GAP = 84; // pixels between two rows, for an axis and a title
const BARE_GAP = 36;
const GUTTER = 0.02;

const extent = (/** @type {Domain} */ [low, high]) => high - low;
const axisNames = (/** @type {PlotlyJson} */ trace) => [trace.xaxis ?? "x", trace.yaxis ?? "y"];
/** @type {(value: number, domain: Domain) => number} */
const distance = (value, [low, high]) => Math.max(0, low - value, value - high);
/** @type {(value: number, from: Domain, to: Domain) => number} */
const rescaled = (value, from, to) => to[0] + Math.min(1, Math.max(0, (value - from[0]) / extent(from))) * extent(to);

/**
 * Changes the figure, and says whether it did.
 * @param {Figure} figure  Its layout has its width and height.
 * @param {number} [tallest]  The most pixels that the panels may take together.
 */
export function stackPanels(figure, tallest = Infinity) {
  const { layout, data } = figure;
  const cells = cellsOf(figure);
  const columns = [...new Map(cells.map(({ x }) => [x[0], x])).values()].sort((a, b) => a[0] - b[0]);
  const across = layout.meta?.narrow_columns ?? 1;
  const overlapping = columns.some((x, i) => i && columns[i - 1][1] > x[0]);
  const roomy = columns.every((x) => extent(x) * layout.width >= NARROWEST_PANEL / Math.sqrt(across));
  if (columns.length <= across || overlapping || roomy) return false;

  const before = plottingHeight(layout);
  const rows = Math.ceil(cells.length / across);
  const gap = (across > 1 ? BARE_GAP : GAP) + LINE * (Math.max(1, ...titlesOf(layout).map(lineCount)) - 1);
  const nested = cells.some(({ axes }) => axes.length > 1);
  const low = !nested && data.every((trace) => ["scatter", "bar"].includes(trace.type) && trace.orientation !== "h");
  const usual = before * Math.max(...cells.map(({ y }) => extent(y)));
  const each = Math.min(usual, low ? CURVES_HEIGHT : Infinity, tallest / rows - gap);
  const total = rows * (each + gap) - gap;
  for (const [i, cell] of cells.entries()) {
    const [left, top] = [((i % across) * (1 + GUTTER)) / across, 1 - (Math.floor(i / across) * (each + gap)) / total];
    cell.newX = [left, Math.min(1, left + (1 + GUTTER) / across - GUTTER)];
    cell.newY = [Math.max(0, top - each / total), top];
  }
  const renamed = moveAxes(figure, cells, across === 1);
  for (const item of itemsOf(layout)) moveItem(item, cells, renamed);
  if (layout.coloraxis) layout.coloraxis.colorbar = besidePanel(layout.coloraxis.colorbar, cells[0]);
  layout.height += Math.round(total - before);
  return true;
}

/**
 * In reading order. A grid's panels are all as tall; where they are not, those of a column stay together.
 * @param {Figure} figure
 * @returns {Cell[]}
 */
function cellsOf({ data, layout }) {
  const [xAxes, yAxes] = [axesOf(layout, "x"), axesOf(layout, "y")];
  const panels = [...xAxes].map(([name, axis]) => {
    const own = data.map(axisNames).filter(([x]) => x === name);
    const ends = own.length ? own.flatMap(([, y]) => domainOf(yAxes.get(y))) : domainOf(yAxes.get(axis.anchor));
    return /** @type {Cell} */ ({ axes: [name], x: domainOf(axis), y: [Math.min(...ends), Math.max(...ends)] });
  });
  if (panels.every(({ y }) => Math.abs(extent(y) - extent(panels[0].y)) < 1e-3)) return panels;
  return [...new Set(panels.map(({ x }) => x[0]))].map((left) => {
    const column = panels.filter(({ x }) => x[0] === left);
    return { axes: column.flatMap(({ axes }) => axes), x: column[0].x, y: [0, 1] };
  });
}

/**
 * Panels that shared a y axis get one each. Gives the new y axis for each "x y" of old.
 * @param {Figure} figure
 * @param {Cell[]} cells
 * @param {boolean} labelAll  Show the tick labels that a panel had left to its neighbour.
 */
function moveAxes({ data, layout }, cells, labelAll) {
  const old = axesOf(layout, "y");
  const labelled = [...old.values()].some((axis) => axis.showticklabels !== false);
  /** @type {Map<string, string>} */
  const renamed = new Map();
  for (const cell of cells) for (const x of cell.axes) layout[axisKey(x)].domain = cell.newX;
  for (const trace of data) {
    const [x, y] = axisNames(trace);
    const cell = cells.find(({ axes }) => axes.includes(x));
    if (!cell?.newY) continue;
    const { newY } = cell;
    if (!renamed.has(`${x} ${y}`)) {
      const name = [...renamed.values()].includes(y) ? `y${old.size + renamed.size + 1}` : y;
      renamed.set(`${x} ${y}`, name);
      const domain = domainOf(old.get(y)).map((end) => rescaled(end, cell.y, newY));
      layout[axisKey(name)] = {
        ...old.get(y),
        anchor: x,
        domain,
        ...(labelAll && labelled && { showticklabels: true }),
      };
      layout[axisKey(x)].anchor = name;
    }
    trace.yaxis = renamed.get(`${x} ${y}`);
    if (trace.colorbar) trace.colorbar = besidePanel(trace.colorbar, cell);
  }
  return renamed;
}

/** @type {(colourBar: PlotlyJson, cell: Cell) => PlotlyJson} */
const besidePanel = (colourBar, { newY = [0, 1] }) => ({
  ...colourBar,
  x: 1,
  y: newY[1],
  yanchor: "top",
  ypad: 0,
  len: extent(newY),
});

/**
 * An annotation or a shape follows the panel that it belongs to.
 * @param {PlotlyJson} item
 * @param {Cell[]} cells
 * @param {Map<string, string>} renamed
 */
function moveItem(item, cells, renamed) {
  const [xAxis, yAxis] = ["x", "y"].map((letter) => (item[`${letter}ref`] ?? letter).split(" ")[0]);
  const [xs, ys] = ["x", "y"].map((letter) => coordinatesOf(item, letter));
  const away = (/** @type {Cell} */ cell) =>
    (xAxis === "paper" ? distance(item[xs[0]], cell.x) : cell.axes.includes(xAxis) ? 0 : 9) +
    (yAxis === "paper" ? distance(item[ys[0]], cell.y) : 0);
  const { x, y, newX = x, newY = y } = cells.reduce((best, cell) => (away(cell) < away(best) ? cell : best));
  if (xAxis === "paper") for (const name of xs) item[name] = rescaled(item[name], x, newX);
  if (yAxis === "paper") for (const name of ys) item[name] = rescaled(item[name], y, newY);
  else item.yref = (item.yref ?? "y").replace(yAxis, renamed.get(`${xAxis} ${yAxis}`) ?? yAxis);
}
