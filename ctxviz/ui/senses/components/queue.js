// One use at a time. The browser moves on by itself, and news from the server never swaps the use on screen.

class Queue extends Panel {
  constructor(parent, scope) {
    super(parent, scope);
    this.behind = [];
    this.ahead = [];
    this.acts = [];
    this.progress = span("count");
    this.bar = el("progress", { ariaLabel: "Progress" });
    this.stage = el("div", { className: "stage", ariaLive: "polite" });
    this.verdict = el("div", { className: "verdict" });
    this.examples = el("div", { className: "examples" });
    this.root.classList.add("queue");
    this.root.append(el("div", { className: "top" }, this.progress, this.status), this.bar, this.stage,
      this.verdict, this.choices, this.tools, this.prompt, this.examples);
  }

  update() {
    const fresh = this.data.uses.find((use) => use.key === this.current?.key);
    // A suggestion that is on screen stays, so that Enter confirms what the person read.
    if (fresh && !this.current.suggestion) {
      Object.assign(this.current, { suggestion: fresh.suggestion, examples: fresh.examples });
    }
    if (!this.current) this.current = this.next();
  }

  next() {
    const passing = this.outbox.pending.filter(({ type }) => type === "label" || type === "skip");
    const gone = new Set(passing.flatMap((event) => event.uses));
    const use = this.data.uses.find(({ key }) => !gone.has(key));
    return use && { ...use, seen: this.data.revision };
  }

  subjects() {
    return this.current ? [this.current] : [];
  }

  keys() {
    const keys = { ...super.keys(), arrowleft: () => this.back(), arrowright: () => this.skip() };
    if (this.hasSurroundings()) keys.m = () => (this.showsMore = !this.showsMore);
    if (this.data.blind) delete keys.s; // stars are shared, and would tell what others think
    const offered = this.offered();
    return offered ? { ...keys, enter: () => this.answer(offered) } : keys;
  }

  hasSurroundings() {
    return this.data.uses.some((use) => use.around.some(Boolean));
  }

  offered() {
    const name = this.current?.answered ? this.current.label : this.current?.suggestion;
    return name && this.named(name);
  }

  change(uses, event, shown) {
    const use = uses[0];
    const before = { ...use };
    this.acts.push({ token: super.change(uses, event, shown).token, use, before });
  }

  // The queue can move while a name is being typed, and the use that is now on screen must stay.
  answered([use]) {
    use.answered = true;
    if (use === this.current) this.moveOn();
  }

  moveOn() {
    this.behind.push(this.current);
    this.current = this.ahead.pop() ?? this.next();
  }

  skip() {
    if (!this.current) return;
    if (!this.current.answered) this.outbox.post({ type: "skip", uses: [this.current.key] });
    this.moveOn();
  }

  back() {
    if (!this.behind.length) return;
    if (this.current) this.ahead.push(this.current);
    this.current = this.behind.pop();
  }

  undo() {
    const act = this.acts.pop();
    if (!act && this.data.blind) return;
    this.outbox.post({ type: "undo", only: act?.token });
    if (!act) return;
    while (this.current !== act.use && this.behind.includes(act.use)) this.back();
    Object.assign(act.use, { answered: false }, act.before);
  }

  draw() {
    const { current: use, data } = this;
    this.fill(this.progress, [data.progress, data.clear], () => [
      span("", data.progress),
      data.clear && this.button("", "Skim the rest by sense", () => this.trigger("skim", true)),
    ]);
    Object.assign(this.bar, { max: data.total || 1, value: data.done });
    this.root.classList.toggle("blind", Boolean(data.blind));
    this.stage.dataset.use = use?.key ?? "";
    const waiting = this.outbox.pending.length ? "Fetching the next uses…" : data.finished;
    this.fill(this.stage, [use?.key, use ? this.showsMore : waiting], () => [
      use ? this.sentenceOf(use) : el("p", { className: "empty" }, waiting),
    ]);
    this.fitSentence();
    this.fill(this.verdict, [use, this.senses()], () => (use ? this.verdictOn(use) : []));
    this.fill(this.examples, [use?.examples, data.senses], () => !use?.examples?.length ? [] : [
      el("h3", {}, "Nearest labelled uses"),
      ...use.examples.flatMap((example) => [this.tag(example.label), sentence(example, "example")]),
    ]);
    this.drawShared({
      suggested: this.offered()?.name,
      given: use?.answered && use.label,
      withDefinitions: true,
      tools: [
        ["←", "Back", () => this.back(), !this.behind.length],
        ["→", "Skip", () => this.skip(), !use],
        ["Z", "Undo", () => this.undo(), data.locked || (data.blind && !this.acts.length)],
        ...(this.hasSurroundings() ? [["M", this.showsMore ? "Less text" : "More text", this.keys().m]] : []),
      ],
    });
  }

  sentenceOf(use) {
    const shown = sentence(use, "sentence");
    if (this.showsMore) {
      shown.prepend(span("around", `${use.around[0]} `));
      shown.append(span("around", ` ${use.around[1]}`));
    }
    return shown;
  }

  fitSentence() {
    const shown = this.stage.querySelector(".sentence");
    if (shown && shown.offsetHeight > this.stage.clientHeight) shown.classList.add("long");
    this.revealTarget(this.stage);
  }

  verdictOn(use) {
    const offered = !use.answered && this.offered();
    const said = (text, name) => span("said", text, this.tag(name));
    const confirms = offered && offered.name === use.label;
    const offer = offered && said(confirms ? "Confirm " : "Suggested ", offered.name);
    return [
      offer && this.button("Enter", offer, () => this.answer(offered), { className: "suggested" }),
      !this.senses().length && span("hint", "There are no senses yet. Press N to name this one."),
      use.label && !confirms && said(use.answered ? "You chose " : "Your bulk label ", use.label),
      !use.answered && !use.label && use.standing && said(`${use.standing.whose} `, use.standing.name),
      !use.answered && use.reason && span("reason", use.reason),
      use.starred && span("star", "★ Starred"),
      use.comment && span("hint", `“${use.comment}”`),
    ];
  }
}

export default (component) => Queue.mount(component);
