import re

import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from ctxviz.data.marked_sentence import MarkedSentence
from ctxviz.figures.export.folding import folded
from ctxviz.figures.export.latex import latex
from ctxviz.figures.export.text_tables import from_frame, markdown
from ctxviz.figures.typeset import Cell, TypesetTable
from tests.figures.export.samples import TABLE

TRICKY = st.text(alphabet="ab中\\{}$&#_%^~<>|`*[]!-'", min_size=1, max_size=12)


def cells_of_markdown(text):
    """As an independent Markdown parser reads them."""
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(text)
    return [
        "".join(child.content for child in token.children if child.type == "text")
        for token in tokens
        if token.type == "inline"
    ]


@given(TRICKY, TRICKY, TRICKY)
def test_markdown_gives_back_any_text(before, target, after):
    table = TypesetTable((Cell(before), Cell("x")), (((Cell(MarkedSentence(before, target, after)), Cell(after)),),))
    assert cells_of_markdown(markdown(table)) == [before, "x", before + target + after, after]


def test_markdown_fills_the_grid_under_and_beside_spanning_cells():
    lines = markdown(TABLE, "A caption").splitlines()
    assert lines[1] == "| :-- | :-- | :-- | --: |"
    assert lines[2] == "| **Static** | play | plays, game |  |"
    assert lines[4] == "|  |  | Two **plays**. | -0.250 |"
    assert lines[-1] == "A caption"


@given(TRICKY)
def test_no_text_reaches_latex_as_a_command(text):
    row = latex(TypesetTable((Cell("x"),), (((Cell(text),),),))).splitlines()[-4].removesuffix(r" \\")
    unescaped = re.sub(r"\\text[a-z]+\{\}|\\[{}$&#_%]|\{[\[*]?\}", " ", row)
    assert not re.search(r"[\\{}$&#_%^~<>|`\[*]|--|''", unescaped)


def test_latex_is_booktabs_with_a_full_grid():
    text = latex(TABLE, "100% sure")
    assert r"\textless{}/script\textgreater{} \$5 \& 10\% a\_b 中文 \$x\$" in text
    assert r"\caption{100\% sure}" in text
    assert "$-$0.250" in text
    assert "XeLaTeX" in text.splitlines()[0]
    assert re.findall(r"\\(\w+)rule", text) == ["top", "mid", "mid", "bottom"]
    rows = [line for line in text.splitlines() if line.endswith(r"\\")]
    assert [row.count(" & ") + 1 + row.count(r"\multicolumn{2}") for row in rows] == [4] * 4


def test_latex_wraps_only_what_would_not_fit():
    assert r"\wrapped" not in latex(TABLE, size="page")
    narrow = latex(TABLE, size="column")
    assert r"\wrapped" in narrow
    assert r"\begin{table}" in narrow


def test_latex_wraps_a_long_cell_that_spans_short_columns():
    table = TypesetTable((Cell("a"), Cell("b")), (((Cell("word, " * 30, columns=2),),),))
    assert r"\multicolumn{2}{@{}l@{}}{\wrapped[" in latex(table)


def test_a_frame_is_rounded_and_its_gaps_stay_empty():
    frame = pd.DataFrame({"layer": [1, 2], "auc": [0.12345, None], "word": ["a", None]})
    assert markdown(from_frame(frame)).splitlines()[1:] == ["| --: | --: | :-- |", "| 1 | 0.123 | a |", "| 2 |  |  |"]


def test_a_frame_of_uses_has_its_targets_marked():
    frame = pd.DataFrame({"sentence": ["A play.", "Play!"], "start": [2, 0], "end": [6, 4]}, index=[7, 3])
    assert markdown(from_frame(frame)).splitlines()[2:] == ["| A **play**. |", "| **Play**! |"]


def test_in_a_column_each_source_stands_above_its_neighbours():
    table = folded(TABLE)
    assert [cell.text for cell in table.header] == ["Nearest", "Cosine"]
    lines = [[str(row[0].text)[:15] for row in block] for block in table.blocks]
    assert lines == [["Static: play", "plays, game"], ["Layer 9: A play", "One play.", "Two plays."]]
