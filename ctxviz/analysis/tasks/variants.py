"""The variants of the task model that Peters et al. (2018) compare, the settings that they share, and their runs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

HIDDEN = 64  # units each way
DROPOUT = 0.3
BATCH_WORDS = 384
LEARNING_RATE = 0.01  # lower for wide matrices
MIX_LEARNING_RATE = 0.05
EPOCHS = 6
FEWEST_STEPS = 12  # in an epoch, which passes over a small training set several times
SMALLER_SETS = (0.01, 0.03, 0.1, 0.3)  # shares of the training set
FEWEST_EXAMPLES = 10  # in one of those


class Variant(NamedTuple):
    """Where the task model is given the frozen model's layers, and which of them."""

    name: str
    at_input: bool = False
    at_output: bool = False
    last_only: bool = False
    penalty: float = 0.001  # lambda


BASELINE = Variant("baseline")
LAST_LAYER = Variant("last layer", at_input=True, last_only=True)
NEAR_AVERAGE = Variant("mix, lambda 1", at_input=True, penalty=1.0)
AT_INPUT = Variant("mix", at_input=True)
AT_BOTH = Variant("mix at both", at_input=True, at_output=True)
AT_OUTPUT = Variant("mix at output", at_output=True)
VARIANTS = (BASELINE, LAST_LAYER, NEAR_AVERAGE, AT_INPUT, AT_BOTH, AT_OUTPUT)


class Run(NamedTuple):
    """One training of one variant."""

    variant: Variant
    seed: int
    examples: int  # how many of the training examples it learns from

    def positions(self, total: int) -> list[int]:
        """Of its examples. A seed gives every variant the same ones, and a smaller set is part of every larger one."""
        return np.random.default_rng(self.seed).permutation(total)[: self.examples].tolist()


def planned_runs(examples: int, seeds: Sequence[int]) -> list[Run]:
    """Every variant on all the examples, and the baseline and the mix on fewer. The longest come first."""
    smaller = [size for share in SMALLER_SETS if (size := round(share * examples)) >= FEWEST_EXAMPLES]
    settings = [(variant, examples) for variant in reversed(VARIANTS)]
    settings += [(variant, size) for size in reversed(smaller) for variant in (AT_INPUT, BASELINE)]
    return [Run(variant, seed, size) for variant, size in settings for seed in seeds]
