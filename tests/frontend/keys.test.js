import assert from "node:assert/strict";
import { test } from "node:test";
import { mayRepeat, SenseKeys, shortcutOf } from "../../ctxviz/frontend/labelling/keys.js";

const press = (key, more = {}, focus = {}) => shortcutOf({ key, code: "", ...more }, focus);
const keysOf = (senses) => senses.map(({ key, name }) => `${key} ${name}`);

test("digits are found by position, as on a French keyboard", () => {
  assert.equal(press("&", { code: "Digit1" }), "1");
  assert.equal(press("1", { code: "Numpad1" }), "1");
});

test("the browser keeps its shortcuts, except undo", () => {
  assert.equal(press("c", { ctrlKey: true }), null);
  assert.equal(press("1", { code: "Digit1", altKey: true }), null);
  assert.equal(press("z", { metaKey: true }), "z");
  assert.equal(press("Z", { ctrlKey: true, shiftKey: true }), null);
});

test("other controls keep the keys that work them", () => {
  assert.equal(press("ArrowRight", {}, { onOtherControl: true }), null);
  assert.equal(press("Enter", {}, { onButton: true }), null);
  assert.equal(press("u", {}, { onOtherControl: true }), "u");
});

test("a key held down moves but does not label", () => {
  assert.deepEqual(["arrowdown", "1", "enter", "arrowright"].filter(mayRepeat), ["arrowdown"]);
});

test("senses past the tenth get letters, none of which is another shortcut", () => {
  const senses = new SenseKeys().assign(Array.from({ length: 30 }, (_, i) => ({ id: `${i}`, name: `sense ${i}` })));
  const keys = senses.map(({ key }) => key);
  assert.deepEqual(keys.slice(8, 12), ["9", "0", "q", "w"]);
  assert.equal(new Set([...keys.slice(0, 28), ..."ncszuxma"]).size, 36);
  assert.deepEqual(keys.slice(28), ["", ""]);
});

test("a key keeps its sense when a colleague adds, renames or removes another", () => {
  const keys = new SenseKeys();
  keys.assign([
    { id: "a", name: "river" },
    { id: "b", name: "money" },
  ]);
  const later = keys.assign([
    { id: "c", name: "aircraft" },
    { id: "b", name: "finance" },
  ]);
  assert.deepEqual(keysOf(later), ["2 finance", "3 aircraft"]);
});

test("a newly named sense keeps its key once the server has given it an id", () => {
  const keys = new SenseKeys();
  keys.assign([{ name: "River  bank" }]);
  const later = keys.assign([
    { id: "a", name: "money" },
    { id: "b", name: "river bank" },
  ]);
  assert.deepEqual(keysOf(later), ["1 river bank", "2 money"]);
});
