// Keeps every typeset table of a page fitted to its room, as tables come and go and the window changes.

import { findAll } from "../dom.js";
import { fitTable } from "../figures/table_rows.js";

export function keepTablesFitted() {
  /** The width that each table's box was last fitted to. @type {WeakMap<Element, number>} */
  const widths = new WeakMap();
  /** @type {WeakSet<Element>} */
  const known = new WeakSet();
  /** @param {Element} box */
  const fit = (box) => {
    widths.set(box, box.clientWidth);
    findAll(box, ":scope > .cv-table").forEach(fitTable);
  };
  const resizing = new ResizeObserver((entries) => {
    for (const { target } of entries) {
      if (!target.isConnected) resizing.unobserve(target);
      else if (widths.get(target) !== target.clientWidth) requestAnimationFrame(() => fit(target));
    }
  });
  const tables = document.getElementsByClassName("cv-table");
  const fitNewTables = () => {
    for (const table of tables) {
      if (known.has(table) || !table.parentElement || table.closest(".cv-sheet")) continue;
      known.add(table);
      fit(table.parentElement);
      resizing.observe(table.parentElement);
    }
  };
  new MutationObserver(fitNewTables).observe(document.body, { childList: true, subtree: true });
  fitNewTables();
}
