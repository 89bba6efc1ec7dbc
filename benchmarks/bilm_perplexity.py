"""A trained biLM's held-out perplexity beside a Kneser-Ney trigram's, on the same text and vocabulary.

`python -m benchmarks.bilm_perplexity FOLDER SOURCE...`, with the sources that it was trained on, in their order.
"""

import json
import sys
from pathlib import Path

import numpy as np

from benchmarks.kneser_ney import KneserNeyTrigram
from ctxviz.data.read import open_data
from ctxviz.models.training.folder import RECORD, RunRecord
from ctxviz.models.training.text import END_ID, START_ID, prepare_text, sentences_of


def main(folder: str, *sources: str) -> None:
    record = json.loads(Path(folder, RECORD).read_bytes())
    run = RunRecord(**{name: value for name, value in record.items() if name != "version"})
    text = prepare_text(sentences_of([open_data(source) for source in sources]))
    if text.fingerprint != run.text:
        sys.exit(f"{folder} was trained on other text.")
    training, held_out = (
        [np.concatenate([[START_ID], text.classes[text.sentence(number)], [END_ID]]) for number in part]
        for part in (text.training, text.held_out)
    )
    trigram = [
        KneserNeyTrigram((words[::step] for words in training), run.vocabulary).perplexity(
            words[::step] for words in held_out
        )
        for step in (1, -1)
    ]
    counts = np.bincount(np.concatenate([words[1:] for words in training]))
    unigram = np.exp(-np.log(counts[np.concatenate([words[1:] for words in held_out])] / counts.sum()).mean())
    print(f"{run.held_out_tokens:,} held-out tokens, and a vocabulary of {run.vocabulary:,}.\n")
    print("| Perplexity | forward | backward |\n|---|--:|--:|")
    for name, (forward, backward) in {
        "Word frequencies alone": (unigram, unigram),
        "Kneser-Ney trigram": trigram,
        f"biLM, {run.best['epochs']:.1f} epochs": (run.best["forward"], run.best["backward"]),
    }.items():
        print(f"| {name} | {forward:.1f} | {backward:.1f} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
