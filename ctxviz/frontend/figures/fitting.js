// Fits a Plotly figure to a width, for the app, the deck and every export: it stacks panels, wraps titles, puts the
// legend beneath and thins the tick labels, each only where that is needed. Nothing here touches the page.

/** @import { Figure, PlotlyJson } from "../types.js" */
import {
  axesOf,
  domainOf,
  LINE,
  lineCount,
  moveVertically,
  plottingHeight,
  plottingWidth,
  titlesOf,
} from "./paper_space.js";
import { stackPanels } from "./stacking.js";

/** @typedef {(text: string) => number} Measure  The width in pixels of plain text in the figure's font. */

const NARROW = 600;
const BOLD = 1.07;
const LEGEND_ROW = 29;
const LEGEND_SYMBOL = 46;
const MARGINS = 70;
const COLOUR_BAR = 70;
const NARROWEST_NUMBERED_CELL = 29;

/**
 * A copy of the figure, with its width and the height that it needs there.
 * @param {Figure} figure
 * @param {number} width
 * @param {Measure} measure
 * @param {number} [tallest]  The most pixels that stacked panels may take.
 * @returns {Figure}
 */
export function fitted(figure, width, measure, tallest) {
  const layout = { height: 420, ...structuredClone(figure.layout), width };
  const copy = { ...figure, layout, data: figure.data.map((trace) => ({ ...trace })) };
  const stacked = stackPanels(copy, tallest);
  wrapTitles(layout, measure);
  if (stacked || width < NARROW) putLegendBeneath(copy, measure);
  thinTicks(copy, measure);
  return copy;
}

/** @type {(markup: string, measure: Measure) => number} */
const widthOf = (markup, measure) =>
  Math.max(...markup.split("<br>").map((line) => measure(line.replace(/<[^>]*>/g, "").replace(/&#?\w+;/g, "n"))));

/**
 * Plotly's markup with line breaks at spaces.
 * @param {string} markup
 * @param {number} room
 * @param {Measure} measure
 */
export function wrapped(markup, room, measure) {
  const lines = [];
  for (const given of markup.split("<br>")) {
    const [first, ...words] = given.split(/ (?![^<]*>)/);
    lines.push(first);
    for (const word of words) {
      if (widthOf(`${lines.at(-1)} ${word}`, measure) > room) lines.push(word);
      else lines.push(`${lines.pop()} ${word}`);
    }
  }
  return lines.join("<br>");
}

/**
 * A title may reach as far as the next one. The figure grows by the lines that are added.
 * @param {PlotlyJson} layout
 * @param {Measure} measure
 */
function wrapTitles(layout, measure) {
  const titles = titlesOf(layout);
  /** The pixels that each row of titles needs besides, by its height. @type {Map<number, number>} */
  const added = new Map();
  for (const title of titles) {
    const next = titles.filter(({ x, y }) => y === title.y && x > title.x).map(({ x }) => x - 0.01);
    const share = title.xanchor === "center" ? 1 : Math.min(1, ...next) - title.x;
    const before = lineCount(title);
    title.text = wrapped(title.text, (share * plottingWidth(layout)) / BOLD, measure);
    if (lineCount(title) === before) continue;
    title.align = title.xanchor;
    added.set(title.y, Math.max(added.get(title.y) ?? 0, LINE * (lineCount(title) - before)));
  }
  if (!added.size) return;
  const height = plottingHeight(layout);
  const inside = [...added].filter(([y]) => y < 1);
  const addedBelow = (/** @type {number} */ at) => inside.reduce((sum, [y, more]) => sum + (y < at ? more : 0), 0);
  moveVertically(layout, (y) => (y * height + addedBelow(y)) / (height + addedBelow(1)));
  layout.margin = { ...layout.margin, t: (layout.margin?.t ?? 36) + (added.get(1) ?? 0) };
  layout.height += addedBelow(1) + (added.get(1) ?? 0);
}

/** The traces that have an entry in the legend. @param {Figure} figure */
function inLegend({ data, layout }) {
  const listed = data.filter(
    (trace) => trace.name && (trace.showlegend ?? !["heatmap", "contour"].includes(trace.type)),
  );
  return layout.showlegend === false || listed.length < (layout.showlegend ? 1 : 2) ? [] : listed;
}

/** The width of a figure whose legend just fits in one row. @type {(figure: Figure, measure: Measure) => number} */
export const widthForLegend = (figure, measure) =>
  inLegend(figure).reduce((sum, { name }) => sum + widthOf(name, measure) + LEGEND_SYMBOL, MARGINS);

/**
 * @param {Figure} figure
 * @param {Measure} measure
 */
function putLegendBeneath(figure, measure) {
  const [{ layout }, listed] = [figure, inLegend(figure)];
  if (!listed.length) return;
  const room = plottingWidth(layout);
  for (const trace of listed) trace.name = wrapped(trace.name, layout.width - LEGEND_SYMBOL - 8, measure);
  const widths = listed.map(({ name }) => widthOf(name, measure) + LEGEND_SYMBOL);
  // Once a legend needs a second row, Plotly gives every entry the width of the widest.
  const inOneRow = widths.reduce((sum, width) => sum + width) <= room;
  const rows = inOneRow ? 1 : Math.ceil(listed.length / Math.max(1, Math.floor(room / Math.max(...widths))));
  const extraLines = listed.reduce((sum, { name }) => sum + name.split("<br>").length - 1, 0);
  const wasAbove = (layout.legend?.y ?? 1) > 0;
  if (wasAbove && !titlesOf(layout).length) layout.margin = { ...layout.margin, t: 16 };
  layout.legend = {
    ...layout.legend,
    ...{ orientation: "h", xref: "container", x: 0, xanchor: "left", yref: "container", y: 0, yanchor: "bottom" },
    maxheight: 1,
    tracegroupgap: 0,
  };
  layout.height += Math.round(0.75 * LEGEND_ROW * (rows - 1) + LINE * extraLines + (wasAbove ? 10 : 0));
}

/**
 * Fewer numbers along an x axis, steeper words, and no numbers in cells that are too small for them.
 * @param {Figure} figure
 * @param {Measure} measure
 */
function thinTicks({ data, layout }, measure) {
  const colourBar = layout.coloraxis || data.some((trace) => trace.colorbar);
  for (const [name, axis] of axesOf(layout, "x")) {
    const [left, right] = domainOf(axis);
    const room = (right - left) * (plottingWidth(layout) - (colourBar ? COLOUR_BAR : 0));
    const own = data.filter((trace) => (trace.xaxis ?? "x") === name);
    if (axis.ticktext && axis.tickangle < 0) {
      const pitch = (room / axis.ticktext.length) * Math.sin((-axis.tickangle * Math.PI) / 180);
      if (pitch < 13) Object.assign(axis, { tickangle: -90, tickfont: { size: 11 } });
    } else if (Number.isInteger(axis.dtick)) {
      const ends =
        axis.range ?? own.flatMap((trace) => (Array.isArray(trace.x) ? trace.x : [])).filter(Number.isFinite);
      const [low, high] = [Math.min(...ends), Math.max(...ends)];
      const needed = ((measure(String(Math.floor(high))) + 5) * (high - low)) / room;
      if (needed > axis.dtick)
        Object.assign(axis, { dtick: axis.dtick * Math.ceil(needed / axis.dtick), tickangle: 0 });
    }
    for (const trace of own) {
      if (trace.type === "heatmap" && room / trace.x?.length < NARROWEST_NUMBERED_CELL) trace.texttemplate = "";
    }
  }
}
