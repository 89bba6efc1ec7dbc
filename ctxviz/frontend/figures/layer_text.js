// The sentence that describes the layer on screen.

/** What each paragraph's room was last measured for. @type {WeakMap<Element, string>} */
const measured = new WeakMap();

/**
 * The paragraph keeps the room of the longest sentence, so that the figure below stays in place.
 * @param {HTMLElement} paragraph
 * @param {Record<string, string>} texts  By layer.
 * @param {string | null} layer
 */
export function showLayerText(paragraph, texts, layer) {
  const text = texts[layer ?? ""];
  if (typeof text !== "string") return;
  const state = JSON.stringify([paragraph.clientWidth, getComputedStyle(paragraph).fontSize, texts]);
  if (paragraph.clientWidth && measured.get(paragraph) !== state) {
    measured.set(paragraph, state);
    const own = [...paragraph.childNodes];
    paragraph.style.minHeight = "";
    const heights = Object.values(texts).map((each) => {
      paragraph.textContent = each;
      return paragraph.offsetHeight;
    });
    // In ems, since a slide may still shrink its type.
    paragraph.style.minHeight = `${Math.max(...heights) / parseFloat(getComputedStyle(paragraph).fontSize)}em`;
    paragraph.replaceChildren(...own);
  }
  if (paragraph.textContent !== text) paragraph.textContent = text;
}
