"""WordNet as a dataset: its example sentences, each a use of the sense that it illustrates."""

from ctxviz.data.building import dataset_of
from ctxviz.data.dataset import Dataset
from ctxviz.data.files import File
from ctxviz.data.targets import occurrences
from ctxviz.data.wordnet import SENSE_INDEX, WordNet, pos_of
from ctxviz.runtime.progress import task

NAME = "WordNet"
CREDIT = "WordNet 3.0, Princeton University (WordNet licence)"


def recognises(file: File, head: str) -> bool:
    return file.name == SENSE_INDEX


def read(files: list[File]) -> Dataset:
    """An example belongs to a whole set of synonyms; it is a use of those that stand in it exactly once."""
    senses = [sense for sense in WordNet(files[0]).examples() if sense[2]]
    uses = []
    with task("Reading WordNet's examples", len(senses)) as advance:
        for key, gloss, examples in senses:
            word = key.partition("%")[0].replace("_", " ")
            for sentence in examples:
                if len(found := occurrences(sentence, word, "en")) == 1:
                    place = {"sentence": sentence, "start": found[0][0], "end": found[0][1]}
                    uses.append({"word": word, **place, "sense": key, "gloss": gloss, "pos": pos_of(key)})
            advance(1)
    return dataset_of(uses, [], CREDIT)
