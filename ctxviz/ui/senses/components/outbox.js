// Events wait here, through a reload too, and are sent again until the server says that they are stored.
// Each sending restarts the page's script, so those that come meanwhile wait for its answer and go together.

const RESEND_MS = 2000;
const LEAVING = ["pointerdown", "focusin"];

class Outbox {
  constructor(scope, redraw) {
    this.slot = `ctxviz.outbox.1.${scope}`;
    this.redraw = redraw;
    this.pending = JSON.parse(sessionStorage.getItem(this.slot) ?? "[]");
    this.note = "";
    this.hasSaved = false;
    this.waits = 0;
    this.warn = (event) => this.pending.length && event.preventDefault();
    addEventListener("beforeunload", this.warn);
    // A click elsewhere may close the panel before that answer comes.
    this.flush = () => this.hasUnsent && this.send();
    for (const name of LEAVING) addEventListener(name, this.flush, true);
  }

  // Takes in the server's latest answer.
  receive({ data, setStateValue }) {
    this.data = data;
    this.setStateValue = setStateValue;
    const settled = this.pending.filter((event) => event.token in data.receipts);
    this.pending = this.pending.filter((event) => !settled.includes(event));
    for (const event of settled) {
      this.note = data.receipts[event.token] || this.note;
      this.hasSaved ||= event.type !== "skip";
    }
    this.keep();
    if (settled.length) this.waits = 0;
    if (settled.length || !this.timer) this.send();
  }

  post(event) {
    const token = crypto.getRandomValues(new BigUint64Array(2)).join("-");
    const posted = { uses: [], seen: this.data.revision, ...event, token, client: this.data.client };
    this.pending.push(posted);
    this.note = "";
    this.hasUnsent = true;
    this.keep();
    if (!this.timer) this.send();
    return posted;
  }

  keep() {
    sessionStorage.setItem(this.slot, JSON.stringify(this.pending));
  }

  send() {
    this.stop();
    this.hasUnsent = false;
    if (!this.pending.length) return;
    this.setStateValue("outbox", { events: [...this.pending], at: Date.now() });
    this.waits += 1; // a slow server is given ever longer to answer
    this.timer = setTimeout(() => (this.send(), this.redraw()), RESEND_MS * Math.min(this.waits, 4));
  }

  stop() {
    clearTimeout(this.timer);
    this.timer = null;
  }

  status() {
    const count = this.pending.filter((event) => event.type !== "skip").length;
    if (count && this.data.trouble) return { state: "late", text: `${count} not saved. ${this.data.trouble}` };
    if (count && this.waits > 2) return { state: "late", text: `${count} not saved yet. Keep this tab open.` };
    if (count) return { state: "saving", text: "Saving…" };
    if (this.note) return { state: "note", text: this.note };
    return { state: "saved", text: this.hasSaved ? "Saved" : "" };
  }

  close() {
    this.stop();
    removeEventListener("beforeunload", this.warn);
    for (const name of LEAVING) removeEventListener(name, this.flush, true);
  }
}
