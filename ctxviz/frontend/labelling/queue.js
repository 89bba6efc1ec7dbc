// The labelling queue of Review and Blind: one use at a time.
// The browser moves on by itself, and an update from the server never swaps the use on screen.

/** @import { Component } from "../types.js" */
/** @import { Tool } from "./controls.js" */
/** @import { QueueData, QueueUse } from "./types.js" */
import { element, findAll, renderIfChanged, span } from "../dom.js";
import { mountPanel, Panel } from "./panel.js";
import { revealTarget, sentence } from "./sentence.js";

/** @extends {Panel<QueueData, QueueUse>} */
class Queue extends Panel {
  /** @type {QueueUse | undefined} */
  current;
  /** The uses that Back returns to. @type {QueueUse[]} */
  behind = [];
  /** The uses that were left by Back. @type {QueueUse[]} */
  ahead = [];
  /** @type {{ token: string, use: QueueUse, before: QueueUse }[]} */
  undoStack = [];
  showsMore = false;

  /** @param {Component<QueueData>} component */
  constructor(component) {
    super(component);
    this.progress = span("count");
    this.bar = element("progress", { ariaLabel: "Progress" });
    this.stage = element("div", { className: "stage", ariaLive: "polite" });
    this.verdict = element("div", { className: "verdict" });
    this.examples = element("div", { className: "examples" });
    this.root.classList.add("queue");
    this.root.append(
      element("div", { className: "top" }, this.progress, this.controls.status),
      this.bar,
      this.stage,
      this.verdict,
      ...this.controls.rows,
      this.examples,
    );
  }

  update() {
    const fresh = this.data.uses.find((use) => use.key === this.current?.key);
    // A suggestion that is on screen stays, so that Enter confirms what the person read.
    if (fresh && this.current && !this.current.suggestion) {
      Object.assign(this.current, { suggestion: fresh.suggestion, examples: fresh.examples });
    }
    if (!this.current) this.current = this.next();
  }

  /** The first use that is not labelled or skipped already. */
  next() {
    const passing = this.outbox.pending.filter(({ type }) => type === "label" || type === "skip");
    const gone = new Set(passing.flatMap((event) => event.uses));
    const use = this.data.uses.find(({ key }) => !gone.has(key));
    return use && { ...use, seen: this.data.revision };
  }

  subjects() {
    return this.current ? [this.current] : [];
  }

  whyNoSubjects() {
    return this.outbox.pending.length ? "the next use had not arrived." : "there is no use left.";
  }

  keys() {
    /** @type {Record<string, () => void>} */
    const keys = { ...super.keys(), arrowleft: () => this.back(), arrowright: () => this.skip() };
    if (this.hasSurroundings()) keys.m = () => this.toggleMore();
    if (this.data.blind) delete keys.s; // stars are shared, and would tell what others think
    keys.enter = () => this.confirm();
    return keys;
  }

  confirm() {
    const offered = this.offered();
    if (offered) this.answer(offered);
    else if (this.usesToChange().length) this.refuse("no sense was suggested. Press a sense's key.");
  }

  toggleMore() {
    this.showsMore = !this.showsMore;
  }

  hasSurroundings() {
    return this.data.uses.some((use) => use.around.some(Boolean));
  }

  /** The sense that Enter gives. */
  offered() {
    const name = this.current?.answered ? this.current.label : this.current?.suggestion;
    return name ? this.named(name) : undefined;
  }

  /** @type {Panel<QueueData, QueueUse>["change"]} */
  change(uses, event, shown) {
    const use = uses[0];
    const before = { ...use };
    const posted = super.change(uses, event, shown);
    this.undoStack.push({ token: posted.token, use, before });
    return posted;
  }

  /**
   * The queue can move while a name is being typed, and the use that is now on screen must stay.
   * @param {QueueUse[]} uses
   */
  answered([use]) {
    use.answered = true;
    if (use === this.current) this.moveOn();
  }

  moveOn() {
    if (this.current) this.behind.push(this.current);
    this.current = this.ahead.pop() ?? this.next();
  }

