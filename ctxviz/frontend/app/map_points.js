// Finding one's way among a map's points. Nothing here touches the page.

/** @typedef {{ x: number, y: number }} Place  In pixels, with y downwards. */

/** @type {Record<string, Place>} */
export const DIRECTIONS = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
};
const SIDEWAYS_COST = 2;

/**
 * The point of the least cost, if any costs less than the limit.
 * @template T
 * @param {T[]} points
 * @param {(point: T) => number} cost
 */
function cheapest(points, cost, limit = Infinity) {
  /** @type {T | undefined} */
  let best;
  for (const point of points) {
    const own = cost(point);
    if (own < limit) [best, limit] = [point, own];
  }
  return best;
}

/** @type {<T extends Place>(points: T[], to: Place, within?: number) => T | undefined} */
export const nearest = (points, to, within) => cheapest(points, ({ x, y }) => Math.hypot(x - to.x, y - to.y), within);

/**
 * The next point in a direction. One straight ahead is preferred to a nearer one at the side.
 * @template {Place} T
 * @param {T[]} points
 * @param {Place} from
 * @param {Place} direction
 */
export function nextInDirection(points, from, direction) {
  return cheapest(points, ({ x, y }) => {
    const ahead = (x - from.x) * direction.x + (y - from.y) * direction.y;
    const aside = Math.abs((x - from.x) * direction.y - (y - from.y) * direction.x);
    return ahead > 0 ? ahead + SIDEWAYS_COST * aside : Infinity;
  });
}

/**
 * A point's hover text, as `hover_text` in figures/map/points.py writes it: the sentence as plain and bold runs by
 * turns, and what its colour stands for.
 * @param {string} markup
 */
export function readHoverText(markup) {
  /** @type {Record<string, string>} */
  const entities = { amp: "&", lt: "<", gt: ">", "#36": "$", "#37": "%" };
  const plain = (/** @type {string} */ text) =>
    text.replaceAll("<br>", " ").replace(/&(amp|lt|gt|#36|#37);/g, (_, name) => entities[name]);
  const [sentence, group = ""] = markup.replace(/<\/i>$/, "").split("<br><i>");
  return { runs: sentence.split(/<\/?b>/).map(plain), group: plain(group) };
}
