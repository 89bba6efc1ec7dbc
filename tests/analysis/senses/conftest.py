import numpy as np
import pytest

import ctxviz
from tests.support import BERT


@pytest.fixture(scope="session")
def crowds():
    """`crowds(40, 5)` gives features like those of a word with senses of these sizes, and each use's sense."""

    def make(*sizes, seed=0, apart=6.0):
        generator = np.random.default_rng(seed)
        senses = np.repeat(np.arange(len(sizes)), sizes)
        rows = generator.standard_normal((len(senses), 64)) + apart * np.eye(len(sizes), 64)[senses]
        rows -= rows.mean(axis=0)
        return (rows / max(np.sqrt((rows**2).sum(axis=1).mean()), 1e-9)).astype(np.float32), senses

    return make


@pytest.fixture(scope="session")
def homonyms():
    return ctxviz.extract(ctxviz.read("starter", word=["bank", "bark", "match"]), model=BERT)


@pytest.fixture(scope="session")
def with_senses():
    """The same uses under other labels."""

    def relabel(vectors, senses):
        return ctxviz.extract(ctxviz.read(vectors.data.uses.assign(sense=senses)), model=BERT)

    return relabel
