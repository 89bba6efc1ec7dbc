// The component behind `preview` in ui/talk/in_browser.py: it draws a slide's small picture.

/** @import { Component } from "../types.js" */
/** @import { Drawable } from "./export.js" */
import { find, sleep } from "../dom.js";
import { drawingOf } from "./export.js";

/** @typedef {Drawable & { preview: string, description: string }} PreviewRequest  `preview` is a hash of the sheet. */

const PREVIEW_WIDTH = 800;
const POINTS_PER_PIXEL = 0.75;
const SMALLEST_LEGIBLE_POINTS = 14;

/** @type {Map<string, ReturnType<typeof drawPreview>>} */
const previews = new Map();
/** @type {{ root: Element, run: () => Promise<void> }[]} */
const waiting = [];
let queue = Promise.resolve();

/**
 * Runs drawing jobs one at a time, so that the page stays responsive. The one nearest the top of the window goes first.
 * @template T
 * @param {Element} root
 * @param {() => Promise<T>} job
 * @returns {Promise<T>}
 */
function enqueue(root, job) {
  const distance = (/** @type {Element} */ node) =>
    node.isConnected ? Math.abs(node.getBoundingClientRect().top) : 1e9;
  return new Promise((resolve, reject) => {
    waiting.push({ root, run: () => job().then(resolve, reject) });
    queue = queue.then(async () => {
      await sleep(0);
      waiting.sort((a, b) => distance(a.root) - distance(b.root));
      await waiting.shift()?.run();
    });
  });
}

/** @param {Drawable} request */
async function drawPreview(request) {
  const drawing = await drawingOf(request);
  const points = Math.floor(POINTS_PER_PIXEL * (drawing.places.table?.font ?? Infinity));
  const warning =
    points < SMALLEST_LEGIBLE_POINTS
      ? `The table is set in ${points} points, too small for a room. Shorten the text, or reopen it with fewer rows.`
      : "";
  return { src: await drawing.png(PREVIEW_WIDTH), warning };
}

/**
 * @param {HTMLElement} root
 * @param {PreviewRequest} request
 */
async function showPreview(root, request) {
  root.dataset.preview = request.preview;
  const drawn = previews.get(request.preview) ?? enqueue(root, () => drawPreview(request));
  previews.set(request.preview, drawn);
  drawn.catch(() => previews.delete(request.preview));
  const { src, warning } = await drawn;
  if (root.dataset.preview !== request.preview) return;
  Object.assign(find(root, "img"), { src, alt: `Preview: ${request.description}`, hidden: false });
  find(root, "p").textContent = warning;
}

/** @param {Component<PreviewRequest>} component */
export default function ({ data, parentElement }) {
  const root = find(parentElement, ".cv-preview");
  showPreview(root, data).catch((error) => {
    find(root, "p").textContent = error.message;
  });
}
