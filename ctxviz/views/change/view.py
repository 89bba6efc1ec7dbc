"""The Change view and its command."""

from dataclasses import dataclass, replace
from pathlib import Path

from ctxviz.runtime.errors import CtxvizError
from ctxviz.views.base import Command, NavigationEntry, Result, option
from ctxviz.views.change.options import ChangeOptions
from ctxviz.views.change.ranking import Ranking
from ctxviz.views.change.word import WordChange


@dataclass(frozen=True, kw_only=True)
class ChangeView(ChangeOptions):
    """Ranks words by how their senses differ between groups or, as `show` says, details one word's change."""

    kind = "change"
    page = "change"
    navigation = NavigationEntry("Change", 55, "Which words changed over time, or differ between genres, and how?")

    def run(self) -> Result:
        if self.show == "ranking":
            return Ranking(self).result()
        return getattr(WordChange(self), self.show)()


@dataclass(frozen=True, kw_only=True)
class ChangeCommandView(ChangeView):
    """`ctxviz change`, which can also read its words from a file. A link cannot name one."""

    commands = (
        Command(
            "change",
            "Rank words by how much their senses differ between groups, or show how one word's do.",
            without=("rank", "balance", "min_sense"),
        ),
    )

    word_list: str = option("", "A text file with a word to rank on each line.", names="file")

    def run(self) -> Result:
        return ChangeView.run(self.with_listed_words())

    def with_listed_words(self) -> ChangeView:
        return replace(self, word=(*self.word, *self._listed_words()))

    def _listed_words(self) -> list[str]:
        if not self.word_list:
            return []
        try:
            lines = Path(self.word_list).expanduser().read_text(encoding="utf-8-sig").splitlines()
        except (OSError, UnicodeDecodeError) as error:
            reason = getattr(error, "strerror", "it is not UTF-8 text")
            raise CtxvizError(f"Cannot read the word list {self.word_list}: {reason}. Give a word a line.") from None
        if not (words := [line.strip() for line in lines if line.strip()]):
            raise CtxvizError(f"The word list {self.word_list} is empty. Write a word on each line.")
        return words
