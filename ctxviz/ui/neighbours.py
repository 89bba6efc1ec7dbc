"""The table of typed sentences' nearest neighbours, as the Compare and Neighbours pages show it."""

from ctxviz.ui.growing import so_far
from ctxviz.ui.result import show
from ctxviz.ui.text import notice
from ctxviz.views.neighbours import NeighboursView, about_its_targets


def show_neighbours(view: NeighboursView) -> NeighboursView:
    """Gives the view that was shown, which may be partial."""
    with so_far(about_its_targets(view)) as view:
        show(view)
    if view.show == "static":
        notice(
            "This dataset has no uses of the target, so there are no sentences to compare it with. Search among "
            "every word on the Neighbours page, or open a corpus that has it on the Data page."
        )
    return view
