"""What a map's points can be coloured by."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd

from ctxviz.data.dataset import USE_COLUMNS, Dataset
from ctxviz.data.wordnet import sense_names
from ctxviz.figures.map.points import Colouring, by_category, by_number, one_colour
from ctxviz.figures.theme import Style, category_styles
from ctxviz.runtime.errors import CtxvizError, suggest

NO_COLOUR, FORM = "none", "form"
_FEWEST_FOR_A_SCALE = 9  # distinct numbers in a column; fewer are categories


def colour_choices(data: Dataset) -> list[str]:
    """The default comes first."""
    own = [name for name in data.uses if name not in (*USE_COLUMNS, "sense") and data.uses[name].notna().any()]
    several_words = ["word"] if data.uses["word"].nunique() > 1 else []
    senses = ["sense"] if data.has_senses else []
    return list(dict.fromkeys([*several_words, *senses, NO_COLOUR, FORM, *own, "word"]))


class Colours:
    """Each use's value in one column: `numbers` for a scale, or `names` with their `styles`, or neither."""

    def __init__(
        self, data: Dataset, column: str, fixed_styles: Mapping[str, Callable[[Dataset], Mapping[str, Style]]]
    ) -> None:
        """`fixed_styles` has the columns whose values keep their colours whatever uses are shown."""
        choices = colour_choices(data)
        self.column, self._count = column or choices[0], len(data)
        if self.column not in choices:
            raise CtxvizError(f"These uses have no column {column!r} to colour by. {suggest(column, choices)}")
        self.names: pd.Series | None = None
        self.numbers: pd.Series | None = None
        if self.column in data.uses:
            values = data.uses[self.column].astype("string")
            self.numbers = None if self.column in (*fixed_styles, "word") else _as_numbers(values)
            self.names = values if self.numbers is None else None
        elif self.column == FORM:
            self.names = pd.Series(data.forms, dtype="string").str.lower()
        self.categories: list[str] = [] if self.names is None else list(self.names.value_counts().index)
        self.styles = fixed_styles.get(self.column, lambda _: category_styles(self.categories))(data)
        self.glosses = sense_names(data) if self.column == "sense" else {}

    def colouring(self, highlight: Sequence[str], rows: np.ndarray | None = None) -> Colouring:
        """With `rows`, of only those uses, in the colours that they have among all."""
        colouring = self._of_all(highlight)
        return colouring if rows is None else colouring.of(rows)

    def _of_all(self, highlight: Sequence[str]) -> Colouring:
        for name in highlight:
            if name not in self.categories:
                remedy = suggest(name, self.categories) if self.categories else "Colour by a column of names first."
                raise CtxvizError(f"There is no {name!r} to highlight. {remedy}")
        if self.numbers is not None:
            return by_number(self.numbers, self.column)
        if self.names is None:
            return one_colour(self._count)
        return by_category(self.names, self.styles, highlight, self.glosses)


def _as_numbers(values: pd.Series) -> pd.Series | None:
    if values.nunique() < _FEWEST_FOR_A_SCALE:
        return None
    numbers = pd.to_numeric(values, errors="coerce").astype(float)
    return numbers if np.isfinite(numbers).sum() == values.notna().sum() else None
