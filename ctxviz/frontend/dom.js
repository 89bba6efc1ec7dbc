// Helpers for building and finding elements. Users' text goes only into text nodes and properties, never into HTML.

/** @typedef {Node | string | false | null | undefined} Child  Anything falsy is left out. */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...present(children));
  return node;
}

/** @type {(className: string, ...children: Child[]) => HTMLSpanElement} */
export const span = (className, ...children) => element("span", { className }, ...children);

/** @param {Child[]} children */
const present = (children) => /** @type {(Node | string)[]} */ (children.filter(Boolean));

/**
 * The first match of a selector that must have one.
 * @param {ParentNode} parent
 * @param {string} selector
 */
export function find(parent, selector) {
  const found = parent.querySelector(selector);
  if (!found) throw new Error(`The page has no ${selector}.`);
  return /** @type {HTMLElement} */ (found);
}

/** @type {(parent: ParentNode, selector: string) => HTMLElement[]} */
export const findAll = (parent, selector) => /** @type {HTMLElement[]} */ ([...parent.querySelectorAll(selector)]);

/** The element that an event began on, inside a shadow tree too. @param {Event} event */
export const targetOf = (event) => /** @type {HTMLElement} */ (event.composedPath()[0]);

/** @type {WeakMap<Element, string>} */
const renderedStates = new WeakMap();

/**
 * Rebuilds a node's children only when `state` has changed, or a button could vanish between press and release.
 * @param {Element} node
 * @param {unknown} state  Compared as JSON.
 * @param {() => Child[]} children
 */
export function renderIfChanged(node, state, children) {
  const text = JSON.stringify(state);
  if (renderedStates.get(node) !== text) node.replaceChildren(...present(children()));
  renderedStates.set(node, text);
}

/** @param {string} base64 */
export function decodeBase64(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

/** @type {(ms: number) => Promise<void>} */
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export const isTouchScreen = () => matchMedia("(pointer: coarse)").matches;
