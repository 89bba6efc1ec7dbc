"""minicons and TransformerLens, which want other versions of transformers and so live apart.

`Peer` installs them beside this environment and keeps one running; the rest of this file runs over there.
"""

import json
import os
import subprocess
import sys
import sysconfig
import time
import venv
from collections.abc import Callable
from pathlib import Path

PACKAGES = {"minicons": "minicons==0.3.39", "TransformerLens": "transformer-lens==4.5.0"}
BATCH = 32  # sentences, in file order

Use = tuple[str, int, int]
Reader = Callable[[list[Use]], object]


def install() -> Path:
    """Their Python. It falls back on this environment's packages, so that all contenders run the same torch."""
    folder = Path(sys.prefix) / "peers"
    paths = sysconfig.get_paths("venv", vars={"base": folder, "platbase": folder})
    python, done = Path(paths["scripts"]) / "python", folder / "installed.txt"
    wanted = " ".join(PACKAGES.values())
    if not done.exists() or done.read_text() != wanted:
        print(f"Installing {wanted} into {folder}", file=sys.stderr)
        venv.create(folder, clear=True, symlinks=os.name != "nt")
        (Path(paths["purelib"]) / "shared.pth").write_text(sysconfig.get_path("purelib"))
        pip = [python, "-m", "pip", "install", "--quiet", "--no-compile", "--no-warn-conflicts"]
        subprocess.run([*pip, *PACKAGES.values()], check=True, stdout=sys.stderr)
        done.write_text(wanted)
    return python


class Peer:
    """Stays loaded between rounds, and times itself."""

    def __init__(self, name: str, model: str) -> None:
        offline = {"HF_HUB_OFFLINE": "1", "WANDB_MODE": "disabled", "TRANSFORMERS_VERBOSITY": "error"}
        self._process = subprocess.Popen(
            [install(), "-P", __file__, name, model],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | offline,
        )

    def seconds(self, uses: list[Use]) -> float:
        assert self._process.stdin and self._process.stdout
        print(json.dumps(uses), file=self._process.stdin, flush=True)
        return float(self._process.stdout.readline())

    def close(self) -> None:
        self._process.communicate()


def _minicons(model: str) -> Reader:
    """It offers the blocks' outputs alone: 13 sites of the 50."""
    from minicons import cwe

    reader = cwe.CWE(model)
    return lambda uses: reader.extract_representation([(text, (a, b)) for text, a, b in uses], layer="all")


def _transformer_lens(model: str) -> Reader:
    from transformer_lens.model_bridge import TransformerBridge

    bridge = TransformerBridge.boot_transformers(model, device="cpu")
    wanted = ("embed.hook_out", "attn.o.hook_in", "mlp.in.hook_in", "mlp.out.hook_in", "hook_resid_post")

    def read(uses: list[Use]) -> object:
        texts = [text for text, _, _ in uses]
        encoded = bridge.tokenizer(texts, padding=True, return_offsets_mapping=True, return_tensors="pt")
        _, cache = bridge.run_with_cache(
            encoded["input_ids"],
            attention_mask=encoded["attention_mask"],
            names_filter=lambda name: name.endswith(wanted),
            return_type=None,
        )
        pieces = [
            (offsets[:, 0] < end) & (offsets[:, 1] > start)
            for offsets, (_, start, end) in zip(encoded["offset_mapping"], uses, strict=True)
        ]
        return {name: [rows[mine].mean(0) for rows, mine in zip(cache[name], pieces, strict=True)] for name in cache}

    return read


def _serve(name: str, model: str) -> None:
    answers, sys.stdout = sys.stdout, sys.stderr  # the peers print as they load
    import torch

    read = {"minicons": _minicons, "TransformerLens": _transformer_lens}[name](model)
    for line in sys.stdin:
        uses = json.loads(line)
        began = time.perf_counter()
        with torch.no_grad():
            for first in range(0, len(uses), BATCH):
                read(uses[first : first + BATCH])
        print(time.perf_counter() - began, file=answers, flush=True)


if __name__ == "__main__":
    _serve(*sys.argv[1:])
