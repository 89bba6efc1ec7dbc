"""The field's formats on the real data: the published counts, and spans checked against each source's own tokens."""

import json
import re
import shutil
import zipfile

import pytest

import ctxviz
from ctxviz.data.wordnet import WordNet
from tests.support import shared


def read(name, **options):
    data = ctxviz.read(shared(name), **options)
    assert not data.problems
    return data


def forms_by_id(data):
    return dict(zip(data.uses["id"], data.forms, strict=True))


def paired_forms(data):
    forms = forms_by_id(data)
    return [(forms[first], forms[second]) for first, second in zip(data.pairs["id1"], data.pairs["id2"], strict=True)]


def lines(name):
    return shared(name).read_text(encoding="utf-8").rstrip("\n").split("\n")


def test_cpws():
    data = read("cpws")
    assert (len(data), len(data.pairs), data.pairs["same"].sum()) == (177, 254, 82)
    assert [form.lower() for form in data.forms] == data.uses["word"].str.lower().tolist()
    assert "War and Peace" in set(data.uses["word"])
    assert not any(use.sentence[use.end : use.end + 1].isalpha() for use in data.uses.itertuples())
    judgements = json.loads(shared("cpws/similarity_judgements.json").read_text())
    means = [sum(scores) / len(scores) for word in judgements.values() for scores in word.values()]
    assert data.pairs["rating"].tolist() == pytest.approx(means)


def test_wic():
    data = read("wic")
    expected = []
    for line in lines("wic/dev.data.txt"):
        _, _, indices, *sentences = line.split("\t")
        expected.append(tuple(text.split()[int(i)] for text, i in zip(sentences, indices.split("-"), strict=True)))
    assert len(expected) == 638
    assert paired_forms(data) == expected
    assert data.pairs["same"].tolist() == [line == "T" for line in lines("wic/dev.gold.txt")]


def test_mcl_wic():
    data = read("mcl-wic")
    records = json.loads(shared("mcl-wic/dev.fr-fr.data").read_text(encoding="utf-8"))
    expected = [tuple(r[f"sentence{n}"][int(r[f"start{n}"]) : int(r[f"end{n}"])] for n in "12") for r in records]
    assert (len(data), len(data.pairs)) == (1500, 1000)
    assert paired_forms(data) == expected
    gold = json.loads(shared("mcl-wic/dev.fr-fr.gold").read_text())
    assert data.pairs["same"].tolist() == [record["tag"] == "T" for record in gold]


def test_coarsewsd():
    data = read("coarsewsd")
    forms, senses = [], []
    for folder in sorted(path for path in shared("coarsewsd").iterdir() if path.is_dir()):
        classes = json.loads((folder / "classes_map.txt").read_text())
        for split in ("train", "test"):
            rows = (line.split("\t") for line in lines(folder / f"{split}.data.txt"))
            forms += [sentence.split()[int(index)] for index, sentence in rows]
            senses += [classes[line] for line in lines(folder / f"{split}.gold.txt")]
    assert data.uses["word"].nunique() == 10
    assert (data.forms, data.uses["sense"].tolist()) == (forms, senses)


@pytest.mark.parametrize(("name", "count"), [("ALL", 7253), ("semeval2007", 455)])
def test_unified_wsd(name, count):
    data = read(f"raganato/{name}.data.xml")
    xml = shared(f"raganato/{name}.data.xml").read_text(encoding="utf-8").replace("&apos;", "'")
    assert len(data) == count
    assert forms_by_id(data) == dict(re.findall(r'<instance id="([^"]+)"[^>]*>([^<]+)<', xml))
    gold = dict(line.split(" ", 1) for line in lines(f"raganato/{name}.gold.key.txt"))
    assert dict(zip(data.uses["id"], data.uses["sense_keys"], strict=True)) == gold


def test_a_set_that_all_repeats_is_read_once():
    assert len(read("raganato")) == 7253


@pytest.mark.parametrize(("split", "count"), [("dev", 25_147), ("test", 25_094)])
def test_conllu(split, count):
    name = f"ud-ewt/en_ewt-ud-{split}.conllu"
    data = read(name)
    words = [line.split("\t") for line in lines(name) if re.match(r"\d+\t", line)]
    assert len(data) == count
    assert data.forms == [fields[1] for fields in words]
    assert data.uses["upos"].tolist() == [fields[3] for fields in words]


def test_dwug():
    data = read("dwug")
    header, *rows = (line.split("\t") for line in lines("dwug/data/plane_nn/uses.csv"))
    rows = [dict(zip(header, row, strict=True)) for row in rows]
    expected = {r["identifier"]: r["context"][slice(*map(int, r["indexes_target_token"].split(":")))] for r in rows}
    assert forms_by_id(data) == expected
    assert (len(data), len(data.pairs), data.pairs["judgments"].sum()) == (200, 918, 1399)
    assert data.pairs["rating"].dropna().between(1, 4).all()
    clusters = dict(line.split("\t") for line in lines("dwug/clusters/opt/plane_nn.csv")[1:])
    assert dict(zip(data.uses["id"], data.uses["sense"].fillna("-1"), strict=True)) == clusters


def test_semcor_with_the_glosses_of_the_wordnet_beside_it():
    data = read("semcor.zip")
    assert len(data) == 226_036
    assert data.uses["gloss"].notna().all()
    with zipfile.ZipFile(shared("semcor.zip")) as archive:
        xml = "".join(archive.read(name).decode() for name in sorted(archive.namelist()) if name.endswith(".xml"))
    tokens = (text.replace("_", " ").replace("&amp;", "&").strip() for text in re.findall("lexsn=[^>]*>([^<]*)<", xml))
    assert all(form in tokens for form in data.forms)  # in order, leaving out those with no sense in WordNet 3.0
    theatre = data.uses[data.uses["sense"] == "play%1:10:01::"]
    assert theatre["gloss"].str.startswith("a dramatic work").all() and len(theatre) > 10


def test_wordnet_gives_senses_in_its_own_order():
    wordnet = WordNet(shared("wordnet.zip"))
    assert wordnet.senses("bank", "noun")[0].gloss.startswith("sloping land")
    assert wordnet.gloss("nosuch%1:00:00::") is None


@pytest.mark.parametrize(
    ("folder", "file"),
    [
        ("cpws", "similarity_samples.json"),
        ("cpws", "similarity_judgements.json"),
        ("wic", "dev.gold.txt"),
        ("mcl-wic", "dev.fr-fr.data"),
        ("coarsewsd/deck", None),
        ("dwug", "data/plane_nn/uses.csv"),
    ],
)
def test_the_folder_its_zip_and_its_main_file_are_the_same_data(folder, file, tmp_path):
    expected = read(folder)
    assert ctxviz.read(shutil.make_archive(tmp_path / "packed", "zip", shared(folder))) == expected
    assert file is None or read(f"{folder}/{file}") == expected
