import assert from "node:assert/strict";
import { test } from "node:test";
import { carriedOver } from "../../ctxviz/frontend/figures/frame_stepper.js";

/** @param {number[][]} places */
const pose = (...places) => ({ traces: places.map((x) => ({ x, y: x.map((value) => -value) })), annotations: [] });
/** @param {string} ids */
const uses = (ids, xaxis = "x") => ({ meta: "uses", ids: [...ids], xaxis });

test("a use glides from its old place whichever trace it is now in, and a new use from its own", () => {
  const traces = [{}, uses("nb"), uses("a"), uses("a", "x2")];
  const from = carriedOver(pose([1, 2]), [uses("ab")], pose([5], [6, 7], [8], [9]), traces);
  assert.deepEqual(from, pose([5], [6, 2], [1], [9]));
});
