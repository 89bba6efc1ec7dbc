"""A word's unsupervised analysis: its clusters, their descriptions (cards), WordNet matches, and a review queue."""

from dataclasses import dataclass
from functools import cached_property
from string import ascii_lowercase

import numpy as np

from ctxviz.analysis.projection.plane import Method, project_plane
from ctxviz.analysis.senses.cards.card import ClusterCard, cluster_cards
from ctxviz.analysis.senses.cards.contexts import WordContexts
from ctxviz.analysis.senses.cards.prompts import ModelGuesses, substitute_prompts, topic_prompts
from ctxviz.analysis.senses.cards.wordnet_ranking import SenseMatch, WordNetRanker, sense_illustrations
from ctxviz.analysis.senses.clusters import cluster_features
from ctxviz.analysis.senses.features import sense_features
from ctxviz.analysis.senses.review import Reviewer
from ctxviz.analysis.senses.space_files import space_of, why_no_space
from ctxviz.analysis.senses.tree import ClusterTree, cluster_tree
from ctxviz.analysis.senses.verdict import pair_scorer
from ctxviz.data.dataset import Dataset
from ctxviz.data.wordnet import WordNet, WordNetSense
from ctxviz.extraction.masking import substitutes
from ctxviz.models.sites import Site
from ctxviz.views.data_view import ModelView

SET_APART = "Set apart"
PROMPTED_USES = 12  # of a cluster: each takes two more runs of the model
GUESSES_A_PROMPT = 36


def cluster_name(number: int) -> str:
    """What a coarse cluster is called on a page, where people count from one. -1 stands for the uses set apart."""
    return f"Cluster {number + 1}" if number >= 0 else SET_APART


def card_numbers(tree: ClusterTree) -> tuple[list[str], list[str]]:
    """For each use, the number on its coarse card ("2") and on its finest one ("2a", or "2" if that has no parts)."""
    apart = SET_APART.lower()
    finest = {-1: apart}
    for coarse in range(tree.coarse.max(initial=-1) + 1):
        parts = tree.parts(coarse)
        finest |= {fine: f"{coarse + 1}" + _letters(place) * (len(parts) > 1) for place, fine in enumerate(parts)}
    cards = [str(coarse + 1) if coarse >= 0 else apart for coarse in tree.coarse.tolist()]
    return cards, [finest[fine] for fine in tree.fine.tolist()]


