// The component behind ui/copy_as.py: it shows a text and puts it on the clipboard.

/** @import { Component } from "../types.js" */
import { element, find, renderIfChanged } from "../dom.js";

/** @typedef {{ token: string, text: string, isCode: boolean, hint: string }} CopyRequest */

/**
 * Says whether it worked. A page that is not served over HTTPS or from this machine has only the older way.
 * @param {HTMLTextAreaElement} box
 */
async function copy(box) {
  try {
    await navigator.clipboard.writeText(box.value);
    return true;
  } catch {
    box.focus();
    box.select();
    box.scrollTop = 0;
    return document.execCommand("copy");
  }
}

/** @param {Component<CopyRequest>} component */
export default function ({ data, parentElement }) {
  const root = find(parentElement, ".cv-copy");
  renderIfChanged(root, data.token, () => {
    const className = data.isCode ? "cv-code" : "";
    const box = element("textarea", { value: data.text, readOnly: true, ariaLabel: "Text to copy", className });
    const status = element("b", { role: "status" });
    // Some browsers allow copying only during a click, and the text comes from the server after it.
    const button = element("button", { hidden: true, onclick: attempt }, "Copy");
    async function attempt() {
      const copied = await copy(box);
      status.textContent = copied ? "Copied. " : "";
      button.hidden = copied;
    }
    queueMicrotask(attempt);
    return [element("p", {}, button, status, data.hint), box];
  });
}
