// The labelling concordance: lines that are sorted, filtered, chosen and labelled in the browser.

/** @import { Component } from "../types.js" */
/** @import { ConcordanceData, ConcordanceUse } from "./types.js" */
import { element, find, renderIfChanged, span } from "../dom.js";
import { LineChoice } from "./line_choice.js";
import { LineFilters } from "./line_filters.js";
import { LineList } from "./line_list.js";
import { decidedLabel } from "./overwrite.js";
import { mountPanel, Panel } from "./panel.js";
import { revealTarget, sentence } from "./sentence.js";

const REPORT_DELAY_MS = 300;
const countLines = (/** @type {number} */ count) => `${count.toLocaleString("en")} line${count === 1 ? "" : "s"}`;

/** @extends {Panel<ConcordanceData, ConcordanceUse>} */
class Concordance extends Panel {
  /** @type {Map<string, ConcordanceUse>} */
  uses = new Map();
  filters = new LineFilters();
  choice = new LineChoice(() => this.reportSoon());
  list = new LineList(this, this.choice);
  summary = span("count");
  detail = element("div", { className: "detail" });
  /** @type {string | undefined} */
  requestSerial;
  reportTimer = 0;

  /** @param {Component<ConcordanceData>} component */
  constructor(component) {
    super(component);
    const { filters, controls } = this;
    filters.search.oninput = () => this.refilter();
    filters.kind.onchange = filters.order.onchange = () => this.run(() => this.refilter());
    this.root.classList.add("lines");
    const top = element("div", { className: "top" }, this.summary, controls.status);
    this.root.append(filters.root, top, this.list.root, this.detail, ...controls.rows);
  }

  update() {
    const { uses, request, final } = this.data;
    this.uses = new Map(uses.map((use) => [use.key, { ...use }]));
    for (const event of this.outbox.pending) {
      for (const key of event.uses) Object.assign(this.uses.get(key) ?? {}, event.shown);
    }
    this.root.classList.toggle("final", final);
    const isNew = request && request.serial !== this.requestSerial;
    if (isNew) {
      this.requestSerial = request.serial;
      this.filters.follow(request);
    }
    this.filters.offerKinds([...this.uses.values()], final);
    this.arrange();
    const { choice } = this;
    if (isNew && !request.skim) choice.choose(request.uses, request.uses[0]);
    if (final && !choice.cursor) choice.moveTo(choice.shown.find((use) => !use.label));
    if (isNew) this.focus();
  }

  arrange() {
    this.choice.shown = this.filters.apply([...this.uses.values()]);
  }

  refilter() {
    this.list.returnToTop();
    this.filters.sortKeys.clear();
    this.arrange();
    this.choice.choose(this.choice.keys);
    this.draw();
  }

  widen() {
    this.filters.narrowed = null;
    this.arrange();
    this.choice.choose([]);
  }

  subjects() {
    return this.choice.chosen();
  }

  whyNoSubjects() {
    return "choose a line first.";
  }

  /** Tells the page which lines are chosen, for the map. */
  reportSoon() {
    clearTimeout(this.reportTimer);
    if (this.data.final) return;
    const keys = () => this.subjects().map((use) => use.key);
    this.reportTimer = setTimeout(() => this.component.setStateValue("chosen", keys()), REPORT_DELAY_MS);
  }

  close() {
    clearTimeout(this.reportTimer);
    super.close();
  }

  keys(shift = false) {
    const { choice } = this;
    return {
      ...super.keys(),
      arrowdown: () => choice.moveBy(1, shift),
      arrowup: () => choice.moveBy(-1, shift),
      " ": () => choice.cursor && choice.toggle(choice.cursor),
      a: () => choice.toggleAll(),
      "/": () => this.filters.search.focus(),
      escape: () => this.widen(),
      delete: () => this.clear(),
      backspace: () => this.clear(),
    };
  }

  answered() {
    const { choice } = this;
    const subjects = this.subjects();
    const below = subjects.length === 1 ? choice.shown.slice(choice.position(subjects[0].key) + 1) : [];
    // Past what is settled, or the next key would replace a final label.
    const following = below.find((use) => !(this.data.final && use.label));
    choice.choose([]);
    choice.moveTo(following);
  }

  clear() {
    const uses = this.usesToChange();
    if (!uses.length) return;
    this.askIfOverwriting(uses, "label", decidedLabel, (some) => this.change(some, { type: "clear" }, { label: null }));
  }

  draw() {
    const [chosen, shown] = [this.subjects().length, this.choice.shown.length];
    const title = this.filters.narrowed?.title;
    renderIfChanged(this.summary, [title, chosen, shown], () => [
      this.button("A", chosen && chosen === shown ? "Choose none" : "Choose all", () => this.choice.toggleAll()),
      span("", `${title ? `${title}: ` : ""}${countLines(shown)}${chosen ? `, ${chosen} chosen` : ""}`),
      title && this.button("Esc", "Show all", () => this.widen()),
      this.data.final && chosen > 0 && span("", "· a sense's key gives the final label"),
    ]);
    this.list.draw();
    const use = this.uses.get(this.choice.cursor);
    const hint = this.data.final
      ? "Choose a line to see who said what."
      : "Choose lines by clicking, with ↑ ↓ and Shift, or with the map's lasso. Then press a sense's key.";
    renderIfChanged(this.detail, [use, this.data.senses], () => (use ? this.detailOf(use) : [span("hint", hint)]));
    if (use) revealTarget(find(this.detail, ".example"));
    this.controls.draw([["Del", "Clear", () => this.clear(), !this.editable().length]]);
  }

  /** @param {ConcordanceUse} use */
  detailOf(use) {
    const facts = [
      ...use.opinions.map(({ whose, name }) => this.said(whose, name)),
      use.imported && span("said", `In the data: ${use.imported}`),
      use.comment && span("hint", `You: “${use.comment}”`),
      ...use.remarks.map((remark) => span("hint", remark)),
    ];
    return [sentence(use, "example"), element("div", { className: "verdict" }, ...facts)];
  }
}

export default (/** @type {Component<ConcordanceData>} */ component) => mountPanel(Concordance, component);