def _letters(place: int) -> str:
    """From 0: a to z, then aa."""
    return (_letters(place // 26 - 1) if place >= 26 else "") + ascii_lowercase[place % 26]


@dataclass(frozen=True, eq=False)
class NumberedCard:
    """A cluster's card with its place in the tree."""

    number: str  # "2" for a coarse cluster, "2a" for its largest part
    card: ClusterCard
    parts: int  # how many finer parts it opens into; 0 if none
    form_note: str  # says so if form or grammar accounts for its division from the nearest cluster

    @property
    def parts_note(self) -> str:
        """A warning for a card whose name, "to play", says only that its uses are verbs."""
        if not (self.parts and self.card.is_only_verb):
            return ""
        return f"The only cluster of verbs, so it may join several senses. See its {self.parts} finer parts first."


class WordAnalysis:
    """Computes each thing when first asked. It holds no labels, so all visitors can share it.

    `k` is a number of coarse clusters, or 0 to let the data decide. Without `guessing`, the model is not asked for
    the cards' substitutes and topics.
    """

    def __init__(self, data: Dataset, model: ModelView, site: Site | None, language: str, guessing: bool) -> None:
        self.data, self.info = data, model.info
        self._vectors = model.vectors_of(data)
        self.notices = self._vectors.notices
        self.features = sense_features(self._vectors, site=site)
        self._model, self._site, self._language = model, site, language
        self._guessing = guessing and model.info.can_mask
        self._planes: dict[tuple[Method, int], np.ndarray] = {}
        self._trees: dict[int, ClusterTree] = {}
        self._cards: dict[tuple[int, int | None], list[NumberedCard]] = {}
        self._rankers: dict[tuple[WordNetSense, ...], WordNetRanker] = {}

    @cached_property
    def reviewer(self) -> Reviewer:
        return Reviewer(self.features)

    @cached_property
    def contexts(self) -> WordContexts:
        return WordContexts(self.data.uses, self._language)

    @property
    def less_sure(self) -> str:
        """Why the clusters are found without a sense space, and the remedy; empty if they are found in one."""
        if self._site:
            return "They are found at one site of the model, not in its sense space."
        return why_no_space(self._vectors)

    @property
    def space_credit(self) -> str:
        space = None if self._site else space_of(self._vectors)
        return f"The sense space: {space.credit}" if space else ""

    def plane(self, method: Method, seed: int) -> np.ndarray:
        if (method, seed) not in self._planes:
            self._planes[method, seed] = project_plane(self.features, method=method, normalise="none", seed=seed).points
        return self._planes[method, seed]

    def tree(self, k: int = 0) -> ClusterTree:
        if k not in self._trees:
            self._trees[k] = cluster_tree(self._vectors, site=self._site, k=k or None)
        return self._trees[k]

    def clusters(self, k: int = 0) -> np.ndarray:
        """Each use's coarse cluster, from 0; -1 if it is set apart."""
        return self.tree(k).coarse

    def split(self, rows: np.ndarray) -> np.ndarray:
        """The smaller of the two groups into which these rows fall."""
        return rows[cluster_features(self.features[rows], k=2) == 1]

    def cards(self, k: int = 0, *, within: int | None = None) -> list[NumberedCard]:
        """Of the coarse clusters in order, or of the finer parts of the coarse cluster `within`."""
        if (k, within) not in self._cards:
            self._cards[k, within] = self._describe(k, within)
        return self._cards[k, within]

    def wordnet_senses(self, wordnet: WordNet) -> list[WordNetSense]:
        """Of the word, or of its lemma if WordNet lacks the word as it was asked for."""
        word = self.contexts.word
        if not self.contexts.is_english:
            return []
        return wordnet.senses(word) or wordnet.senses(self.contexts.lemmas_of([word]).get(word, word))

    def ranked_wordnet_senses(self, wordnet: WordNet, card: ClusterCard) -> list[SenseMatch]:
        """WordNet's senses of the word, the likeliest for this cluster first."""
        if not (senses := tuple(self.wordnet_senses(wordnet))):
            return []
        if senses not in self._rankers:
            scorer = pair_scorer(self._vectors)
            illustrations = self._model.vectors_of(sense_illustrations(senses), scorer.sites)
            self._rankers[senses] = WordNetRanker(senses, illustrations, scorer)
        return self._rankers[senses].ranked(self._embedded[card.rows], card.part_of_speech)

    @cached_property
    def _embedded(self) -> np.ndarray:
        return pair_scorer(self._vectors).embed(self._vectors)

    def _describe(self, k: int, within: int | None) -> list[NumberedCard]:
        tree = self.tree(k)
        if within is None:
            members, taken = range(tree.coarse.max(initial=-1) + 1), []
            groups = [np.flatnonzero(tree.coarse == coarse) for coarse in members]
            numbers, parts = [str(coarse + 1) for coarse in members], [len(tree.parts(coarse)) for coarse in members]
        else:
            taken = [coarse.card.name for coarse in self.cards(k)]
            groups = [np.flatnonzero(tree.fine == fine) for fine in tree.parts(within)]
            numbers, parts = [f"{within + 1}{_letters(place)}" for place in range(len(groups))], [0] * len(groups)
        if not groups:
            return []
        cards = cluster_cards(self.contexts, self.features, groups, self._guesses(groups), taken_names=taken)
        # Where the sense space made the division, it has judged the meanings to differ as well.
        meanings_differ = within is None and tree.in_space and not k
        return [
            NumberedCard(number, card, count if count > 1 else 0, _form_note(card, numbers, meanings_differ))
            for number, card, count in zip(numbers, cards, parts, strict=True)
        ]

    def _guesses(self, groups: list[np.ndarray]) -> list[ModelGuesses]:
        """For a sample of each group. Keys are hashes, so their order is a random one that all groupings share."""
        if not self._guessing:
            return []
        keys = self.data.uses["use_key"].to_numpy()
        samples = [self.contexts.distinct(rows[np.argsort(keys[rows])])[:PROMPTED_USES] for rows in groups]
        rows = [row for sample in samples for row in sample]
        answers = []
        for prompts in (substitute_prompts, topic_prompts)[: 1 + self.contexts.is_english]:
            guessed = substitutes(prompts(self.contexts, rows), model=self._model.model, k=GUESSES_A_PROMPT)
            answers.append(dict(zip(rows, guessed, strict=True)))
        return [ModelGuesses(*([by_row[row] for row in sample] for by_row in answers)) for sample in samples]


def _form_note(card: ClusterCard, numbers: list[str], meanings_differ: bool) -> str:
    if card.form_difference is None or card.differs_from is None:
        return ""
    kind, trait, here, there = card.form_difference
    facts = f"{here:.0%} of these uses {trait}, against {there:.0%} in cluster {numbers[card.differs_from]}."
    if meanings_differ:
        return f"Also a difference of {kind}: {facts}"
    return f"A division of {kind}, perhaps not of meaning: {facts}"
