"""How one word changed: its senses' shares in each group, the groups' maps, and the uses that date each sense."""

import math
from functools import cached_property

import numpy as np
import pandas as pd

from ctxviz.analysis.change.examples import MAX_DOUBTFUL, SURE, dating_examples, typical_examples
from ctxviz.analysis.change.shares import MIN_SENSE, SenseChange, sense_changes, sense_shares
from ctxviz.analysis.projection.plane import project_plane
from ctxviz.data.dates import years_of
from ctxviz.data.groups import date_column
from ctxviz.data.marked_sentence import MarkedSentence, marked_use
from ctxviz.data.tables.table import cell_text
from ctxviz.figures.change import maps_figure, shares_figure
from ctxviz.figures.map.points import by_category
from ctxviz.figures.theme import GREY, Style
from ctxviz.figures.typeset import Cell, TypesetTable
from ctxviz.runtime.wording import counted, percent
from ctxviz.views.base import Result
from ctxviz.views.change.grouped import are_periods, halves_in_words
from ctxviz.views.change.options import ChangeOptions
from ctxviz.views.change.ranking import FEW_USES
from ctxviz.views.change.senses import word_senses
from ctxviz.views.site_wording import static_warning

SENSES_DRAWN = 6
MAPS_DRAWN = 12
_CHANGES_NAMED = 3
_LONG_GAP, _SHORTEST_GAP = 0.25, 10  # a gap is mentioned from this share of the whole time, and from so many years
_RARER, _RARER_STYLE = "Rarer senses", Style(GREY, "circle")
_ROLES = {"earlier": "Doubtful, earlier", "later": "Doubtful, later", "likeliest": "Doubtful; none is sure"}


