// The queue of label events on their way to the server.
//
// Events are kept in sessionStorage, so they outlast a reload, and are sent again until the server gives a receipt.
// Each sending restarts the page's script, so events that come meanwhile wait for its answer and go together.

/** @import { Component } from "../types.js" */
/** @import { LabelEvent, OutboxData } from "./types.js" */

export const RESEND_MS = 2000;
export const WARNING_MS = 5000;

export class Outbox {
  /** The server's latest answer. @type {Pick<Component<OutboxData>, "data" | "setStateValue">} */
  server;
  /** The latest message for the person. It lasts until their next event. */
  note = "";
  /** A message that something was not done. For a while it outlasts later events, so that a quick typist sees it. */
  warning = "";
  warningTimer = 0;
  hasPostedSinceWarning = false;
  hasSaved = false;
  hasUnsent = false;
  /** Sendings since the last receipt. */
  attempts = 0;
  /** @type {number | null} */
  timer = null;
  listening = new AbortController();

  /**
   * @param {string} scope  Panels with the same scope share their stored events.
   * @param {Outbox["server"]} server
   * @param {() => void} onLaterChange  The status has changed with time alone.
   */
  constructor(scope, server, onLaterChange) {
    this.storageKey = `ctxviz.outbox.1.${scope}`;
    this.server = server;
    this.onLaterChange = onLaterChange;
    /** @type {LabelEvent[]} */
    this.pending = JSON.parse(sessionStorage.getItem(this.storageKey) ?? "[]");
    const { signal } = this.listening;
    addEventListener("beforeunload", (event) => this.pending.length && event.preventDefault(), { signal });
    // A click elsewhere may close the panel before the server has answered.
    for (const name of ["pointerdown", "focusin"]) {
      addEventListener(name, () => this.hasUnsent && this.send(), { capture: true, signal });
    }
  }

  /** Drops the events that have a receipt, and sends the rest. @param {Outbox["server"]} server */
  receive(server) {
    this.server = server;
    const { receipts } = server.data;
    const stored = this.pending.filter((event) => event.token in receipts);
    this.pending = this.pending.filter((event) => !stored.includes(event));
    for (const event of stored) {
      const message = receipts[event.token];
      if (message && event.type !== "undo") this.warn(message);
      this.note = message || this.note;
      this.hasSaved ||= event.type !== "skip";
    }
    this.persist();
    if (stored.length) this.attempts = 0;
    if (stored.length || !this.timer) this.send();
  }

  /** @param {Pick<LabelEvent, "type"> & Partial<LabelEvent>} event */
  post(event) {
    const token = crypto.getRandomValues(new BigUint64Array(2)).join("-");
    const { revision, client } = this.server.data;
    const posted = { uses: [], seen: revision, ...event, token, client };
    this.pending.push(posted);
    this.note = "";
    this.hasUnsent = this.hasPostedSinceWarning = true;
    this.persist();
    if (!this.timer) this.send();
    return posted;
  }

  /** @param {string} message */
  warn(message) {
    this.note = this.warning = message;
    this.hasPostedSinceWarning = false;
    clearTimeout(this.warningTimer);
    this.warningTimer = setTimeout(() => {
      this.warning = "";
      this.onLaterChange();
    }, WARNING_MS);
  }

  persist() {
    sessionStorage.setItem(this.storageKey, JSON.stringify(this.pending));
  }

  send() {
    this.cancelRetry();
    this.hasUnsent = false;
    if (!this.pending.length) return;
    this.server.setStateValue("outbox", { events: [...this.pending], at: Date.now() });
    this.attempts += 1;
    const retry = () => {
      this.send();
      this.onLaterChange();
    };
    this.timer = setTimeout(retry, RESEND_MS * Math.min(this.attempts, 4)); // a slow server gets ever longer
  }

  cancelRetry() {
    clearTimeout(this.timer ?? undefined);
    this.timer = null;
  }

  /** What to tell the person about their unsaved work. */
  status() {
    const count = this.pending.filter((event) => event.type !== "skip").length;
    const { trouble } = this.server.data;
    if (this.warning) {
      const later = count ? "Saving… Earlier: " : "Saved. Earlier: ";
      return { state: "warning", text: (this.hasPostedSinceWarning ? later : "") + this.warning };
    }
    if (count && trouble) return { state: "late", text: `${count} not saved. ${trouble}` };
    if (count && this.attempts > 2) return { state: "late", text: `${count} not saved yet. Keep this tab open.` };
    if (count) return { state: "saving", text: "Saving…" };
    if (this.note) return { state: "note", text: this.note };
    return { state: "saved", text: this.hasSaved ? "Saved" : "" };
  }

  close() {
    this.cancelRetry();
    clearTimeout(this.warningTimer);
    this.listening.abort();
  }
}
