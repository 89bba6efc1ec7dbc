// Underlines the glossary's terms on every page, and explains one that is pointed at, tapped or reached with Tab.

import { element, findAll } from "../dom.js";
import { findTerms, GLOSSARY } from "./glossary.js";
import { STREAMLIT } from "./streamlit_dom.js";

/** @import { Term } from "./glossary.js" */

const PROSE = ".cv-summary, .cv-notes, .cv-table th";
/** Titles in figures, and of rows of numbers. The user's words stand here without quotes, so no everyday term counts. */
const TITLES = ".annotation-text, .xtitle, .ytitle, .cv-table td:not(.cv-number):has(+ .cv-number)";
/** These have a job of their own and get no underline. One is explained if its whole text is a term. */
const CONTROLS = `${STREAMLIT.buttonGroup} button, label ${STREAMLIT.labelText}, .legend .traces`;
/** Slides are shown as they are. */
const SLIDES = ".cv-deck, .st-key-stage-leave";
const VIEW = '[class*="st-key-view-"]';

const TECHNICAL = GLOSSARY.filter((term) => !term.everyday);
const MARK_DELAY_MS = 120;
const DELAY_MS = { term: 120, control: 700, leaving: 150 };
const MARGIN = 8;

const tip = element("div", { id: "cv-tip", role: "tooltip", hidden: true });
/** @type {WeakMap<Element, Term>} */
const termOfMark = new WeakMap();
/** @type {WeakSet<Node>} */
const searched = new WeakSet();
/** @type {Element | undefined} */
let explained;
let tipTimer = 0;
let markingIsDue = false;

/** @param {Element} block @returns {Text[]} */
function textNodes(block) {
  return [...block.childNodes].flatMap((node) => {
    if (node instanceof Text) return [node];
    return node instanceof Element && !node.matches(".cv-term") ? textNodes(node) : [];
  });
}

/** @param {Text} node @param {Term[]} terms @param {Set<Term | undefined>} known  Those already marked in this view. */
function markText(node, terms, known) {
  const { namespaceURI } = /** @type {Element} */ (node.parentElement);
  const tag = node.parentElement instanceof SVGElement ? "tspan" : "span";
  for (const { term, start, end } of findTerms(node.data, terms).reverse()) {
    if (known.has(term)) continue;
    known.add(term);
    searched.add(node.splitText(end));
    const [word, mark] = [node.splitText(start), document.createElementNS(namespaceURI, tag)];
    mark.classList.add("cv-term");
    word.replaceWith(mark);
    mark.append(word);
    termOfMark.set(mark, term);
  }
  searched.add(node);
}

/** A term is underlined in every title and once in a view's prose, and is a stop for Tab once on the page. */
function markTerms() {
  markingIsDue = false;
  if (explained && !explained.isConnected) hide();
  if (document.querySelector(SLIDES)) return;
  for (const block of findAll(document, `${PROSE}, ${TITLES}`)) {
    const fresh = textNodes(block).filter((node) => !searched.has(node));
    if (!fresh.length) continue;
    const isTitle = block.matches(TITLES);
    const marks = isTitle ? [] : findAll(block.closest(VIEW) ?? block, "span.cv-term");
    const known = new Set(marks.map((mark) => termOfMark.get(mark)));
    for (const node of fresh) markText(node, isTitle ? TECHNICAL : GLOSSARY, known);
  }
  const reachable = new Set();
  for (const mark of findAll(document, ".cv-term")) {
    mark.tabIndex = reachable.has(termOfMark.get(mark)) ? -1 : 0;
    reachable.add(termOfMark.get(mark));
  }
}

/** The underlined term or the control that an event is on, with its term. @param {EventTarget | null} target */
function termAt(target) {
  const anchor = target instanceof Element && target.closest(`.cv-term, ${CONTROLS}`);
  if (!anchor || document.querySelector(SLIDES)) return;
  const text = anchor.textContent.trim();
  const term = termOfMark.get(anchor) ?? findTerms(text).find(({ start, end }) => end - start === text.length)?.term;
  return term && { anchor, term };
}

/** @param {{ anchor: Element, term: Term }} found */
function show({ anchor, term }) {
  hide();
  explained = anchor;
  anchor.setAttribute("aria-describedby", tip.id);
  tip.replaceChildren(element("strong", {}, term.name), " ", term.meaning);
  tip.hidden = false;
  place();
}

/** Above its term, where it covers what has been read; below if there is no room. */
function place() {
  if (!explained) return;
  const { left, top, bottom } = explained.getClientRects()[0] ?? explained.getBoundingClientRect();
  const above = top - tip.offsetHeight - MARGIN / 2;
  tip.style.left = `${Math.max(MARGIN, Math.min(left, innerWidth - tip.offsetWidth - MARGIN))}px`;
  tip.style.top = `${above < MARGIN ? bottom + MARGIN / 2 : above}px`;
}

function hide() {
  clearTimeout(tipTimer);
  explained?.removeAttribute("aria-describedby");
  explained = undefined;
  tip.hidden = true;
}

/** @param {PointerEvent} event */
function pointed({ target, pointerType }) {
  if (pointerType === "touch") return;
  clearTimeout(tipTimer);
  const found = termAt(target);
  if (!found) tipTimer = setTimeout(hide, DELAY_MS.leaving);
  else if (found.anchor !== explained) {
    tipTimer = setTimeout(() => show(found), termOfMark.has(found.anchor) ? DELAY_MS.term : DELAY_MS.control);
  }
}

/** A tap or a click on a term explains it. On a control it does only what the control does. @param {Event} event */
function pressed({ target }) {
  const found = termAt(target);
  if (found && termOfMark.has(found.anchor)) show(found);
  else hide();
}

/** @param {FocusEvent} event */
function focused({ target }) {
  const found = termAt(target);
  if (found?.anchor.matches(":focus-visible")) show(found);
  else if (found?.anchor !== explained) hide();
}

export function explainTerms() {
  document.body.append(tip);
  addEventListener("pointerover", pointed);
  addEventListener("pointerdown", pressed, true);
  addEventListener("focusin", focused);
  addEventListener("scroll", place, true);
  addEventListener("keydown", ({ key }) => key === "Escape" && hide(), true);
  new MutationObserver(() => {
    if (!markingIsDue) setTimeout(markTerms, MARK_DELAY_MS);
    markingIsDue = true;
  }).observe(document.body, { subtree: true, childList: true });
  markTerms();
}
