// The component behind ui/talk/in_browser.py: it saves a file in the visitor's browser.

/** @import { Component, Sheet } from "../types.js" */
import { decodeBase64, element, find } from "../dom.js";
import { Drawing } from "../export/drawing.js";
import { loadPlotly } from "./plotly.js";

/**
 * @typedef {{ sheet: string, styles: string }} Drawable  A `Sheet` as JSON, and its CSS.
 * @typedef {{ token: string, name: string } & (Drawable | { content: string })} SaveRequest  `content` is base64.
 */

/** Streamlit may call the component again at any time, and a file must be saved only once. @type {Set<string>} */
const savedTokens = new Set();

/** @param {Drawable} request */
export async function drawingOf(request) {
  /** @type {Sheet} */
  const sheet = JSON.parse(request.sheet);
  return new Drawing(sheet.figure ? await loadPlotly() : null, request.styles, sheet);
}

/** @param {SaveRequest} request */
async function contentOf(request) {
  if ("content" in request) return decodeBase64(request.content);
  const drawing = await drawingOf(request);
  return request.name.endsWith(".svg") ? drawing.svg() : decodeBase64((await drawing.png()).split(",")[1]);
}

/** @param {SaveRequest} request */
async function save(request) {
  if (savedTokens.has(request.token)) return;
  savedTokens.add(request.token);
  const href = URL.createObjectURL(new Blob([await contentOf(request)], { type: "application/octet-stream" }));
  element("a", { href, download: request.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @param {Component<SaveRequest>} component */
export default function ({ data, parentElement }) {
  save(data).catch((error) => {
    find(parentElement, ".cv-export").textContent = error.message;
  });
}
