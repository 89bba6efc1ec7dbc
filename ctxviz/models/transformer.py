from pathlib import Path
import numpy as np
import torch
import transformers
from ctxviz.models.architectures import ARCHITECTURES
from ctxviz.models.base import ModelInfo, Target
from ctxviz.models.pieces import Pieces
from ctxviz.models.taps import Taps
from ctxviz.models.turns import Turns


class Transformer:
    batch_tokens = 512
    turns = Turns()

    def __init__(self, location, device):
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self.network = transformers.AutoModel.from_pretrained(location.path, local_files_only=True).eval()
        if self.network.config.is_encoder_decoder:
            self.network = self.network.get_encoder()
        self.pieces = Pieces(transformers.AutoTokenizer.from_pretrained(location.path, local_files_only=True), most=512)
        self.taps = Taps(self.network, ARCHITECTURES[self.network.config.model_type])
        found = self.read(self.readings([Target("a b", 0, 1)]), None, "exact")
        self.info = ModelInfo(name=location.name, revision=location.revision, sites=list(found), widths={s: v.shape[1] for s, v in found.items()}, left_to_right=self.network.config.model_type == "gpt2")

    def readings(self, targets):
        return self.pieces.readings(targets)

    def memory(self):
        return 0

    def read(self, batch, sites, precision):
        with self.turns:
            return self._read(batch, sites)

    def _read(self, batch, sites):
        passes = list(dict.fromkeys(r.tokens for r in batch))
        longest = max(map(len, passes))
        ids = torch.tensor([[*t, *[0] * (longest - len(t))] for t in passes]).clamp(min=0)
        mask = torch.tensor([[1] * len(t) + [0] * (longest - len(t)) for t in passes])
        rows = torch.tensor([passes.index(r.tokens) * longest + p for r in batch for p in r.positions])
        counts = np.array([len(r.positions) for r in batch])
        with self.taps.reading(sites, rows, on_last_attention=lambda: None) as found:
            self.network(input_ids=ids, attention_mask=mask)
        return {s: np.add.reduceat(v.numpy(), counts.cumsum() - counts) / counts[:, None].astype(np.float32) for s, v in found.items()}
