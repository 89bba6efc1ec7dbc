import numpy as np
import pytest

from ctxviz.models.training.network import elmo_options
from ctxviz.models.training.text import prepare_text


@pytest.fixture(scope="session")
def options():
    return elmo_options([8, 8, 16], highways=2, cell=24, width=16)


@pytest.fixture(scope="session")
def sentences():
    """Each is 4 to 11 of 12 words in a ring, from any of them; then one of 300 numbers, which nothing foretells."""
    ring = ["ant", "bee", "cat", "dog", "eel", "fox", "gnu", "hen", "ibis", "jay", "kölle", "lynx"] * 2
    random = np.random.default_rng(0)
    draws = random.integers((0, 4, 0), (12, 12, 300), (2700, 3))
    return [f"{' '.join(ring[first : first + length]).capitalize()} {number}." for first, length, number in draws]


@pytest.fixture(scope="session")
def text(sentences):
    return prepare_text(sentences)
