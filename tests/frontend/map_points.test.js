import assert from "node:assert/strict";
import { test } from "node:test";
import { DIRECTIONS, nearest, nextInDirection } from "../../ctxviz/frontend/app/map_points.js";

const [from, ahead, aside] = [
  { x: 0, y: 0 },
  { x: 30, y: 1 },
  { x: 5, y: 20 },
];

test("an arrow key prefers the point straight ahead to a nearer one at the side, and stops at the edge", () => {
  const points = [from, ahead, aside];
  assert.equal(nextInDirection(points, from, DIRECTIONS.ArrowRight), ahead);
  assert.equal(nextInDirection(points, from, DIRECTIONS.ArrowDown), aside);
  assert.equal(nextInDirection(points, from, DIRECTIONS.ArrowLeft), undefined);
});

test("a tap far from every point chooses none", () => {
  assert.equal(nearest([ahead, aside], from, 26), aside);
  assert.equal(nearest([ahead], from, 26), undefined);
});
