import assert from "node:assert/strict";
import { beforeEach, test } from "node:test";
import { Outbox, RESEND_MS, WARNING_MS } from "../../ctxviz/frontend/labelling/outbox.js";

let window;
/** The uses of the events in each sending. */
let sent;

beforeEach((context) => {
  const stored = new Map();
  window = new EventTarget();
  sent = [];
  globalThis.addEventListener = window.addEventListener.bind(window);
  Object.defineProperty(globalThis, "sessionStorage", {
    value: { getItem: (key) => stored.get(key) ?? null, setItem: (key, text) => stored.set(key, text) },
    configurable: true,
  });
  context.mock.timers.enable({ apis: ["setTimeout"] });
});

const answer = (receipts = {}, trouble = "") => ({
  data: { client: "tab", revision: 7, receipts, trouble },
  setStateValue: (_, { events }) => sent.push(events.flatMap((event) => event.uses).join("")),
});
const open = (scope = "play") => new Outbox(scope, answer(), () => {});
const label = (outbox, use) => outbox.post({ type: "label", uses: [use], name: "theatre" });

test("events that come while the server is busy go together after its answer", () => {
  const outbox = open();
  const first = label(outbox, "a");
  label(outbox, "b");
  label(outbox, "c");
  assert.deepEqual(sent, ["a"]);
  outbox.receive(answer({ [first.token]: "" }));
  assert.deepEqual(sent, ["a", "bc"]);
  assert.equal(outbox.status().text, "Saving…");
});

test("an event is sent again, ever more slowly, until it has a receipt", (context) => {
  const outbox = open();
  const event = label(outbox, "a");
  const counts = [1, 1, 1, 3].map((periods) => {
    context.mock.timers.tick(periods * RESEND_MS);
    return sent.length;
  });
  assert.deepEqual(counts, [2, 2, 3, 4]);
  assert.equal(outbox.status().text, "1 not saved yet. Keep this tab open.");
  outbox.receive(answer({ [event.token]: "" }));
  context.mock.timers.tick(10 * RESEND_MS);
  assert.equal(sent.length, 4);
  assert.equal(outbox.status().text, "Saved");
});

test("unsaved events outlast a reload with their tokens, and stay with their own panel", () => {
  const before = open();
  const event = label(before, "a");
  before.close();
  assert.deepEqual(open("bank").pending, []);
  const after = open();
  after.receive(answer());
  assert.deepEqual(after.pending, [event]);
  assert.deepEqual(sent, ["a", "a"]);
});

test("a click elsewhere sends what is waiting, and leaving asks first", () => {
  const outbox = open();
  const leave = () => window.dispatchEvent(new Event("beforeunload", { cancelable: true }));
  assert.equal(leave(), true);
  label(outbox, "a");
  label(outbox, "b");
  window.dispatchEvent(new Event("pointerdown"));
  assert.deepEqual(sent, ["a", "ab"]);
  assert.equal(leave(), false);
});

test("the status says Saved only for what was saved", () => {
  const outbox = open();
  outbox.receive(answer({ [outbox.post({ type: "skip", uses: ["a"] }).token]: "" }));
  assert.equal(outbox.status().text, "");
  const event = label(outbox, "b");
  outbox.receive(answer({}, "The disk is full."));
  assert.equal(outbox.status().text, "1 not saved. The disk is full.");
  outbox.receive(answer({ [event.token]: "Not saved. That use is gone." }));
  assert.equal(outbox.status().text, "Not saved. That use is gone.");
});

test("a refusal is shown for a while, however quickly the next keys follow", (context) => {
  const outbox = open();
  const refused = label(outbox, "a");
  const second = label(outbox, "b");
  outbox.receive(answer({ [refused.token]: "Not saved. That use is gone." }));
  outbox.receive(answer({ [second.token]: "", [label(outbox, "c").token]: "" }));
  assert.equal(outbox.status().text, "Saved. Earlier: Not saved. That use is gone.");
  context.mock.timers.tick(WARNING_MS);
  assert.equal(outbox.status().text, "Saved");
});
