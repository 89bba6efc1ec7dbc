import gzip
import zipfile

import numpy as np
import pytest

import ctxviz
from ctxviz.extraction.static import static_neighbours
from ctxviz.models import vector_files
from ctxviz.models.locate import locate
from tests.support import shared

ROWS = "play 1 0 0\nbank 0 1 0\nriver 0 0 2\nnew_york 3 3 3\n. . . 5 5 5\n"
DATA = ctxviz.read(["A [[Play]].", "The [[river bank]].", "In [[New York]].", "A [[zzz]].", "So [[play]]."])


def test_the_glove_row_of_play():
    row = static_neighbours(shared("glove"), "play", 4)
    assert row["word"].tolist() == ["playing", "played", "game", "plays"]
    lines = shared("glove/glove.100d.top10k.txt").read_text(encoding="utf-8").splitlines()
    play, playing = (
        np.array(next(line for line in lines if line.startswith(start)).split()[1:], float)
        for start in ("play ", "playing ")
    )
    assert row["similarity"][0] == pytest.approx(play @ playing / np.linalg.norm(play) / np.linalg.norm(playing))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("glove.txt", ROWS),
        ("word2vec.txt", f"5 3\n{ROWS}"),
        ("fasttext.vec", f"5 3\n{ROWS}".replace("\n", " \n")),
        ("windows.txt", "\ufeff" + ROWS.replace("\n", "\r\n")),
        ("fasttext.vec.gz", f"5 3\n{ROWS}"),
        ("glove.zip", ROWS),
    ],
)
def test_each_kind_of_file_is_a_flat_model(tmp_path, name, text):
    path = tmp_path / name
    if name.endswith(".zip"):
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("glove.3d.txt", text)
    else:
        path.write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())
    vectors = ctxviz.extract(DATA, model=path)
    for site in vectors.sites:
        assert vectors[site].tolist() == [[1, 0, 0], [0, 0.5, 1], [3, 3, 3], [0, 0, 0], [1, 0, 0]]
    assert vectors.flags["unknown"].tolist() == [False, False, False, True, False]


def test_one_of_several_files_in_a_zip_can_be_named(tmp_path):
    with zipfile.ZipFile(tmp_path / "glove.zip", "w") as archive:
        archive.writestr("small.txt", "play 7 8\n")
        archive.writestr("large.txt", ROWS)
    assert "large.txt is used" in ctxviz.extract(DATA, model=tmp_path / "glove.zip").notices[1]
    assert ctxviz.extract(DATA, model=tmp_path / "glove.zip" / "small.txt")[1, "output"][0].tolist() == [7, 8]


def test_a_file_is_converted_once_and_again_if_the_table_is_damaged(home, tmp_path, monkeypatch):
    (tmp_path / "v.txt").write_text(ROWS)
    conversions, convert = [], vector_files._convert
    monkeypatch.setattr(vector_files, "_convert", lambda *given: conversions.append(1) or convert(*given))
    location = locate(tmp_path / "v.txt")
    for _ in range(2):
        assert vector_files.open_table(location).words == ["play", "bank", "river", "new_york", ". . ."]
    assert len(conversions) == 1
    next(home.rglob("*.f32")).write_bytes(b"short")
    assert vector_files.open_table(location).vectors[2].tolist() == [0, 0, 2]


def test_it_needs_no_writable_home(home, tmp_path):
    home.write_text("a file where the folder should be")
    (tmp_path / "v.txt").write_text("play 4 2\n")
    assert ctxviz.extract(DATA, model=tmp_path / "v.txt")[1, "output"][0].tolist() == [4, 2]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("v.txt", b"play 1 0\nbank 1\n", "Line 2 of v.txt"),
        ("v.txt", b"play 1 0\n\nbank 1 nan\n", "Line 3 of v.txt"),
        ("v.txt", b"It was a dark night.\n", "Line 1 of v.txt"),
        ("v.txt", b"", "holds no word vectors"),
        ("v.bin", b"2 3\nplay \x00\x80\xff\x01", "Line 2 of v.bin"),
        ("v.zip", b"not a zip", "cannot be read"),
        ("v.gz", gzip.compress(ROWS.encode(), mtime=0)[:-12], "cannot be read"),
    ],
    ids=range(7),
)
def test_a_bad_file_is_refused_with_its_line(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ctxviz.CtxvizError, match=message):
        ctxviz.extract(DATA, model=tmp_path / name)
