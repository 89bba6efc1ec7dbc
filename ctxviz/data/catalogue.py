"""Public data that can be downloaded by name."""

from dataclasses import dataclass
from pathlib import Path

from ctxviz.runtime.downloads import fetch
from ctxviz.runtime.errors import CtxvizError
from ctxviz.runtime.paths import downloads_dir

_GITHUB = "https://raw.githubusercontent.com/"
_NLTK = f"{_GITHUB}nltk/nltk_data/gh-pages/packages/corpora/"


@dataclass(frozen=True)
class PublicData:
    """A published dataset: its credit, and where its files are downloaded from."""

    title: str
    about: str
    authors: str
    licence: str
    address: str  # of the folder that holds the files
    checksums: dict[str, str]  # file name: SHA-256

    @property
    def credit(self) -> str:
        return f"{self.title}, {self.authors} ({self.licence})"


CATALOGUE = {
    "cpws": PublicData(
        "CPWS",
        "254 pairs of short sentences, rated for how alike a word's meaning is. The sub-layer paper's data.",
        "Haber and Poesio 2021",
        "MIT",
        f"{_GITHUB}dali-ambiguity/Patterns-of-Lexical-Ambiguity/1327a6d5e7935adc7fec6377f013f32ad049d669/",
        {
            "similarity_samples.json": "42480d9fac9233cbac850d9ce9c2047fa6e0c61f3b69d17037ac9c8b19f20178",
            "similarity_judgements.json": "a5077fabe3909dc041014fe154bf8a85204d50b5b87c3cc3500734eab18aa233",
        },
    ),
    "semcor": PublicData(
        "SemCor 3.0",
        "226,036 words of the Brown Corpus, each labelled with its WordNet sense.",
        "Miller et al. 1993; Rada Mihalcea",
        "Princeton's licence; Brown text non-commercial",
        _NLTK,
        {"semcor.zip": "126fa2e829ab63edd5b3fd9de45ef1d60d6880e01e25abc55b5ac7918a824655"},
    ),
    "wordnet": PublicData(
        "WordNet 3.0",
        "Puts a gloss beside every sense key. Its example sentences are a dataset too.",
        "Princeton University",
        "WordNet 3.0 licence",
        _NLTK,
        {"wordnet.zip": "cbda5ea6eef7f36a97a43d4a75f85e07fccbb4f23657d27b4ccbc93e2646ab59"},
    ),
    "wic": PublicData(
        "WiC",
        "Pairs of sentences, labelled for whether a word means the same in both.",
        "Pilehvar and Camacho-Collados 2019",
        "CC BY-NC 4.0",
        "https://pilehvar.github.io/wic/package/",
        {"WiC_dataset.zip": "f1a2fb67d903c5b9b1180f1035d4228f7c0254e8f5f868d556235457046bd4b2"},
    ),
    "ud-ewt": PublicData(
        "UD English EWT 2.16",
        "50,241 words of web text (dev and test), with lemmas and parts of speech.",
        "Universal Dependencies contributors",
        "CC BY-SA 4.0",
        f"{_GITHUB}UniversalDependencies/UD_English-EWT/15d613d8447b3478787d4c278730a1e48a945efb/",
        {
            "en_ewt-ud-dev.conllu": "531a54ff90d6ab12201c5a50c3e78e6ddac4de69abc4bce5d275d3cd29efe2b6",
            "en_ewt-ud-test.conllu": "e266e515a0a7547657ed3d90d9ba46487d6bd251f27ad4269d4e8a427c8555cd",
        },
    ),
    "uner-ewt": PublicData(
        "Universal NER, English EWT",
        "4,078 sentences of web text (dev and test), with the names of people, places and organisations marked.",
        "Mayhew et al. 2024",
        "CC BY-SA 4.0",
        f"{_GITHUB}UniversalNER/UNER_English-EWT/8ed072de2fd24022cc62458997fe96a8fe191ea4/",
        {
            "en_ewt-ud-dev.iob2": "0cafd881cf31d39897b6d588420fab8fbbe4423d271725c59921ac9dd49c0713",
            "en_ewt-ud-test.iob2": "821ad826d5f503ac03b4edc3fbc2174f21fbb005ec25863caf2051c434616d6e",
        },
    ),
}


def is_downloaded(name: str) -> bool:
    return all((downloads_dir() / name / file).exists() for file in CATALOGUE[name].checksums)


def download(name: str) -> Path:
    """The path of the dataset's file, or of its folder if it has several. Downloads what is missing."""
    entry, folder = CATALOGUE[name], downloads_dir() / name
    try:
        paths = [fetch(entry.address + file, folder / file, sha256=sha) for file, sha in entry.checksums.items()]
    except CtxvizError as error:
        addresses = " and ".join(entry.address + file for file in entry.checksums)
        raise CtxvizError(
            f"{error} To use a local copy of {entry.title}, get {addresses} another way, then upload it on "
            "the Data page or give its path instead of the name."
        ) from error
    return paths[0] if len(paths) == 1 else folder
