"""Checking a page as it stands in a browser: what overlaps or is cut off, and what axe-core finds."""

from tests.support import ROOT, unavailable

AXE = ROOT / "node_modules" / "axe-core" / "axe.min.js"
# Faults in Streamlit's own markup: the rule, and a piece of the element's HTML.
_OF_STREAMLIT = [("presentation-role-conflict", "stFileUploaderDropzo")]

_LAYOUT_FAULTS = """within => {
  const all = (root, selector) => [...root.querySelectorAll(selector)].filter(node => node.checkVisibility());
  const root = document.querySelector(within), edge = root.getBoundingClientRect(), faults = [];
  const name = node => JSON.stringify(node.textContent.trim().slice(0, 40));
  if (root.scrollWidth > root.clientWidth + 1) faults.push(`the page scrolls sideways to ${root.scrollWidth}`);
  for (const node of all(root, "button, input:not([type=file]), .cv-table, h1, h2, .cv-summary")) {
    const box = node.getBoundingClientRect();
    if (box.width > 1 && box.right > edge.right + 1) faults.push(`${node.localName} ${name(node)} is cut off`);
  }
  for (const table of all(root, ".cv-table")) {
    if (table.offsetWidth > table.parentElement.clientWidth + 1) faults.push(`table ${name(table)} is too wide`);
  }
  for (const plot of all(root, ".js-plotly-plot")) {
    const frame = plot.querySelector(".main-svg").getBoundingClientRect();
    const upright = text => !/rotate\\((?!-?(0|90|180),)/.test(text.getAttribute("transform") ?? "");
    const texts = all(plot, "text:not(.hoverlayer *)").filter(text => text.textContent.trim());
    const boxes = texts.map(text => text.getBoundingClientRect());
    if (frame.right > edge.right + 1) faults.push("a figure is wider than the page");
    boxes.forEach((box, i) => {
      const beyond = [frame.left - box.left, box.right - frame.right, frame.top - box.top, box.bottom - frame.bottom];
      if (Math.max(...beyond) > 3) faults.push(`${name(texts[i])} is cut off`);
      boxes.slice(0, i).forEach((other, j) => {
        const across = Math.min(box.right, other.right) - Math.max(box.left, other.left);
        const down = Math.min(box.bottom, other.bottom) - Math.max(box.top, other.top);
        // A line of type is a third taller than its letters.
        const overlapping = across > 1 && down > 0.3 * Math.min(box.height, other.height, 20);
        if (overlapping && upright(texts[i]) && upright(texts[j])) {
          faults.push(`${name(texts[i])} overlaps ${name(texts[j])}`);
        }
      });
    });
  }
  return faults;
}"""


def layout_faults(page, within):
    """Of the element with this selector: what lies beyond its right edge, and figures' words that collide."""
    return page.evaluate(_LAYOUT_FAULTS, within)


def accessibility_faults(page, **options):
    """A line for each element that breaks one of axe's rules. `options` are those of `axe.run`."""
    if not AXE.exists():
        unavailable("no axe-core: run `npm ci`")
    if not page.evaluate("'axe' in window"):
        page.evaluate(f"{AXE.read_text('utf-8')}; null")
    found = page.evaluate("options => axe.run({resultTypes: ['violations'], ...options})", options)
    return [
        f"{rule['id']}: {node['html'][:200]} {node['failureSummary'].splitlines()[1].strip()}"
        for rule in found["violations"]
        for node in rule["nodes"]
        if not any(rule["id"] == name and mark in node["html"] for name, mark in _OF_STREAMLIT)
    ]
