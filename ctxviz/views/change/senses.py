"""One word's senses on the Change page: people's labels, else the data's own, else the model's tags or clusters."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ctxviz.analysis.change.examples import SURE, confidence_of
from ctxviz.analysis.change.ranking import embedded
from ctxviz.analysis.senses.verdict import pair_scorer
from ctxviz.cache.key import model_key
from ctxviz.cache.memory_cache import MemoryCache
from ctxviz.data.wordnet import find_wordnet, sense_names, with_glosses
from ctxviz.figures.theme import Style, category_styles
from ctxviz.runtime.errors import CtxvizError
from ctxviz.runtime.wording import counted
from ctxviz.views.change.grouped import GroupedUses, grouped_uses
from ctxviz.views.change.options import ChangeOptions
from ctxviz.views.senses.clusters import ClustersView
from ctxviz.views.senses.tags.columns import CONFIDENCE, TAG, tag_styles
from ctxviz.views.senses.tags.files import NONE_OF_THESE
from ctxviz.views.sources import source_id
from ctxviz.workspace.labels import TEAM, read_snapshot
from ctxviz.workspace.labels.inventory import NON_SENSES, NOT_THIS_WORD

ORIGINS = {
    "labels": "people’s labels",
    "data": "the data’s own",
    "tags": "the model’s tags, where no person gave a label",
    "clusters": "the model’s clusters",
}
_REMEDIES = {
    "labels": "People have not labelled uses of “{word}” in two groups. Label some on the Senses page.",
    "data": "The data has no senses of its own for “{word}” in two groups.",
    "tags": "The model has not tagged “{word}” here. Tag the rest on the Senses page first.",
}
_ENOUGH_LABELS = 20  # to be preferred, where they are fewer than half of the uses
_POINTS = MemoryCache(8)


@dataclass(frozen=True, kw_only=True)
class WordSenses:
    """The uses of one word that have a sense which no person has ruled out. Every array has a row for each of them."""

    word: str
    uses: GroupedUses
    senses: np.ndarray  # a place in `keys`
    keys: list[str]  # the senses as tables name them
    names: dict[str, str]  # by key, what a reader is shown
    styles: dict[str, Style]  # by key
    points: np.ndarray  # (uses, width), in the sense space
    confidence: np.ndarray
    checked: np.ndarray  # whether a person chose this sense for this very use
    labels: np.ndarray  # a person's label, or None
    origin: str  # a key of ORIGINS
    offered: tuple[str, ...]  # the origins that there are
    notes: tuple[str, ...]  # the first says where the senses come from, and which uses are left out


def word_senses(view: ChangeOptions) -> WordSenses:
    uses = _uses_of_the_word(view)
    word, frame = uses.data.uses["word"].iloc[0], uses.data.uses
    people = _peoples_labels(view, uses)
    labels = people["label"].mask(people["label"].isin(NON_SENSES))
    given = {"labels": labels, "data": _own_senses(uses)}
    if TAG in frame:
        given["tags"] = labels.fillna(frame[TAG].mask(frame[TAG] == NONE_OF_THESE))
    given = {origin: senses for origin, senses in given.items() if len(set(uses.groups[senses.notna()])) > 1}
    origin = _origin(view, given, word)
    vectors = view.vectors_of(uses.data)
    scorer = pair_scorer(vectors)
    key = model_key(view, "sense space points", options=(scorer.id,), data=uses.data)
    points = _POINTS.get(key, lambda: embedded(vectors, scorer))
    if origin == "clusters":
        senses, names, styles = _clusters(view, uses)
    else:
        senses = given[origin]
        names, styles = _names_and_styles(view, uses, senses, origin, people.attrs["order"])
    kept = (senses.notna() & (people["label"] != NOT_THIS_WORD)).to_numpy()
    _check_groups(uses.groups[kept], word)
    codes = pd.factorize(senses[kept])[0]
    labelled = (people["single"] & (labels == senses)).to_numpy()[kept] | (origin == "data")
    confidence = confidence_of(points[kept], scorer, codes, uses.groups[kept], labelled)
    if origin == "tags":
        confidence = np.fmin(confidence, frame[CONFIDENCE].mask(labels.notna()).to_numpy(float)[kept])
    agreement = _agreement(senses[kept], labels[kept], confidence >= SURE) * people["single"].to_numpy()[kept]
    upheld, rows = agreement >= 0, np.flatnonzero(kept)[agreement >= 0]
    _check_groups(uses.groups[rows], word)
    keys = [name for name in styles if name in set(senses.iloc[rows])]
    notes = [f"Senses are {ORIGINS[origin]}."]
    if origin in ("labels", "tags") and (in_bulk := int((labels.notna() & ~people["single"]).iloc[rows].sum())):
        notes[0] += f" {in_bulk:,} of {len(rows):,} were labelled in bulk, as by accepting a cluster, not one by one."
    if not kept.all():
        notes.append(f"Left out for having no sense: {counted(int((~kept).sum()), 'use')} of {len(kept):,}.")
    if not upheld.all():
        notes.append(f"Ruled out and not counted, as a person gave another sense: {counted((~upheld).sum(), 'use')}.")
    if origin in ("data", "clusters") and view.senses == "auto" and labels.notna().any():
        notes.append(f"People have labelled only {counted(int(labels.notna().sum()), 'use')}, too few to count shares.")
    return WordSenses(
        word=word,
        uses=uses.take(rows),
        senses=pd.Index(keys).get_indexer(senses.iloc[rows]),
        keys=keys,
        names=names,
        styles=styles,
        points=points[rows],
        confidence=np.where(agreement > 0, 1.0, confidence)[upheld],
        checked=agreement[upheld] > 0,
        labels=labels.astype(object).where(labels.notna(), None).to_numpy()[rows],
        origin=origin,
        offered=(*given, "clusters"),
        notes=(" ".join(notes), *uses.notes, *filter(None, [scorer.note]), *vectors.notices),
    )


def _check_groups(groups: np.ndarray, word: str) -> None:
    if len(set(groups)) < 2:
        raise CtxvizError(
            f"The uses of “{word}” that have a sense are all in one group. Choose another word or column."
        )


def _uses_of_the_word(view: ChangeOptions) -> GroupedUses:
    """Asking for "bank" also finds "Bank", which has senses of its own."""
    uses = grouped_uses(view, view.word, view.limit)
    sizes = uses.data.uses["word"].value_counts()
    if len(sizes) > 1 and len(view.word) != 1:
        raise CtxvizError(f"This is shown for one word at a time, and there are {len(sizes):,}. Choose one.")
    word = view.word[0] if view.word and view.word[0] in sizes else sizes.index[0]
    return uses if len(sizes) == 1 else uses.take(np.flatnonzero(uses.data.uses["word"] == word))


def _peoples_labels(view: ChangeOptions, uses: GroupedUses) -> pd.DataFrame:
    """For each use, its `label` and whether that was given to it `single`. `attrs["order"]` has the senses in order."""
    frame, whose = uses.data.uses, view.labels or TEAM
    snapshots = [read_snapshot(source_id(ref, view.language), frame["word"].iloc[0]) for ref in uses.sources]
    names = [s.team if whose == TEAM else {use: label.name for use, label in s.by(whose).items()} for s in snapshots]
    single = [{(label.use_key, label.name) for label in s.labels if label.mode != "bulk"} for s in snapshots]
    places = list(zip(uses.source_numbers.tolist(), frame["use_key"], strict=True))
    table = pd.DataFrame(
        {
            "label": pd.Series([names[source].get(key) for source, key in places], dtype="str"),
            "single": [(key, names[source].get(key)) in single[source] for source, key in places],
        }
    )
    table.attrs["order"] = [name for snapshot in snapshots for name in snapshot.inventory.colour_order]
    return table


def _own_senses(uses: GroupedUses) -> pd.Series:
    """Numbers that two sources give their clusters need not mean the same."""
    senses = uses.data.uses.reindex(columns=["sense"])["sense"].astype("str")
    incomparable = len(uses.sources) > 1 and senses.dropna().str.fullmatch(r"-?\d+").all()
    return senses.mask(np.full(len(senses), incomparable))


def _origin(view: ChangeOptions, given: dict[str, pd.Series], word: str) -> str:
    if view.senses != "auto":
        if view.senses not in (*given, "clusters"):
            raise CtxvizError(_REMEDIES[view.senses].format(word=word))
        return view.senses
    if "labels" in given:
        labelled = given["labels"].notna()
        if labelled.mean() >= 0.5:
            return "labels"
        if "tags" in given:
            return "tags"
        if labelled.sum() >= _ENOUGH_LABELS or view.labels:
            return "labels"
    return next((origin for origin in ("data", "tags") if origin in given), "clusters")


def _clusters(view: ChangeOptions, uses: GroupedUses) -> tuple[pd.Series, dict[str, str], dict[str, Style]]:
    analysis = view.turned_into(ClustersView).analysis(uses.data)
    names = {}
    for numbered in analysis.cards():
        key = f"Cluster {numbered.number}"
        names[key] = f"{numbered.card.name} ({key.lower()})" if numbered.card.name else key
    senses = pd.Series(analysis.clusters()).map(dict(enumerate(names))).astype("str")
    return senses, names, category_styles(names)


def _names_and_styles(
    view: ChangeOptions, uses: GroupedUses, senses: pd.Series, origin: str, label_order: list[str]
) -> tuple[dict[str, str], dict[str, Style]]:
    """A sense has the colour that it has on the other pages."""
    if origin == "data":
        glosses = sense_names(with_glosses(uses.data, find_wordnet), characters=36)
        names = {key: f"Sense {key}" if key.isdecimal() else glosses[key] for key in glosses}
        return names, replace(view, labels="").sense_styles(uses.data)
    tagged = [name for name in tag_styles(view.source, uses.data) if name != NONE_OF_THESE]
    styles = category_styles([*label_order, *tagged, *senses.dropna()])
    return {name: name for name in styles}, styles


def _agreement(senses: pd.Series, labels: pd.Series, sure: np.ndarray) -> np.ndarray:
    """For each use, 1 if its label means its sense, -1 if it means another, and 0 if it has none or that is unknown.

    A sense goes by its own name where people use that. Otherwise, as a cluster does, it goes by the commonest label
    of its other sure uses, so that no use vouches for itself.
    """
    sense_of, label_of, has_label = senses.to_numpy(object), labels.to_numpy(object), labels.notna().to_numpy()
    used = set(label_of[has_label])
    votes = {sense: Counter(label_of[has_label & sure & (sense_of == sense)]) for sense in set(sense_of)}
    agreement = np.zeros(len(senses), int)
    for row in np.flatnonzero(has_label):
        sense, label = sense_of[row], label_of[row]
        others = Counter([sense]) if sense in used else votes[sense] - Counter([label] if sure[row] else [])
        if others:
            agreement[row] = 1 if others[label] == max(others.values()) else -1
        elif label in votes:  # the name of another sense
            agreement[row] = -1
    return agreement
