"""The XML of the unified WSD evaluation framework, with its key file."""

import re
from xml.etree.ElementTree import Element

from ctxviz.data.dataset import Dataset
from ctxviz.data.files import File
from ctxviz.data.formats.companions import split_of, with_ending
from ctxviz.data.formats.tagged import TaggedText, Token, element_text, xml_sentences

NAME = "unified WSD XML"
CREDIT = "In the unified WSD format of Raganato, Camacho-Collados and Navigli 2017"
_NAMES_ITS_SET = re.compile(r"(.+?)\.d\d+")  # in ALL, ids begin with the set that they came from


def recognises(file: File, head: str) -> bool:
    return head.lstrip().startswith("<") and "<corpus" in head and "<sentence" in head


def read(files: list[File]) -> Dataset:
    """ALL repeats the sets that lie beside it, so a sentence that was read already is passed over."""
    text = TaggedText()
    read_from: dict[tuple[str, str, str], File] = {}
    for file in sorted(files, key=lambda file: -file.size):
        gold = with_ending(file, ".data.xml", ".gold.key.txt")
        keys = {key: senses for key, *senses in (line.split() for _, line in gold.lines())} if gold else {}
        for sentence, ancestors in xml_sentences(file, "sentence"):
            name = sentence.get("id", "")
            named = _NAMES_ITS_SET.match(name)
            test_set = named[1] if named else split_of(file)
            identity = (test_set, name.removeprefix(f"{test_set}."), " ".join(map(element_text, sentence)))
            if read_from.setdefault(identity, file) is not file:
                continue
            prefix = f"{test_set}." if len(files) > 1 and not named else ""
            tokens = [_token(element, keys, prefix, test_set) for element in sentence]
            document = prefix + (ancestors[-1].get("id", "") if ancestors else "")
            text.add(tokens, document, f"{file.path}, sentence {name}")
    return text.dataset(CREDIT)


def _token(element: Element, keys: dict[str, list[str]], prefix: str, test_set: str) -> Token:
    text = element_text(element)
    if element.tag != "instance":
        return Token(text)
    name, lemma = element.get("id", ""), element.get("lemma") or text
    senses = keys.get(name)
    use = {
        "id": prefix + name,
        "word": lemma.replace("_", " "),
        "sense": senses[0] if senses else None,
        "pos": element.get("pos"),
        "lemma": lemma,
        "sense_keys": " ".join(senses) if senses else None,
        "test_set": test_set,
    }
    return Token(text, use)