  skip() {
    if (!this.current) return this.refuse(this.whyNoSubjects());
    if (!this.current.answered) this.outbox.post({ type: "skip", uses: [this.current.key] });
    this.moveOn();
  }

  back() {
    if (!this.behind.length) return this.refuse("there is no use to go back to.");
    if (this.current) this.ahead.push(this.current);
    this.current = this.behind.pop();
  }

  undo() {
    const last = this.undoStack.pop();
    if (!last && this.data.blind) return this.refuse("there is nothing to undo since you opened the blind sample.");
    this.outbox.post({ type: "undo", only: last?.token });
    if (!last) return;
    while (this.current !== last.use && this.behind.includes(last.use)) this.back();
    Object.assign(last.use, { answered: false }, last.before);
  }

  draw() {
    const { current: use, data } = this;
    renderIfChanged(this.progress, [data.progress, data.clear], () => [
      span("", data.progress),
      data.clear && this.button("", "Skim the rest by sense", () => this.component.setTriggerValue("skim", true)),
    ]);
    Object.assign(this.bar, { max: data.total || 1, value: data.done });
    this.root.classList.toggle("blind", Boolean(data.blind));
    this.stage.dataset.use = use?.key ?? "";
    const waiting = this.outbox.pending.length ? "Fetching the next uses…" : data.finished;
    renderIfChanged(this.stage, [use?.key, use ? this.showsMore : waiting], () => [
      use ? this.sentenceOf(use) : element("p", { className: "empty" }, waiting),
    ]);
    this.fitSentence();
    renderIfChanged(this.verdict, [use, this.senses()], () => (use ? this.verdictOn(use) : []));
    renderIfChanged(this.examples, [use?.examples, data.senses], () =>
      !use?.examples?.length
        ? []
        : [
            element("h3", {}, "Nearest labelled uses"),
            ...use.examples.flatMap((example) => [this.tag(example.label), sentence(example, "example")]),
          ],
    );
    /** @type {Tool[]} */
    const more = [["M", this.showsMore ? "Less text" : "More text", () => this.toggleMore()]];
    /** @type {Tool[]} */
    const tools = [
      ["←", "Back", () => this.back(), !this.behind.length],
      ["→", "Skip", () => this.skip(), !use],
      ["Z", "Undo", () => this.undo(), data.locked || (data.blind && !this.undoStack.length)],
      ...(this.hasSurroundings() ? more : []),
    ];
    const given = use?.answered ? use.label : null;
    this.controls.draw(tools, { suggested: this.offered()?.name, given, withDefinitions: true });
  }

  /** @param {QueueUse} use */
  sentenceOf(use) {
    const shown = sentence(use, "sentence");
    if (this.showsMore) {
      shown.prepend(span("around", `${use.around[0]} `));
      shown.append(span("around", ` ${use.around[1]}`));
    }
    return shown;
  }

  fitSentence() {
    const [shown] = findAll(this.stage, ".sentence");
    if (shown && shown.offsetHeight > this.stage.clientHeight) shown.classList.add("long");
    revealTarget(this.stage);
  }

  /** The line under the sentence: the suggestion, and what is known of the use. @param {QueueUse} use */
  verdictOn(use) {
    const offered = !use.answered && this.offered();
    const confirms = offered && offered.name === use.label;
    const offer = offered && this.said(confirms ? "Confirm" : "Suggested", offered.name);
    return [
      offered && this.button("Enter", offer, () => this.answer(offered), { className: "suggested" }),
      !this.senses().length && span("hint", "There are no senses yet. Press N to name this one."),
      use.label && !confirms && this.said(use.answered ? "You chose" : "Your bulk label", use.label),
      !use.answered && !use.label && use.standing && this.said(use.standing.whose, use.standing.name),
      !use.answered && use.reason && span("reason", use.reason),
      use.starred && span("star", "★ Starred"),
      use.comment && span("hint", `“${use.comment}”`),
    ];
  }
}

export default (/** @type {Component<QueueData>} */ component) => mountPanel(Queue, component);
