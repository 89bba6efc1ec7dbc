"""Y axes that keep their ranges while a figure of curves is drawn again from more and more uses."""

import numpy as np
import plotly.graph_objects as go

Ranges = dict[str, tuple[float, float]]  # by the name of the axis in the layout
_MARGIN = 0.06  # of a range, at each end


def hold_ranges(figure: go.Figure, earlier: Ranges) -> Ranges:
    """Gives each numeric y axis that has no range its earlier one, widened where a curve would leave it."""
    values: dict[str, list[float]] = {}
    for trace in figure.data:
        if trace.type == "scatter" and trace.y is not None:
            name = trace.yaxis or "y"
            axis = f"yaxis{(figure.layout[f'yaxis{name[1:]}'].matches or name)[1:]}"
            values.setdefault(axis, []).extend(y for y in trace.y if isinstance(y, float) and np.isfinite(y))
    ranges = {}
    for axis, found in values.items():
        if len(set(found)) > 1 and figure.layout[axis].range is None and not figure.layout[axis].autorange:
            low, high = earlier.get(axis, (np.inf, -np.inf))
            margin = _MARGIN * (max(found) - min(found))
            ranges[axis] = (
                low if low <= min(found) else min(found) - margin,
                high if high >= max(found) else max(found) + margin,
            )
            figure.layout[axis].range = ranges[axis]
    return ranges
