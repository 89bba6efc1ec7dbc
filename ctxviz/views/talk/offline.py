"""Getting ready to show a talk's views live, with no network."""

from collections.abc import Sequence
from typing import NamedTuple

from ctxviz.models.info import download, warm
from ctxviz.runtime.errors import CtxvizError
from ctxviz.runtime.progress import task
from ctxviz.runtime.wording import counted
from ctxviz.views.base import View
from ctxviz.views.talk.recipe import to_reopen
from ctxviz.workspace.talks import TalkSlide


class Readiness(NamedTuple):
    """What `prepare` made ready, and the slides that it could not."""

    views: int
    models: list[str]
    problems: list[str]

    def __str__(self) -> str:
        if not self.views and not self.problems:
            return "This talk has no figure or table, so it needs nothing."
        new = f", and the audience's input with {', '.join(self.models)}" * bool(self.models)
        ready = f"Ready without a network: {counted(self.views, 'view')}{new}."
        return "\n".join([*[ready] * bool(self.views), *self.problems])


def prepare(entries: Sequence[TalkSlide]) -> Readiness:
    """Download and load every model, and run every view so that its vectors are in the cache."""
    views, models, problems = 0, [], []
    with task("Preparing the talk", len(entries)) as advance:
        for number, entry in enumerate(entries, 1):
            try:
                if entry.recipe:
                    models += _prepare_view(to_reopen(entry.recipe))
                    views += 1
            except CtxvizError as refusal:
                problems.append(f"Slide {number} keeps its picture, but cannot be shown live. {refusal}")
            advance(1)
    return Readiness(views, list(dict.fromkeys(models)), problems)


def _prepare_view(view: View) -> list[str]:
    named = view.named("model")
    names = [download(model).name for model in named]
    view.run()
    if named:
        warm(named[0])  # a cached view loads no model, and the audience's first sentence would wait for it
    return names
