import pandas as pd

import ctxviz
from ctxviz.views.sources import register
from ctxviz.views.uses import UsesView


def test_a_slide_of_uses_leads_with_the_frequent_senses_and_says_that_it_is_an_excerpt():
    senses = [*"abcdefgh", "common", "common"]
    uses = pd.DataFrame({"sentence": [f"Use {n} of [[it]]." for n in range(10)], "sense": senses})
    result = UsesView(data=register(ctxviz.read(uses))).run()
    assert [row[1].text for row in result.typeset.blocks[0]] == ["common", *"abcdefg"]
    assert result.caption == "8 of 10 uses"
