// Measures text without putting it on the page.

/** @import { Measure } from "./fitting.js" */

/** @type {CanvasRenderingContext2D | null | undefined} */
let context;

/** For the figures' 14-pixel type. @type {(family: string) => Measure} */
export const measureIn = (family) => (text) => {
  context ??= document.createElement("canvas").getContext("2d");
  if (!context) return 7 * text.length;
  context.font = `14px ${family}`;
  return context.measureText(text).width;
};
