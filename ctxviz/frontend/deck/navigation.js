// Where each key takes a deck. Pure functions, shared by the HTML file and the app's stage.

/**
 * @typedef {{ layers: string[], start: number }} Steps  A slide's layers, and the index of the one that it opens on.
 * @typedef {{ slide: number, layer: number }} Position  Both are indexes.
 * @typedef {{ slide: string | null, layer: string | null }} Address  A slide's number and a layer's name.
 * @typedef {"next" | "previous" | "nextSlide" | "previousSlide" | "first" | "last"} Move
 * @typedef {Move | "play" | "notes" | "fullScreen" | "blank"} Command
 */

const FORWARD = ["ArrowRight", "ArrowDown", "PageDown", " ", "Enter"];
const BACK = ["ArrowLeft", "ArrowUp", "PageUp", "Backspace"];
/** A clicker's "start" button sends F5, and its "blank" button a full stop. @type {Record<string, Command>} */
const OTHER_KEYS = {
  home: "first",
  end: "last",
  p: "play",
  n: "notes",
  f: "fullScreen",
  f5: "fullScreen",
  b: "blank",
  ".": "blank",
};

/**
 * @param {Pick<KeyboardEvent, "key" | "shiftKey" | "ctrlKey" | "metaKey" | "altKey">} event
 * @returns {Command | undefined}
 */
export function commandFor({ key, shiftKey, ctrlKey, metaKey, altKey }) {
  if (ctrlKey || metaKey || altKey) return undefined;
  if (FORWARD.includes(key)) return shiftKey ? "nextSlide" : "next";
  if (BACK.includes(key)) return shiftKey ? "previousSlide" : "previous";
  return OTHER_KEYS[key.toLowerCase()];
}

/**
 * The position after a move. "next" and "previous" go through a slide's layers first, like the builds of any slide.
 * @param {Steps[]} slides
 * @param {Position} from
 * @param {Move} move
 * @returns {Position}
 */
export function moved(slides, from, move) {
  const by = move.startsWith("next") ? 1 : -1;
  const stepping = move === "next" || move === "previous";
  if (stepping) {
    const { layers, start } = slides[from.slide];
    // A lone figure has no slide before it, so it steps back through all its layers.
    const lowest = slides.length > 1 && from.layer >= start ? start : 0;
    const layer = from.layer + by;
    if (layer >= lowest && layer < layers.length) return { slide: from.slide, layer };
  }
  const slide = move === "first" ? 0 : move === "last" ? slides.length - 1 : from.slide + by;
  if (slide === from.slide || !slides[slide]) return from;
  const { layers, start } = slides[slide];
  return { slide, layer: move === "previous" && layers.length ? layers.length - 1 : start };
}

/**
 * Where a deck is, as an address holds it. The layer is named only if it is not the one that the slide opens on.
 * @param {Steps[]} slides
 * @param {Position} position
 * @returns {Address}
 */
export function addressOf(slides, { slide, layer }) {
  const { layers, start } = slides[slide];
  return { slide: String(slide + 1), layer: layer === start ? null : layers[layer] };
}

/**
 * The position that an address names, or the nearest that exists.
 * @param {Steps[]} slides
 * @param {Partial<Address>} address
 * @returns {Position}
 */
export function positionAt(slides, address) {
  const slide = Math.min(Math.max(Number.parseInt(address.slide ?? "", 10) || 1, 1), slides.length) - 1;
  const layer = slides[slide].layers.indexOf(address.layer ?? "");
  return { slide, layer: layer < 0 ? slides[slide].start : layer };
}
