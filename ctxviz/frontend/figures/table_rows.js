// A typeset table that has too little room wraps by row: each cell is set under the one before, with its column's name.
// table.css has the styles.

import { findAll } from "../dom.js";

const NARROWEST_SENTENCE_EM = 13;
const LONGEST_VALUE = 32; // characters; longer text gets a line of its own

/** @param {HTMLElement} table */
export function fitTable(table) {
  table.classList.remove("cv-by-row");
  const room = table.parentElement?.clientWidth;
  if (!room) return;
  const least = NARROWEST_SENTENCE_EM * parseFloat(getComputedStyle(table).fontSize);
  const squeezed = findAll(table, "td").some((cell) => isLine(cell) && cell.offsetWidth < least);
  if (!squeezed && table.offsetWidth <= room + 1) return;
  nameCells(/** @type {HTMLTableElement} */ (table));
  table.classList.add("cv-by-row");
}

/** @param {HTMLElement} cell */
const isLine = (cell) => cell.textContent.length > LONGEST_VALUE;

/**
 * Each cell of these rows with its first column. A cell that spans rows takes its column in those below.
 * @param {Iterable<HTMLTableRowElement>} rows
 */
function* placedCells(rows) {
  /** For each column, the first row in which it is free. @type {number[]} */
  const freeFrom = [];
  for (const [number, row] of [...rows].entries()) {
    let column = 0;
    for (const cell of row.cells) {
      while (freeFrom[column] > number) column++;
      yield { cell, column };
      for (let i = 0; i < cell.colSpan; i++) freeFrom[column++] = number + cell.rowSpan;
    }
  }
}

/** @param {HTMLTableElement} table */
function nameCells(table) {
  /** @type {string[]} */
  const names = [];
  for (const { cell, column } of placedCells(table.tHead?.rows ?? [])) names[column] = cell.textContent;
  const blocks = [...table.tBodies].map((block) => [...placedCells(block.rows)]);
  const sentenceColumns = new Set(blocks.flat().flatMap(({ cell, column }) => (isSentence(cell) ? [column] : [])));
  table.classList.toggle("cv-of-sentences", sentenceColumns.size > 0);
  for (const block of blocks) {
    // A row of headings within the table names the columns below it.
    if (block.length > 2 && block.every(({ cell }) => cell.matches(".cv-strong") && cell.colSpan > 1)) {
      for (const { cell, column } of block.slice(1)) {
        names[column] = cell.textContent;
        cell.classList.add("cv-column-name");
      }
      continue;
    }
    const named = new Set();
    for (const { cell, column } of block) {
      const line = isLine(cell) || isSentence(cell);
      // A column of sentences is named once a block, and stays together with the numbers that follow it.
      const repeated = sentenceColumns.has(column) && named.has(column);
      const plain = cell.colSpan > 1 || (sentenceColumns.size && cell.querySelector(".cv-dot"));
      cell.dataset.name = repeated || plain ? "" : (names[column] ?? "");
      cell.classList.toggle("cv-line", line);
      cell.classList.toggle("cv-lead", column === 0 && !(line && sentenceColumns.size));
      cell.style.order =
        cell.colSpan > 1 && !column ? "0" : `${[...sentenceColumns].filter((at) => at <= column).length}`;
      if (cell.colSpan === 1) named.add(column);
    }
  }
}

/** @param {HTMLElement} cell */
const isSentence = (cell) => Boolean(cell.querySelector(".cv-target"));
