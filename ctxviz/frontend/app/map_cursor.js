// Choosing a map's points without a mouse. A key or a tap moves a ring to a point, and a card gives its sentence, with
// buttons for what a click and the lasso do. Screen readers are told the same.

/** @import { MapChart } from "./map.js" */
import { element, find, renderIfChanged, targetOf } from "../dom.js";
import { DIRECTIONS, nearest, nextInDirection, readHoverText } from "./map_points.js";

/** @typedef {{ id: string, panel: string, x: number, y: number, hover: string }} Point */

const FINGER = 26; // pixels from a point within which a tap counts
const STEADY = 10; // pixels that a finger may move in a tap

export class MapCursor {
  /** The use that has the ring, and the x axis of its panel. @type {{ id: string, panel: string } | null} */
  at = null;
  /** Null where a click does not pin. @type {string[] | null} */
  pinned = null;
  /** Whether the last press was a finger's. */
  touching = false;
  pressedAt = { x: 0, y: 0 };

  /**
   * @param {HTMLElement} root
   * @param {MapChart} chart
   */
  constructor(root, chart) {
    this.root = root;
    this.chart = chart;
    this.ring = find(root, ".cv-map-ring");
    this.card = find(root, ".cv-map-card");
    this.spoken = find(root, ".cv-map-spoken");
    this.buttons = { click: find(root, "[name=click]"), select: find(root, "[name=select]") };
    this.buttons.click.onclick = () => this.click();
    this.buttons.select.onclick = () => this.toggleSelection();
    find(root, "[name=close]").onclick = () => this.close();
    const { plot } = chart;
    root.addEventListener("keydown", (event) => this.onKey(event));
    root.addEventListener("focusout", ({ relatedTarget }) => {
      if (relatedTarget instanceof Node && !root.contains(relatedTarget)) this.moveTo(undefined);
    });
    plot.addEventListener("pointerdown", (event) => this.onPress(event), true);
    plot.addEventListener("pointerup", (event) => this.onRelease(event), true);
  }

  /** The points that are in view, in pixels from the plot's corner. @returns {Point[]} */
  points() {
    const layout = this.chart.plot._fullLayout;
    const traces = this.chart.frames.data.filter((trace) => trace.meta === "uses" && trace.visible !== "legendonly");
    return traces.flatMap(({ ids, x, y, hovertext, xaxis: panel = "x" }) => {
      const [across, down] = ["xaxis", "yaxis"].map((name) => layout[name + panel.slice(1)]);
      return /** @type {string[]} */ (ids).flatMap((id, i) => {
        const [left, top] = [across.l2p(x[i]), down.l2p(y[i])];
        if (!(left >= 0 && left <= across._length && top >= 0 && top <= down._length)) return [];
        return { id, panel, x: across._offset + left, y: down._offset + top, hover: hovertext[i] };
      });
    });
  }

  /** @param {Point[]} points */
  current(points = this.at ? this.points() : []) {
    return points.find(({ id, panel }) => id === this.at?.id && panel === this.at.panel);
  }

  /** @param {PointerEvent} event */
  onPress({ pointerType, clientX, clientY }) {
    this.touching = pointerType === "touch";
    this.pressedAt = { x: clientX, y: clientY };
    this.root.classList.toggle("cv-touched", this.touching);
    if (!this.touching) this.moveTo(undefined);
  }

  /** @param {PointerEvent} event */
  onRelease(event) {
    const moved = Math.hypot(event.clientX - this.pressedAt.x, event.clientY - this.pressedAt.y);
    if (!this.touching || moved > STEADY || targetOf(event).closest(".legend, .modebar")) return;
    const box = this.root.getBoundingClientRect();
    const magnified = box.width / this.root.offsetWidth;
    const place = { x: (event.clientX - box.left) / magnified, y: (event.clientY - box.top) / magnified };
    this.moveTo(nearest(this.points(), place, FINGER));
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const onPlot = targetOf(event) === this.chart.plot;
    if (event.ctrlKey || event.metaKey || event.altKey || !this.chart.frames.shown) return;
    if (event.key === "Escape" && this.at) this.close();
    else if (!onPlot) return;
    else if (event.key === "Enter" && this.at) this.click();
    else if (event.key === " " && this.at) this.toggleSelection();
    else if (event.key in DIRECTIONS || ["PageUp", "PageDown", "Home", "End"].includes(event.key)) this.move(event.key);
    else return;
    event.preventDefault();
  }

