// Fits a sheet's words, table and figure into it. It measures layout sizes, which no transform changes.

/** @import { Figure, PlotlyJson } from "../types.js" */
import { find, findAll } from "../dom.js";
import { fitted, widthForLegend } from "../figures/fitting.js";
import { fitTable } from "../figures/table_rows.js";
import { measureIn } from "../figures/text_width.js";

const LARGEST_FIGURE_SCALE = 1.55;
const LEAST_SCALE_FOR_A_LEGEND = 1.34; // 14-pixel type stays at 14 points
const SLIDE_LEGEND_TYPE = 21;
const COMFORTABLE_TABLE_TYPE = 24;
const NARROWEST_FIGURE = 760;
const WIDEST_FIGURE = 1300;
const TALLEST_ON_PAPER = 1150;

/**
 * @param {HTMLElement} element
 * @param {() => boolean} fits
 */
function shrinkUntil(element, fits) {
  let size = parseFloat(getComputedStyle(element).fontSize);
  while (!fits() && size > 4) {
    size -= size > 16 ? 1 : 0.5;
    element.style.fontSize = `${size}px`;
  }
}

/** @type {(figure: Figure, narrow: Figure) => Figure} */
const narrowForm = ({ data }, narrow) => ({
  ...narrow,
  data: data.map((trace, i) => ({ ...trace, ...narrow.data[i] })),
});

/**
 * Gives the figure to draw in `.cv-plot` and the scale that it is shown at, if the sheet has one.
 * A sheet with the class `cv-flowing` is as wide as a phone, and as long as it needs to be.
 * @param {HTMLElement} sheet
 * @param {Figure | null | undefined} figure
 */
export function layOut(sheet, figure) {
  const flowing = sheet.matches(".cv-flowing");
  const isSlide = sheet.matches(".cv-slide") && !flowing;
  for (const part of findAll(sheet, ".cv-title, .cv-text, .cv-sentences, .cv-caption, .cv-stage, .cv-table")) {
    part.removeAttribute("style");
    part.classList.remove("cv-tight", "cv-by-row");
  }
  for (const part of findAll(sheet, ".cv-title, .cv-text, .cv-sentences, .cv-caption")) {
    // Tall letters reach a little beyond their line.
    shrinkUntil(part, () => part.scrollHeight <= part.clientHeight + 6);
  }
  const [stage] = findAll(sheet, ".cv-stage");
  const [table] = findAll(sheet, ".cv-table");
  if (table && flowing) fitTable(table);
  else if (table) {
    const fits = () => table.offsetWidth <= stage.clientWidth && table.offsetHeight <= stage.clientHeight;
    shrinkUntil(table, fits);
    if (isSlide && parseFloat(getComputedStyle(table).fontSize) < COMFORTABLE_TABLE_TYPE) {
      table.classList.add("cv-tight");
      table.style.fontSize = `${COMFORTABLE_TABLE_TYPE}px`;
      shrinkUntil(table, fits);
    }
  }
  if (!figure) return null;

  const { color, fontFamily: family } = getComputedStyle(sheet);
  if (flowing && figure.narrow) figure = narrowForm(figure, figure.narrow);
  if (!isSlide && !figure.layout.meta?.width) {
    figure = fitted(figure, stage.clientWidth, measureIn(family), flowing ? Infinity : TALLEST_ON_PAPER);
  }
  const ownHeight = figure.layout.height ?? 420;
  if (!isSlide) stage.style.height = `${ownHeight}px`;
  // A figure that names its width has placed its labels for that size. Any other can be pressed a little.
  const ownWidth = figure.layout.meta?.width;
  const least = { width: ownWidth ?? NARROWEST_FIGURE, height: ownWidth ? ownHeight : 0.8 * ownHeight };
  const room = { width: stage.clientWidth, height: stage.clientHeight };
  let scale = Math.min(flowing ? LARGEST_FIGURE_SCALE : 1, room.width / (ownWidth ?? room.width));
  if (isSlide) {
    scale = Math.min(LARGEST_FIGURE_SCALE, room.width / least.width, room.height / least.height);
    // A second row of legend would take a quarter of the panels' height.
    const inOneRow = room.width / widthForLegend(figure, measureIn(family));
    if (!ownWidth && inOneRow >= LEAST_SCALE_FOR_A_LEGEND) scale = Math.min(scale, inOneRow);
  } else {
    room.height = Math.ceil(ownHeight * scale);
    stage.style.height = `${room.height}px`;
  }

  const width = Math.floor(Math.min(room.width / scale, WIDEST_FIGURE));
  const height = Math.floor(room.height / scale);
  Object.assign(find(sheet, ".cv-plot").style, {
    left: `${(room.width - width * scale) / 2}px`,
    top: "0",
    width: `${width}px`,
    height: `${height}px`,
    transform: `scale(${scale})`,
  });
  /** @type {PlotlyJson} */
  const layout = {
    ...figure.layout,
    legend: { tracegroupgap: 0, ...figure.layout.legend },
    width,
    height,
    font: { ...figure.layout.font, color, family },
    hoverlabel: { bgcolor: "#fff", bordercolor: "#8a8f98", font: { color, family } },
  };
  // Such a figure grows little on a slide, but a legend at its side can have the width that is left over.
  if (isSlide && layout.legend?.orientation === "v" && width > 1.1 * ownWidth) {
    layout.legend = { ...layout.legend, font: { size: Math.max(14, SLIDE_LEGEND_TYPE / scale) } };
  }
  return { figure: structuredClone({ data: figure.data, frames: figure.frames, layout }), scale };
}
