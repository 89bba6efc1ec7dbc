import numpy as np
import pytest

from ctxviz.extraction import by_site
from ctxviz.extraction.extract import extract
from ctxviz.runtime.errors import CtxvizError
from ctxviz.views.typed import typed_uses
from tests.support import SMALL_MODEL

DATA = typed_uses(["It was by far the longest [[play]] of the season.", "Let us [[play]].", "A fine [[bank]] of moss."])


@pytest.fixture
def reader(monkeypatch):
    monkeypatch.setattr(by_site, "MOST_CACHED", 0)
    return by_site.SiteReader(DATA, SMALL_MODEL, extract(DATA, model=SMALL_MODEL).sites, "mean", "exact")


@pytest.mark.parametrize("room", [30_000, 2**30])
def test_vectors_by_way_of_the_disk_are_those_of_the_cache(reader, monkeypatch, room):
    monkeypatch.setattr(by_site, "MOST_SPILLED", room)
    vectors, arrays = extract(DATA, model=SMALL_MODEL), dict(reader.arrays())
    assert list(arrays) == vectors.sites
    for site, array in arrays.items():
        assert array.dtype == np.float32
        np.testing.assert_allclose(array, vectors[site], rtol=1e-3, atol=1e-4)


def test_a_home_that_cannot_be_written_is_a_plain_refusal(reader, home):
    home.write_text("a file where the folder should be")
    with pytest.raises(CtxvizError, match="cannot be put aside"):
        list(reader.arrays())
