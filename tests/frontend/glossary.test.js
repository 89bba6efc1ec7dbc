import assert from "node:assert/strict";
import { test } from "node:test";
import { findTerms, GLOSSARY } from "../../ctxviz/frontend/app/glossary.js";

/** @param {string} text */
const written = (text) => findTerms(text).map(({ start, end }) => text.slice(start, end));

test("a term is found once, at its first place, and the longer of two that overlap wins", () => {
  const text = "Static vectors have no heads. A head’s sense separation (AUC) is no vector; its AUC is 0.5.";
  assert.deepEqual(written(text), ["Static vectors", "heads", "sense separation (AUC)", "vector"]);
});

test("the user's words, parts of words and names of models are no terms", () => {
  assert.deepEqual(written("Two senses of “head”, “pay attention” or “ARI”: ahead, éhead, my/probe, lstm-small"), []);
  assert.deepEqual(written("“head” at head 3"), ["head"]);
  assert.equal(findTerms("“head” at head 3")[0].start, 10);
});

test("no term is hidden by another: each is found by its own name", () => {
  for (const term of GLOSSARY) {
    const found = findTerms(term.name).map((place) => place.term.name);
    assert.equal(found[0], term.name);
  }
});
