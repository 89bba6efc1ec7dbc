"""Writes English text to train a biLM on: `python -m benchmarks.bilm_text DATA FOLDER` (20 s).

It is SemCor's sentences, without their labels, and WordNet's definitions and examples. Any sentence that
is also in an evaluation set is left out, and so are SemCor's with "play", among which ELMo's table finds neighbours.
"""

import re
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path

from ctxviz.data.read import open_data
from ctxviz.data.wordnet import WordNet

EVALUATION_SETS = ("wic", "raganato", "ud-ewt", "cpws", "sst5")
# SemCor writes quotation marks as the Penn Treebank does. Users do not, so its sentences take these in turn.
_QUOTES = (('"', '"', "'"), ("``", "''", "'"), ('"', '"', "'"), ("“", "”", "’"))


def semcor_sentences(path: Path) -> Iterator[str]:
    source = open_data(path)
    for number, sentence in enumerate(source.sentences(source.size, seed=0)):
        opening, closing, apostrophe = _QUOTES[number % len(_QUOTES)]
        yield sentence.replace("``", opening).replace("''", closing).replace("'", apostrophe)


def wordnet_sentences(path: Path) -> Iterator[str]:
    """Each definition once, after one of its words, and each example as a sentence."""
    seen = set()
    wordnet = WordNet(path)
    lemmas = dict.fromkeys(key.partition("%")[0] for key, _, _ in wordnet.examples())
    senses = [sense for lemma in lemmas for sense in wordnet.senses(lemma)]
    for sense in sorted(senses, key=lambda sense: zlib.crc32(sense.key.encode())):
        if sense.gloss not in seen:
            seen.add(sense.gloss)
            yield f"{sense.lemma.title() if sense.is_name else sense.lemma}: {sense.gloss}."
        for example in sense.examples:
            if example and example not in seen:
                seen.add(example)
                yield example[0].upper() + example[1:] + ("" if example[-1] in ".?!" else ".")


def _letters(sentence: str) -> str:
    return re.sub(r"[\W_]", "", sentence.lower())


def main(data: Path, folder: Path) -> None:
    sources = [open_data(data / name) for name in EVALUATION_SETS] + [open_data("starter")]
    evaluated = {_letters(sentence) for source in sources for sentence in source.sentences(source.size, seed=0)}
    folder.mkdir(parents=True, exist_ok=True)
    for name, read in (("semcor", semcor_sentences), ("wordnet", wordnet_sentences)):
        sentences = list(read(data / f"{name}.zip"))
        kept = [sentence for sentence in sentences if _letters(sentence) not in evaluated]
        if name == "semcor":
            kept = [sentence for sentence in kept if not re.search(r"(?i)\bplay\b", sentence)]
        (folder / f"{name}.txt").write_text("\n\n".join(kept) + "\n", encoding="utf-8")
        print(f"{name}.txt: {len(kept):,} sentences; {len(sentences) - len(kept):,} left out")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
