"""The vectors of a dataset's uses, a site at a time."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from ctxviz.data.dataset import Dataset
from ctxviz.extraction.loader import VectorLoader
from ctxviz.extraction.request import FLAGS
from ctxviz.models.base import ModelInfo, Pooling, Precision
from ctxviz.models.sites import Site, SiteLike, find_site

_USES_AT_ONCE = 2048


class Vectors:
    """The vectors of a dataset's uses, as `ctxviz.extract` returns them. `len(vectors)` is the number of uses.

    `vectors[9, "output"]` is a float32 array of your own, loaded when asked for, whose row i is row i of
    `vectors.data.uses`.

    Attributes:
        data: The Dataset.
        sites: Those that were extracted, as (layer, sublayer) in the model's order.
        flags: A row a use: `pieces` (how many tokens the target has), `unknown` (any is unknown to the tokeniser)
            and `truncated` (the model saw only a window of the sentence).
        notices: What a reader of these vectors should know, in sentences.
    """

    def __init__(self, data: Dataset, loader: VectorLoader) -> None:
        self.data = data
        self.sites: list[Site] = list(loader.request.sites)
        self.info: ModelInfo = loader.request.info
        self.pooling: Pooling = loader.request.pooling
        self.precision: Precision = loader.request.precision
        self._loader = loader

    def __getitem__(self, site: SiteLike) -> np.ndarray:
        return self._loader[find_site(site, self.sites)]

    # Without this Python would iterate by asking for sites 0, 1, 2 and so on.
    __iter__ = None

    def __len__(self) -> int:
        return len(self.data)

    def __repr__(self) -> str:
        return f"<Vectors of {len(self)} uses at {len(self.sites)} sites of {self.info.name}>"

    @cached_property
    def flags(self) -> pd.DataFrame:
        """A row a use: its number of `pieces`, whether any is `unknown`, whether its sentence was `truncated`."""
        frame = pd.DataFrame(self._loader[FLAGS], columns=["pieces", "unknown", "truncated"])
        return frame.astype({"pieces": "int64", "unknown": bool, "truncated": bool})

    @property
    def notices(self) -> tuple[str, ...]:
        """What a reader of these vectors should know, in plain sentences."""
        return (*self.info.notices, *self._notices_on_uses, *self._loader.notices, *self._loader.request.notices)

    @cached_property
    def _notices_on_uses(self) -> list[str]:
        name, notices = self.info.name, []
        if len(rows := np.flatnonzero(self.flags["unknown"])):
            forms = list(dict.fromkeys(self.data.forms[row] for row in rows))
            shown = ", ".join(f"“{form}”" for form in forms[:3]) + (", …" if len(forms) > 3 else "")
            notices.append(
                f"In {self._some(len(rows))} the target ({shown}) is wholly or partly unknown to {name}, "
                "so its vector says little about the word. Try a model that covers the language."
            )
        if count := int(self.flags["truncated"].sum()):
            notices.append(
                f"In {self._some(count)} the sentence is longer than {name} can read at once; "
                "it saw a window around the target."
            )
        if self.info.left_to_right and (alike := self._shared_prefixes()):
            opening = alike[0] if len(alike[0]) <= 50 else f"…{alike[0][-50:]}"
            notices.append(
                f"{name} reads left to right and sees nothing after the target. {len(alike):,} uses begin "
                f"just as another does (“{opening} …”), so their vectors are identical whatever the sense."
            )
        return notices

    def _some(self, count: int) -> str:
        return "this use" if len(self) == 1 else f"{count:,} of {len(self):,} uses"

    def _shared_prefixes(self) -> list[str]:
        """The openings, up to the end of the target, of uses that differ from another only after it."""
        uses = self.data.uses
        openings = [text[: spans[-1][1]] for text, spans in zip(uses["sentence"], self.data.spans, strict=True)]
        frame = uses[["sentence", "start"]].assign(opening=openings)
        endings = frame.groupby(["opening", "start"])["sentence"].transform("nunique")
        return frame.loc[endings > 1, "opening"].tolist()


def in_batches(vectors: Vectors, sites: Sequence[Site]) -> Iterator[tuple[np.ndarray, dict[Site, np.ndarray]]]:
    """Positions in `vectors.data.uses` with their vectors, a few at a time, so that memory does not grow with them."""
    order = vectors._loader.stored_order()
    for rows in np.array_split(order, len(order) // _USES_AT_ONCE + 1):
        yield rows, {site: vectors._loader.read(site, rows) for site in sites}