  /** @param {string} key */
  move(key) {
    this.root.classList.remove("cv-touched");
    const points = this.points();
    const from = this.current(points);
    const index = from ? points.indexOf(from) : -1;
    /** @type {Record<string, number>} */
    const inOrder = { Home: 0, End: -1, PageDown: (index + 1) % points.length, PageUp: Math.max(index, 0) - 1 };
    if (key in inOrder) this.moveTo(points.at(inOrder[key]));
    else if (from) this.moveTo(nextInDirection(points, from, DIRECTIONS[key]) ?? from);
    else this.moveTo(nearest(points, { x: this.root.offsetWidth / 2, y: this.root.offsetHeight / 2 }));
  }

  /** @param {Point | undefined} point */
  moveTo(point) {
    this.at = point ? { id: point.id, panel: point.panel } : null;
    this.draw();
    if (!point) return;
    const { runs, group } = readHoverText(point.hover);
    const states = [this.pinned?.includes(point.id) && "Pinned", this.isSelected() && "Selected"];
    this.spoken.textContent = [runs.join(""), group, ...states].filter(Boolean).join(" · ");
    this.ring.scrollIntoView({ block: "nearest" });
  }

  close() {
    if (this.card.contains(document.activeElement)) this.chart.plot.focus({ preventScroll: true });
    this.moveTo(undefined);
  }

  isSelected() {
    return this.chart.report.selected.includes(this.at?.id ?? "");
  }

  click() {
    if (!this.at) return;
    this.spoken.textContent = this.pinned ? (this.pinned.includes(this.at.id) ? "Unpinned" : "Pinned") : "Shown";
    this.chart.click(this.at.id);
  }

  toggleSelection() {
    if (!this.at) return;
    const { id } = this.at;
    const others = this.chart.report.selected.filter((other) => other !== id);
    this.chart.select(this.isSelected() ? others : [...others, id]);
    const count = this.chart.report.selected.length;
    this.spoken.textContent = `${this.isSelected() ? "Selected" : "No longer selected"}; ${count} in all`;
    this.draw();
  }

  /** Keeps the ring on its point, and the card in the other half of the map. */
  place() {
    const point = this.current();
    this.ring.hidden = this.card.hidden = !point;
    if (!point) return point;
    this.ring.style.translate = `${point.x}px ${point.y}px`;
    const panel = this.chart.plot._fullLayout[`yaxis${point.panel.slice(1)}`];
    const above = point.y > panel._offset + panel._length / 2;
    this.card.style.top = `${above ? panel._offset : panel._offset + panel._length}px`;
    this.card.classList.toggle("cv-below", !above);
    return point;
  }

  draw() {
    const point = this.place();
    if (!point) return;
    const { runs, group } = readHoverText(point.hover);
    renderIfChanged(find(this.card, "p"), point.hover, () => [
      ...runs.map((run, i) => (i % 2 ? element("b", {}, run) : run)),
      group && element("i", {}, group),
    ]);
    const click = this.pinned ? (this.pinned.includes(point.id) ? "Unpin" : "Pin") : "Show its line";
    /** @type {[HTMLElement, string, string][]} */
    const buttons = [
      [this.buttons.click, click, "Enter"],
      [this.buttons.select, this.isSelected() ? "Deselect" : "Select", "Space"],
    ];
    for (const [button, text, key] of buttons) {
      renderIfChanged(button, text, () => [text, element("kbd", { ariaHidden: "true" }, key)]);
    }
  }
}
