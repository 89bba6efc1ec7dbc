import json

import numpy as np
import pandas as pd
import pytest

from ctxviz.runtime import kept
from ctxviz.runtime.errors import CtxvizError

TABLE = pd.DataFrame({"layer": [0, 1], "sublayer": ["NA", "输出"], "score": [1 / 3, np.nan]})


def test_a_table_comes_back_exactly(home):
    table = TABLE.assign(cka=np.float32([0.1, np.nan]))
    kept.keep("one", {"scores": table}, {"title": "First"})
    kept.keep("two", {"scores": TABLE}, {"title": "Second"})
    pd.testing.assert_frame_equal(kept.recall("one")["scores"], table, check_exact=True)
    assert {record.about["title"] for record in kept.listed()} == {"First", "Second"}
    assert kept.recall("three") is None


def test_a_file_of_the_first_format_still_opens(home):
    (home / "results").mkdir(parents=True)
    (home / "results" / "old.json").write_text(
        '{"version": 1, "when": "2026-01-01T00:00:00+00:00", "about": {},'
        ' "tables": {"scores": [{"name": "score", "type": "float64", "values": [71.5]}]}}'
    )
    assert kept.recall("old")["scores"]["score"].tolist() == [71.5]


@pytest.mark.parametrize("damage", ["", '{"version": 1, "tab', "[]", '{"version": 1, "tables": 3}'])
def test_a_damaged_file_is_as_good_as_none(home, damage):
    kept.keep("one", {"scores": TABLE}, {})
    (home / "results" / "one.json").write_text(damage)
    assert (kept.recall("one"), kept.listed()) == (None, [])
    kept.keep("one", {"scores": TABLE}, {})
    assert kept.recall("one") is not None


def test_a_newer_format_is_refused_untouched(home):
    kept.keep("one", {"scores": TABLE}, {})
    path, newer = home / "results" / "one.json", json.dumps({"version": kept.VERSION + 1})
    path.write_text(newer)
    with pytest.raises(CtxvizError, match="newer ctxviz"):
        kept.recall("one")
    with pytest.raises(CtxvizError, match="newer ctxviz"):
        kept.keep("one", {"scores": TABLE}, {})
    assert (path.read_text(), kept.listed()) == (newer, [])
