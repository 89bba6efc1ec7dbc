"""Tokens a second in training a biLM on SemCor, against the most that this CPU's matrix products would allow.

The limit is the rate of one large product, divided by the arithmetic that a token needs: forward and backward
through the LSTMs and the sampled softmax, and through the token encoder once for each distinct word of a batch.
It counts no padding, no gates and no optimiser. `--one-core` measures in CPU time, which other programs disturb less.
"""

import sys
import time
import warnings
from collections.abc import Callable
from unittest.mock import patch

import torch

from ctxviz.data.read import open_data
from ctxviz.models.bilm import FILL
from ctxviz.models.training import trainer as training
from ctxviz.models.training.batches import TrainingBatch
from ctxviz.models.training.network import SIZES, TrainableBiLM
from ctxviz.models.training.text import TrainingText, prepare_text, sentences_of
from tests.support import SHARED_DATA

STEPS = 8
_CPU = torch.device("cpu")
Clock = Callable[[], float]


def peak_operations(dtype: torch.dtype, clock: Clock) -> float:
    """Floating-point operations a second in the best of several products of 2,048 × 2,048 matrices."""
    matrix, seconds = torch.randn(2048, 2048).to(dtype), []
    for _ in range(6):
        began = clock()
        matrix @ matrix
        seconds.append(clock() - began)
    return 2 * 2048**3 / min(seconds)


def needed_operations(network: TrainableBiLM, batch: TrainingBatch) -> int:
    def size(*modules: torch.nn.Module) -> int:
        return sum(weight.numel() for module in modules for weight in module.parameters() if weight.ndim > 1)

    encoder, softmax = network.encoder, network.softmax
    a_step = size(network.stacks) + 2 * (softmax.samples + 1) * softmax.weight.shape[1]
    a_word = size(encoder.gates, encoder.transforms, encoder.projection)
    steps, characters = batch.tokens + batch.targets.shape[2], int((batch.characters != FILL).sum())
    # A multiplication and an addition a weight, once forward and twice backward.
    return 6 * (steps * a_step + len(batch.characters) * a_word + characters * size(encoder.filters))


def measure(text: TrainingText, dtype: torch.dtype, is_fused: bool, clock: Clock) -> tuple[float, float]:
    """Tokens a second, and the limit. The batches are run twice, since the first time compiles kernels."""
    with patch.object(training, "product_type", return_value=dtype):
        trainer = training.Trainer(text, SIZES["tiny"], _CPU, seed=0)
    if not is_fused:
        trainer.network.run_lstm = lambda layer, inputs: layer(inputs)[0]
    plan = trainer.plan(0)[:STEPS]
    for _ in range(2):
        began = clock()
        for number, sentences in enumerate(plan):
            trainer.step(trainer.batch(sentences), number, 0)
        seconds = clock() - began
    batches = [trainer.batch(sentences) for sentences in plan]
    tokens = sum(batch.tokens for batch in batches)
    operations = sum(needed_operations(trainer.network, batch) for batch in batches)
    return tokens / seconds, peak_operations(dtype, clock) * tokens / operations


def main(one_core: bool) -> None:
    warnings.filterwarnings("ignore", "LSTM with projections")
    if one_core:
        torch.set_num_threads(1)
    # Three times over, to be long enough for batches of the full size.
    text = prepare_text(list(sentences_of([open_data(SHARED_DATA / "semcor.zip")])) * 3)
    print("| LSTM | products | threads | tokens a second | limit | share |\n|---|---|--:|--:|--:|--:|")
    for dtype in dict.fromkeys([torch.float32, training.product_type(_CPU)]):
        for name, is_fused in (("torch.nn.LSTM", False), ("fused", True)):
            rate, limit = measure(text, dtype, is_fused, time.process_time if one_core else time.perf_counter)
            kind, threads = str(dtype).removeprefix("torch."), torch.get_num_threads()
            print(f"| {name} | {kind} | {threads} | {rate:,.0f} | {limit:,.0f} | {rate / limit:.0%} |", flush=True)


if __name__ == "__main__":
    main("--one-core" in sys.argv)
