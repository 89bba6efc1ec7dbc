// Which of the concordance's lines are chosen, and which is the current one. Nothing here touches the page.

/** @import { ConcordanceUse } from "./types.js" */

export class LineChoice {
  /** The lines that pass the filters, in order. @type {ConcordanceUse[]} */
  shown = [];
  /** @type {Set<string>} */
  keys = new Set();
  /** The keys of the current line, and of the line that a Shift selection began on. */
  cursor = "";
  anchor = "";
  /** The cursor has moved, and its line has not been scrolled into view since. */
  mustReveal = false;

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.onChange = onChange;
  }

  /** A line that is filtered out is never among them. */
  chosen() {
    return this.shown.filter((use) => this.keys.has(use.key));
  }

  /** @param {string} key */
  position(key) {
    return this.shown.findIndex((use) => use.key === key);
  }

  /** @param {Iterable<string>} keys */
  choose(keys, cursor = this.cursor) {
    this.keys = new Set(keys);
    this.mustReveal = cursor !== this.cursor;
    this.cursor = cursor;
    this.onChange();
  }

  /** @param {ConcordanceUse | undefined} use */
  moveTo(use, extend = false) {
    if (!use) return;
    if (!extend || this.position(this.anchor) < 0) this.anchor = use.key;
    const [from, to] = [this.position(this.anchor), this.position(use.key)].sort((a, b) => a - b);
    const keys = this.shown.slice(from, to + 1).map(({ key }) => key);
    this.choose(keys, use.key);
  }

  /** @param {number} lines */
  moveBy(lines, extend = false) {
    this.moveTo(this.shown[Math.max(0, this.position(this.cursor) + lines)], extend);
  }

  /** @param {string} key */
  toggle(key) {
    const keys = new Set(this.keys);
    if (!keys.delete(key)) keys.add(key);
    this.anchor = key;
    this.choose(keys, key);
  }

  toggleAll() {
    this.choose(this.chosen().length < this.shown.length ? this.shown.map(({ key }) => key) : []);
  }
}
