import assert from "node:assert/strict";
import { test } from "node:test";
import { addressOf, commandFor, moved, positionAt } from "../../ctxviz/frontend/deck/navigation.js";

const still = { layers: [], start: 0 };
const moving = { layers: ["0", "1", "2", "3"], start: 2 };

/** The positions that a series of moves passes through, as "slide.layer". */
function walk(slides, from, moves) {
  let position = from;
  return moves.map((move) => {
    position = moved(slides, position, move);
    return `${position.slide}.${position.layer}`;
  });
}

test("a clicker steps through a slide's layers from the one it opens on, and stops at the end", () => {
  const path = walk([still, moving, still], { slide: 0, layer: 0 }, Array(4).fill("next"));
  assert.deepEqual(path, ["1.2", "1.3", "2.0", "2.0"]);
});

test("going back retraces the same steps", () => {
  const path = walk([still, moving, still], { slide: 2, layer: 0 }, Array(4).fill("previous"));
  assert.deepEqual(path, ["1.3", "1.2", "0.0", "0.0"]);
});

test("whole-slide moves skip the layers", () => {
  const moves = ["nextSlide", "nextSlide", "previousSlide", "first", "last"];
  assert.deepEqual(walk([still, moving, still], { slide: 0, layer: 0 }, moves), ["1.2", "2.0", "1.2", "0.0", "2.0"]);
});

test("a lone figure, or one clicked to an early layer, steps back through all its layers", () => {
  assert.deepEqual(walk([moving], { slide: 0, layer: 2 }, Array(3).fill("previous")), ["0.1", "0.0", "0.0"]);
  assert.deepEqual(walk([still, moving], { slide: 1, layer: 1 }, Array(2).fill("previous")), ["1.0", "0.0"]);
});

test("a clicker's keys are commands, and the browser's shortcuts are not", () => {
  const keys = ["PageDown", " ", "PageUp", "F5", ".", "N", "q"];
  const commands = ["next", "next", "previous", "fullScreen", "blank", "notes", undefined];
  assert.deepEqual(
    keys.map((key) => commandFor({ key })),
    commands,
  );
  assert.equal(commandFor({ key: "ArrowLeft", shiftKey: true }), "previousSlide");
  assert.equal(commandFor({ key: "ArrowLeft", altKey: true }), undefined);
  assert.equal(commandFor({ key: "p", ctrlKey: true }), undefined);
});

test("an address with a bad slide number opens the nearest slide", () => {
  assert.deepEqual(
    ["3", "99", "0", "-2", "x", "", null].map((slide) => positionAt(Array(5).fill(still), { slide }).slide),
    [2, 4, 0, 0, 0, 0, 0],
  );
});

test("an address keeps the layer, and one that the slide lacks is taken as its first", () => {
  const slides = [still, moving];
  for (const layer of [0, 1, 2, 3]) {
    assert.deepEqual(positionAt(slides, addressOf(slides, { slide: 1, layer })), { slide: 1, layer });
  }
  assert.deepEqual(addressOf(slides, { slide: 1, layer: 2 }), { slide: "2", layer: null });
  assert.deepEqual(positionAt(slides, { slide: "2", layer: "9" }), { slide: 1, layer: 2 });
});
