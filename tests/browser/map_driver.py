"""Reading and working a map in a browser. Also used by the benchmarks."""

from tests.browser.driver import PATIENCE_MS

_PLOT = "document.querySelector('.cv-map-plot')"


def wait_for_title(page, text):
    """Until a label of the figure, such as a panel's title, holds this text."""
    page.wait_for_function(
        f"text => {_PLOT}?._fullLayout?.annotations?.some(label => label.text.includes(text))",
        arg=text,
        timeout=PATIENCE_MS,
    )


def wait_for_layers(page):
    page.locator(".cv-map-player:not([inert])").wait_for()


def labels(page):
    return page.locator(".cv-map .annotation-text").all_text_contents()


def points(page):
    """Each use's place in the window, in the first panel, by its id."""
    return page.evaluate(
        f"""() => {{
          const plot = {_PLOT}, box = plot.getBoundingClientRect(), {{ xaxis, yaxis }} = plot._fullLayout;
          const magnified = box.width / plot.offsetWidth;
          const at = (axis, value) => magnified * (axis._offset + axis.l2p(value));
          const traces = plot.data.filter(trace => trace.meta === "uses" && (trace.xaxis ?? "x") === "x");
          return Object.fromEntries(traces.flatMap(({{ ids, x, y }}) =>
            ids.map((id, i) => [id, [box.left + at(xaxis, x[i]), box.top + at(yaxis, y[i])]])));
        }}"""
    )


def marked_points(page):
    """The ids of the uses that are drawn as selected."""
    return set(
        page.evaluate(
            f"""() => {_PLOT}.data.filter(trace => trace.meta === "uses")
                 .flatMap(trace => (trace.selectedpoints ?? []).map(i => trace.ids[i]))"""
        )
    )


def left_part(page):
    """The corners of a loop round about half of the points, and the ids of those inside."""
    places = points(page)
    xs, ys = sorted(x for x, _ in places.values()), [y for _, y in places.values()]
    middle = range(len(xs) // 3, 2 * len(xs) // 3)
    gap = max(middle, key=lambda i: xs[i + 1] - xs[i])
    left, right, top, bottom = xs[0] - 8, round((xs[gap] + xs[gap + 1]) / 2), min(ys) - 8, max(ys) + 8
    corners = [(left, top), (right, top), (right, bottom), (left, bottom), (left, top + 5)]
    return corners, {use for use, (x, _) in places.items() if x < right}


def draw_lasso(page, corners):
    """The button stays down."""
    page.mouse.move(*corners[0])
    page.mouse.down()
    for corner in corners[1:]:
        page.mouse.move(*corner)


def go_to_layer(page, layer):
    layers = page.evaluate("document.querySelector('.cv-map').chart.frames.names")
    page.get_by_role("slider", name="Layer").fill(str(layers.index(str(layer))))
    wait_at_rest(page)


def wait_at_rest(page):
    """Until the glide is over."""
    page.wait_for_function(
        """() => {
          const { frames } = document.querySelector('.cv-map').chart;
          return frames.shown === frames.poses.get(frames.name) && !frames.sketch.canvas.isConnected;
        }"""
    )
