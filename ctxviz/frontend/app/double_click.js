// Makes a double click on a button count as one click.
//
// The server cannot do this: by the second click the page may have changed, and another slide's Delete, or the next
// use's sense, lies under the pointer.

import { STREAMLIT } from "./streamlit_dom.js";

/** Where quick clicks are meant one by one. */
const REPEATABLE = `${STREAMLIT.numberInput}, .cv-deck, .cv-map`;

/** @param {MouseEvent} event */
function dropSecondClick(event) {
  if (event.detail < 2) return;
  const path = event.composedPath().filter((node) => node instanceof Element);
  if (!path.some((node) => node.matches("button, [role=button]")) || path.some((node) => node.matches(REPEATABLE)))
    return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

export function ignoreSecondClicks() {
  addEventListener("click", dropSecondClick, true);
}
