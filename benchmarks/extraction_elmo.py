"""ELMo at the size of the original, with random weights: its shapes and its speed."""

import json
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import h5py
import numpy as np

import ctxviz
from tests.support import SHARED_DATA

SENTENCES = 128
_FILTERS = [[1, 32], [2, 32], [3, 64], [4, 128], [5, 256], [6, 512], [7, 1024]]
_CHARACTER, _CHANNELS, _CELL, _WIDTH = 16, 2048, 4096, 512
_OPTIONS = {
    "char_cnn": {
        "activation": "relu",
        "embedding": {"dim": _CHARACTER},
        "filters": _FILTERS,
        "max_characters_per_token": 50,
        "n_highway": 2,
    },
    "lstm": {
        "cell_clip": 3,
        "dim": _CELL,
        "n_layers": 2,
        "proj_clip": 3,
        "projection_dim": _WIDTH,
        "use_skip_connections": True,
    },
}


def _shapes() -> Iterator[tuple[str, tuple[int, ...]]]:
    yield "char_embed", (261, _CHARACTER)
    for i, (width, count) in enumerate(_FILTERS):
        yield f"CNN/W_cnn_{i}", (1, width, _CHARACTER, count)
        yield f"CNN/b_cnn_{i}", (count,)
    yield "CNN_proj/W_proj", (_CHANNELS, _WIDTH)
    yield "CNN_proj/b_proj", (_WIDTH,)
    for layer in range(2):
        for part in ("carry", "transform"):
            yield f"CNN_high_{layer}/W_{part}", (_CHANNELS, _CHANNELS)
            yield f"CNN_high_{layer}/b_{part}", (_CHANNELS,)
        for direction in range(2):
            group = f"RNN_{direction}/RNN/MultiRNNCell/Cell{layer}/LSTMCell"
            yield f"{group}/W_0", (2 * _WIDTH, 4 * _CELL)
            yield f"{group}/B", (4 * _CELL,)
            yield f"{group}/W_P_0", (_CELL, _WIDTH)


def main(sentences: int = SENTENCES) -> None:
    data = ctxviz.read(SHARED_DATA / "coarsewsd" / "bank").take(range(sentences))
    random, shapes = np.random.default_rng(0), dict(_shapes())
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "options.json").write_text(json.dumps(_OPTIONS))
        with h5py.File(Path(folder, "weights.hdf5"), "w") as file:
            for name, shape in shapes.items():
                file[name] = (random.random(shape, np.float32) - 0.5) / 10
        ctxviz.extract(data.take([0]), model=folder, cache=False)
        began = time.perf_counter()
        vectors = ctxviz.extract(data, model=folder, cache=False)
        seconds = time.perf_counter() - began
    weights = sum(map(np.prod, shapes.values()))
    widths = ", ".join(f"{site} {vectors[site].shape[1]}" for site in vectors.sites)
    print("| ELMo | weights | widths | uses a second |\n|---|---|---|---|")
    print(f"| the original's size, random | {weights / 1e6:.1f} million | {widths} | {sentences / seconds:.1f} |")


if __name__ == "__main__":
    main()
