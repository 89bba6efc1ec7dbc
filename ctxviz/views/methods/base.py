"""`Methods`: what one view contributes to its methods paragraph."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ctxviz.models.sites import Site


@dataclass(frozen=True, kw_only=True)
class Methods:
    """Whole sentences, true of this very result. `paragraph` adds those on the models, the seed and the software."""

    data: str
    analysis: Sequence[str] = ()  # empty ones are left out
    intervals: str = ""  # empty if the view has none
    sites: Mapping[str, Sequence[Site]] = field(default_factory=dict)  # those that were read, for each model
    precision: str = ""  # where the view's own is not followed
    seeded: bool = True