class WordChange:
    """The three results about one word, which share its senses."""

    def __init__(self, view: ChangeOptions) -> None:
        self.view, self.found = view, word_senses(view)
        self.uses, self.word = self.found.uses, self.found.word
        self.caption = view.caption(self.uses.data)

    @cached_property
    def changes(self) -> list[SenseChange]:
        found, uses = self.found, self.uses
        sure, ordered = found.confidence >= SURE, uses.grouping.ordered
        return sense_changes(
            found.senses, uses.groups, uses.documents.numbers, sure, ordered=ordered, seed=self.view.seed
        )

    @cached_property
    def shown(self) -> list[int]:
        """The senses that are drawn and dated: those that changed, then the commonest."""
        sizes = np.bincount(self.found.senses)
        common = [
            int(sense) for sense in np.argsort(-sizes, kind="stable") if sizes[sense] >= min(MIN_SENSE, sizes.max())
        ]
        return sorted(list(dict.fromkeys([*(change.sense for change in self.changes), *common]))[:SENSES_DRAWN])

    def shares(self) -> Result:
        found, grouping = self.found, self.uses.grouping
        table = sense_shares(found.senses, self.uses.groups, self.uses.documents.numbers)
        trends = table["sense"].map({change.sense: change.trend for change in self.changes})
        table = table.assign(sense=[found.keys[sense] for sense in table["sense"]], trend=trends)
        named = {"name": table["sense"].map(found.names)} if any(found.names[key] != key for key in found.keys) else {}
        styles = {found.keys[sense]: found.styles[found.keys[sense]] for sense in self.shown}
        notes = [found.notes[0], "Lines are 95% intervals, and a larger marker stands for more uses."]
        if hidden := len(found.keys) - len(self.shown):
            notes.append(f"The table also has {counted(hidden, 'rarer sense')}.")
        return Result(
            title=f"Senses of “{self.word}” {self.uses.between}",
            summary=self._changes_in_words(),
            table=table.assign(group=[grouping.names[group] for group in table["group"]], origin=found.origin, **named),
            figure=shares_figure(table, grouping, styles, found.names, columns=2 if len(styles) == 4 else 3),
            notes=(*notes, self.uses.documents.note, *found.notes[1:]),
            caption=self.caption,
        )

    def maps(self) -> Result:
        found, uses, names = self.found, self.uses, self.uses.grouping.names
        plane = project_plane(found.points, method="pca", normalise="none", seed=self.view.seed)
        senses = np.array(found.keys, dtype=object)[found.senses]
        rare = ~np.isin(found.senses, self.shown)
        styles = {**{found.keys[sense]: found.styles[found.keys[sense]] for sense in self.shown}, _RARER: _RARER_STYLE}
        drawn = np.flatnonzero(np.isin(uses.groups, pd.Series(uses.groups).value_counts().index[:MAPS_DRAWN]))
        colouring = by_category(np.where(rare, _RARER, senses)[drawn], styles, glosses=found.names)
        parts = (uses.data.take(drawn), plane.points[drawn], uses.groups[drawn], names, colouring)
        kept = ""
        if near := plane.kept:
            kept = f", which keeps {near.share:.0%} of their nearest neighbours (by chance, {percent(near.chance)})"
        cut = (f"The {MAPS_DRAWN} largest groups are drawn; the table has all.",) if len(drawn) < len(senses) else ()
        place = {"group": [names[group] for group in uses.groups], "sense": senses, "x": plane.points[:, 0]}
        return Result(
            title=f"Uses of “{self.word}” {uses.between}",
            summary=f"Each panel colours one group’s uses, with the others in grey, on one plane (PCA){kept}.",
            table=uses.data.uses[["id", "sentence", "start", "end"]].assign(**place, y=plane.points[:, 1]),
            figure=maps_figure(*parts, columns=4),
            notes=(found.notes[0], *cut),
            caption=self.caption,
        )

    def examples(self) -> Result:
        table = self.example_table
        dated = bool(self._date_column)
        header = (
            Cell("Sense"),
            Cell("Date" if dated else "Group"),
            Cell(),
            Cell("Use"),
            Cell("Confidence", number=True),
        )
        blocks = []
        for key, own in table.groupby("sense", sort=False):
            texts = map(example_cells, own.to_dict("records"))
            lines = [(Cell(when), Cell(role), Cell(line), Cell(sure, number=True)) for when, role, line, sure in texts]
            head = Cell(self.found.names[str(key)], self.found.styles[str(key)].colour, rows=len(lines), strong=True)
            blocks.append(((head, *lines[0]), *lines[1:]))
        rule = f"A use dates its sense only if a person checked it or its confidence is {SURE:.0%} or more."
        rules = [rule, *self._about_doubtful_uses()] if dated else []
        sampled = ("Earlier or later uses may lie outside the sample.",) if dated and self.uses.is_sample else ()
        return Result(
            title=f"{'Earliest and latest' if dated else 'Typical'} uses of each sense of “{self.word}”",
            summary=self._dates_in_words()
            if dated
            else "The data has no dates, so these are each group’s most typical sure uses, or else its likeliest.",
            table=table.drop(columns=["use_key", "source"]),
            typeset=TypesetTable(header, tuple(blocks)),
            notes=(self.found.notes[0], *rules, *sampled),
            caption=self.caption,
        )

    @cached_property
    def example_table(self) -> pd.DataFrame:
        found, frame = self.found, self.uses.data.uses
        when = np.array([self.uses.grouping.names[group] for group in self.uses.groups], dtype=object)
        if self._date_column:
            when = frame[self._date_column].map(cell_text).to_numpy(object)
        picks = []
        for sense in self.shown:
            rows = np.flatnonzero(found.senses == sense)
            dating = dating_examples(rows, self._years, found.confidence)
            picks += dating or typical_examples(rows, self.uses.groups, found.confidence, found.points)[:MAPS_DRAWN]
        rows = np.array([row for row, _ in picks])
        about = {
            "sense": [found.keys[sense] for sense in found.senses[rows]],
            "role": [role for _, role in picks],
            "when": when[rows],
            "confidence": found.confidence[rows],
            "checked": found.checked[rows],
            "label": found.labels[rows],
            "source": [self.uses.sources[number] for number in self.uses.source_numbers[rows]],
        }
        own = frame.iloc[rows].reindex(columns=["id", "sentence", "start", "end", "parts", "use_key"])
        return pd.concat([pd.DataFrame(about), own.dropna(axis=1, how="all").reset_index(drop=True)], axis=1)

    @cached_property
    def _date_column(self) -> str:
        return date_column(self.uses.data.uses, self.uses.grouping.column)

    @cached_property
    def _years(self) -> np.ndarray:
        """Each use's date, or NaN."""
        frame = self.uses.data.uses
        if not self._date_column:
            return np.full(len(frame), math.nan)
        return years_of(frame[self._date_column].map(cell_text), any_number=True)

    @cached_property
    def _gap(self) -> tuple[int, int] | None:
        """The years on either side of a long stretch with no uses."""
        years = np.unique(np.floor(self._years[np.isfinite(self._years)]))
        if len(years) < 3 or np.diff(years).max() < max(_LONG_GAP * np.ptp(years), _SHORTEST_GAP):
            return None
        before = np.diff(years).argmax()
        return int(years[before]), int(years[before + 1])

    def _gap_in_words(self) -> str:
        return " There is no use here between {} and {}.".format(*self._gap) if self._gap else ""

    def _about_doubtful_uses(self) -> list[str]:
        if not self.example_table["role"].isin(list(_ROLES)).any():
            return []
        notes = [f"Of the doubtful uses beyond each end, the outermost {MAX_DOUBTFUL} are listed."]
        if self.found.origin == "clusters":
            notes.append("To settle a doubtful use, label it and also a sure use of its cluster.")
        return notes

    def _changes_in_words(self) -> str:
        if self.found.origin == "clusters" and self.view.info.is_static:
            return static_warning(self.view.info)
        if len(self.found.keys) == 1:
            size = len(self.uses.data)
            if self.found.origin == "clusters":
                return f"The model does not divide these {size:,} uses into senses, so it shows no difference."
            return f"All {size:,} uses that are counted have one sense, in every group."
        if not self.changes:
            return self._no_change_in_words()
        said = [self._change_in_words(change) for change in self.changes[:_CHANGES_NAMED]]
        if more := len(self.changes) - len(said):
            verb = "changed" if are_periods(self.uses.grouping) else "differs" if more == 1 else "differ"
            said.append(f"{counted(more, 'other sense')} {verb} too.")
        return " ".join(said) + (self._gap_in_words() if self.uses.grouping.is_time else "")

    def _no_change_in_words(self) -> str:
        sizes = pd.Series(self.uses.groups).value_counts()
        # Groups with an order are tested as two halves, in which a rise and a fall cancel out.
        halves = self.uses.grouping.ordered and len(sizes) > 2
        between = f"{halves_in_words(self.uses.grouping)} half of the uses" if halves else "the groups"
        few = f", but with only {sizes.sum()} uses even a large difference may not show" * bool(sizes.sum() < FEW_USES)
        return f"No sense’s share differs between {between} by more than chance would give{few}."

    def _change_in_words(self, change: SenseChange) -> str:
        grouping, name = self.uses.grouping, self.found.names[self.found.keys[change.sense]]
        there, elsewhere = percent(change.share_there), percent(change.share_elsewhere)
        group = grouping.names[change.groups[0]]
        group = f"{grouping.column} {group}" if len(group) < 4 else group
        if not grouping.ordered:
            how = "belongs to" if change.trend == "only" else "is commoner in"
            return f"“{name}” {how} {group}: {there} of the uses there, against {elsewhere} elsewhere."
        since = f"in {group}" if len(change.groups) == 1 else f"from {group.partition('–')[0]} on"
        if not are_periods(grouping):
            how = "commoner" if change.share_there > change.share_elsewhere else "rarer"
            return f"“{name}” is {how} {since}: {there} of the uses there, against {elsewhere} elsewhere."
        verb = {"gained": "was gained", "lost": "was lost"}.get(change.trend, change.trend)
        return f"“{name}” {verb}: {elsewhere} of uses before, {there} {since}."

    def _dates_in_words(self) -> str:
        """Of a sense that was gained or lost, else of all together. A gap in the data may hide the true date."""
        table = self.example_table
        for change in self.changes:
            role = {"gained": "earliest", "lost": "latest"}.get(change.trend)
            key = self.found.keys[change.sense]
            if role and len(ends := table[(table["sense"] == key) & table["role"].str.contains(role)]):
                name, when = self.found.names[key], ends["when"].iloc[0]
                return f"The {role} sure use of “{name}” here is from {when}.{self._gap_in_words()}"
        if not table["role"].str.contains("earliest").any():
            return "No use is sure enough to date its sense. These are the likeliest, and are worth checking."
        check = "; the doubtful ones are worth checking" if table["role"].isin(list(_ROLES)).any() else ""
        return f"These are the first and last sure uses in this data, not in the language{check}.{self._gap_in_words()}"


def example_cells(example: dict) -> tuple[str, str, MarkedSentence, str]:
    """When, what kind of example, the sentence and the confidence, as a reader is shown them."""
    line = marked_use(example, context=70)
    # Rounded down, so that a doubtful use never reads as a sure one.
    confidence = "checked" if example["checked"] else f"{min(99, math.floor(100 * example['confidence']))}%"
    if isinstance(example["label"], str) and example["label"] != example["sense"]:
        confidence += f", labelled “{example['label']}”"
    role = _ROLES.get(example["role"], "" if example["role"] == "surest" else example["role"].capitalize())
    return example["when"], role, line, confidence
