import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from ctxviz.runtime.spreadsheet import csv_bytes, guard, unguard


@given(st.text("'=+-@a \t"))
def test_guarded_text_is_no_formula_and_comes_back(text):
    assert not guard(text).startswith(tuple("=+-@\t"))
    assert unguard(guard(text)) == text


def test_text_is_guarded_and_numbers_are_not():
    table = pd.DataFrame({"=name": ["=1+1", "café"], "value": [-1.5, 2]})
    assert csv_bytes(table).decode("utf-8-sig").splitlines() == ["'=name,value", "'=1+1,-1.5", "café,2.0"]
