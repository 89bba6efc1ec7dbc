// Reading and moving the parts of a Plotly figure in its paper coordinates, which run from 0 to 1 over the plotting area.

/** @import { PlotlyJson } from "../types.js" */

/** @typedef {[low: number, high: number]} Domain */

export const LINE = 18; // pixels
const ROOM_FOR_AN_X_AXIS = 54;
const ROOM_FOR_A_Y_AXIS = 60;

/** The key in a layout of the axis that traces call "x2". @param {string} name */
export const axisKey = (name) => `${name[0]}axis${name.slice(1)}`;

/** @type {(axis?: PlotlyJson) => Domain} */
export const domainOf = (axis) => axis?.domain ?? [0, 1];

/**
 * The x or the y axes, in order, by the names that traces use.
 * @param {PlotlyJson} layout
 * @param {"x" | "y"} letter
 * @returns {Map<string, PlotlyJson>}
 */
export function axesOf(layout, letter) {
  const numbers = Object.keys(layout).flatMap((key) => key.match(`^${letter}axis(\\d*)$`)?.[1] ?? []);
  return new Map(numbers.sort((a, b) => +a - +b).map((number) => [letter + number, layout[axisKey(letter + number)]]));
}

/** The names of an annotation's or a shape's coordinates. @type {(item: PlotlyJson, letter: string) => string[]} */
export const coordinatesOf = (item, letter) => [letter, `${letter}0`, `${letter}1`].filter((name) => name in item);

/** @type {(layout: PlotlyJson) => PlotlyJson[]} */
export const itemsOf = (layout) => [...(layout.annotations ?? []), ...(layout.shapes ?? [])];

/** The annotations that stand above a panel. @param {PlotlyJson} layout */
export function titlesOf(layout) {
  /** @type {PlotlyJson[]} */
  const labels = layout.annotations ?? [];
  return labels.filter(({ xref, yref, yanchor }) => xref === "paper" && yref === "paper" && yanchor === "bottom");
}

/**
 * Moves every panel, and whatever is placed on the paper, up or down.
 * @param {PlotlyJson} layout
 * @param {(y: number) => number} moved
 */
export function moveVertically(layout, moved) {
  for (const axis of axesOf(layout, "y").values()) axis.domain = domainOf(axis).map(moved);
  for (const item of itemsOf(layout).filter(({ yref }) => yref === "paper")) {
    for (const name of coordinatesOf(item, "y")) item[name] = moved(item[name]);
  }
}

/** @param {PlotlyJson} label */
export const lineCount = (label) => label.text.split("<br>").length;

/** An estimate in pixels: Plotly settles the margins only when it draws. @param {PlotlyJson} layout */
export const plottingHeight = ({ height, margin }) =>
  height - (margin?.t ?? 36) - Math.max(margin?.b ?? 0, ROOM_FOR_AN_X_AXIS);

/** Likewise. @param {PlotlyJson} layout */
export const plottingWidth = ({ width, margin }) => width - Math.max(margin?.l ?? 0, ROOM_FOR_A_Y_AXIS) - 10;
