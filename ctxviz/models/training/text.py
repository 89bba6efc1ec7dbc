"""The text to train on: tokenised once into a temporary file, and split into training and held-out sentences."""

import hashlib
import zlib
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np

from ctxviz.data.corpus.search import Corpus
from ctxviz.data.source import Source
from ctxviz.models.bilm import END, START, word_spans
from ctxviz.runtime.errors import CtxvizError
from ctxviz.runtime.progress import task

START_ID, END_ID, UNKNOWN_ID = 0, 1, 2  # the first words of both the text and the softmax
LONGEST = 126  # tokens; a longer sentence is trained on in pieces
_FEWEST_TOKENS, _FEWEST_SENTENCES = 20_000, 200
_HELD_OUT_SHARE, _MOST_HELD_OUT = 0.05, 30_000  # of the tokens
_LEAST_COUNT, _LARGEST_VOCABULARY = 3, 50_000
_CHUNK = 10_000  # sentences


@dataclass(frozen=True)
class TrainingText:
    """Sentences as numbers of words. The network reads every word's spelling, but predicts only `vocabulary`."""

    words: list[str]
    tokens: np.ndarray  # all sentences end to end, without markers; on disk
    offsets: np.ndarray  # where each sentence starts in `tokens`, and where the last ends
    training: np.ndarray  # numbers of sentences
    held_out: np.ndarray
    vocabulary: list[str]
    classes: np.ndarray  # each word's place in `vocabulary`
    counts: np.ndarray  # how often each of `vocabulary` is to be predicted in training
    fingerprint: str

    def sentence(self, number: int) -> np.ndarray:
        return self.tokens[self.offsets[number] : self.offsets[number + 1]]

    def lengths(self, sentences: np.ndarray) -> np.ndarray:
        return self.offsets[sentences + 1] - self.offsets[sentences]

    def size(self, sentences: np.ndarray) -> int:
        return int(self.lengths(sentences).sum())


def sentences_of(sources: Sequence[Source]) -> Iterator[str]:
    """A corpus is read from its index a chunk at a time."""
    for source in sources:
        if isinstance(source, Corpus):
            with task(f"Tokenising {source.name}", source.size) as advance:
                for first in range(1, source.size + 1, _CHUNK):
                    chunk = source.texts(np.arange(first, min(first + _CHUNK, source.size + 1)))
                    yield from chunk.values()
                    advance(len(chunk))
        else:
            yield from source.sentences(source.size, seed=0)


def prepare_text(sentences: Iterable[str], folder: Path | None = None) -> TrainingText:
    """Memory grows with the number of sentences and of distinct words; the tokens stay on disk, in `folder`."""
    numbers = {START: START_ID, END: END_ID, "": UNKNOWN_ID}
    offsets, hashes, digest = array("q", [0]), array("I"), hashlib.sha256()
    with TemporaryFile(dir=folder) as file:
        for piece in _pieces(sentences):
            written = " ".join(piece).encode("utf-8", "ignore")
            digest.update(written + b"\n")
            hashes.append(zlib.crc32(written))
            file.write(array("i", [numbers.setdefault(word, len(numbers)) for word in piece]))
            offsets.append(offsets[-1] + len(piece))
        _check_enough(np.diff(offsets), np.array(hashes))
        file.flush()
        tokens = np.asarray(np.memmap(file, np.int32, "r"))
    # By content, so that the copies of a repeated sentence are all on one side.
    distinct = np.unique(hashes)
    share = min(_HELD_OUT_SHARE, _MOST_HELD_OUT / len(tokens))
    is_held_out = np.array(hashes) <= distinct[int(share * len(distinct))]
    starts, words = np.array(offsets), list(numbers)
    counts = _training_counts(tokens, starts, is_held_out, len(words))
    frequent = np.argsort(-counts, kind="stable")[: _LARGEST_VOCABULARY - UNKNOWN_ID - 1]
    frequent = frequent[counts[frequent] >= _LEAST_COUNT]
    classes = np.full(len(words), UNKNOWN_ID)
    classes[[START_ID, END_ID, *frequent]] = [START_ID, END_ID, *range(UNKNOWN_ID + 1, UNKNOWN_ID + 1 + len(frequent))]
    counts[[START_ID, END_ID]] = (~is_held_out).sum() // 2  # each is predicted in one direction only
    return TrainingText(
        words=words,
        tokens=tokens,
        offsets=starts,
        training=np.flatnonzero(~is_held_out),
        held_out=np.flatnonzero(is_held_out),
        vocabulary=[START, END, "<UNK>", *(words[number] for number in frequent)],
        classes=classes,
        counts=np.bincount(classes, counts),
        fingerprint=digest.hexdigest()[:24],
    )


def _pieces(sentences: Iterable[str]) -> Iterator[list[str]]:
    for sentence in sentences:
        words = [sentence[start:end] for start, end in word_spans(sentence)]
        yield from (words[first : first + LONGEST] for first in range(0, len(words), LONGEST))


def _check_enough(lengths: np.ndarray, hashes: np.ndarray) -> None:
    _, distinct = np.unique(hashes, return_index=True)
    if (size := int(lengths[distinct].sum())) < _FEWEST_TOKENS or len(distinct) < _FEWEST_SENTENCES:
        raise CtxvizError(
            f"There is too little text to train on: {size:,} tokens in {len(distinct):,} different sentences. Give at "
            f"least {_FEWEST_TOKENS:,} tokens in {_FEWEST_SENTENCES} sentences, and a million or more for a useful "
            "model. In a language written without spaces, put spaces between the words first."
        )


def _training_counts(tokens: np.ndarray, offsets: np.ndarray, is_held_out: np.ndarray, words: int) -> np.ndarray:
    counts = np.zeros(words, np.int64)
    for first in range(0, len(is_held_out), _CHUNK):
        bounds = offsets[first : first + _CHUNK + 1]
        is_trained = np.repeat(~is_held_out[first : first + _CHUNK], np.diff(bounds))
        np.add.at(counts, tokens[bounds[0] : bounds[-1]][is_trained], 1)
    return counts
