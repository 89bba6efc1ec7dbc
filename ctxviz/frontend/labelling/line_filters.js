// The controls that filter and sort the concordance's lines.

/** @import { ConcordanceUse, LineRequest } from "./types.js" */
import { element, renderIfChanged } from "../dom.js";
import { CONTEXT_CHARACTERS } from "./line_list.js";

/** @typedef {(use: ConcordanceUse) => unknown} Filter */

const collator = new Intl.Collator(undefined, { sensitivity: "base", numeric: true });
const wordsOf = (/** @type {string} */ text) =>
  text.match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|[\p{L}\p{M}\p{N}]+/gu) ?? [];
/** @type {Record<string, (use: ConcordanceUse) => string>} */
const SORT_KEYS = {
  left: (use) => wordsOf(use.before.slice(-CONTEXT_CHARACTERS)).reverse().join(" "),
  right: (use) => wordsOf(use.after.slice(0, CONTEXT_CHARACTERS)).join(" "),
  sense: (use) => `${use.label ?? use.suggestion ?? ""} ${use.turn}`,
};

export class LineFilters {
  search = element("input", { type: "search", placeholder: "Filter", ariaLabel: "Filter the lines" });
  kind = element("select", { ariaLabel: "Which lines" });
  order = element(
    "select",
    { ariaLabel: "Order" },
    new Option("Unsorted", ""),
    new Option("By left context", "left"),
    new Option("By right context", "right"),
    new Option("By sense", "sense"),
  );
  root = element("div", { className: "top filters" }, this.search, this.kind, this.order);
  /** The choices of "Which lines", by title. @type {Map<string, Filter>} */
  kinds = new Map();
  /** The uses that the page has narrowed the list to. @type {{ title: string, keys: Set<string> } | null} */
  narrowed = null;
  /** A line keeps its place when its label changes, until these are cleared. @type {Map<string, string>} */
  sortKeys = new Map();

  /** Drops the person's filters for what the page asks to have shown. @param {LineRequest} request */
  follow({ title, uses, skim }) {
    this.narrowed = title ? { title, keys: new Set(uses) } : null;
    this.search.value = this.kind.value = "";
    this.sortKeys.clear();
    if (skim) this.order.value = "sense";
  }

  /**
   * @param {ConcordanceUse[]} uses
   * @param {boolean} final
   */
  offerKinds(uses, final) {
    /** @type {(field: "label" | "suggestion" | "cluster" | "imported", title: string) => [string, Filter][]} */
    const each = (field, title) =>
      [...new Set(uses.map((use) => use[field] ?? "").filter(Boolean))]
        .sort(collator.compare)
        .map((value) => [title + value, (use) => use[field] === value]);
    const chosen = this.kind.value;
    const stale = [...this.kinds].filter(([title]) => title === chosen);
    /** @type {[string, Filter][]} */
    const kinds = [
      ["All lines", () => true],
      [final ? "Not settled" : "Unlabelled", (use) => !use.label],
      ["Probably mislabelled", (use) => use.suspected],
      ["Starred", (use) => use.starred],
      ["With a comment", (use) => use.comment || use.remarks.length],
      ...each("label", "Labelled: "),
      ...each("suggestion", "Suggested: "),
      ...each("cluster", ""),
      ...each("imported", "In the data: "),
      ...stale,
    ];
    this.kinds = new Map(kinds);
    const titles = [...this.kinds.keys()];
    renderIfChanged(this.kind, titles, () => titles.map((title) => new Option(title, title)));
    this.kind.value = chosen || "All lines";
  }

  /** Those that pass, in order. @param {ConcordanceUse[]} uses */
  apply(uses) {
    const wanted = this.search.value.toLowerCase();
    const isOfKind = this.kinds.get(this.kind.value);
    const passing = uses.filter(
      (use) =>
        isOfKind?.(use) &&
        (!this.narrowed || this.narrowed.keys.has(use.key)) &&
        (use.before + use.target + use.after).toLowerCase().includes(wanted),
    );
    const keyOf = SORT_KEYS[this.order.value];
    if (!keyOf) return passing;
    const keys = this.sortKeys;
    for (const use of passing) if (!keys.has(use.key)) keys.set(use.key, keyOf(use));
    return passing.sort((one, other) => collator.compare(keys.get(one.key) ?? "", keys.get(other.key) ?? ""));
  }
}
