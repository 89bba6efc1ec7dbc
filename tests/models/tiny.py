"""Tiny random transformers, saved as a user's own model would be."""

import string

import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers, processors

_SPECIAL = ["[UNK]", "[PAD]", "[CLS]", "[SEP]", "[MASK]"]
_LETTERS = [*string.ascii_letters, *string.digits, *".,"]
VOCABULARY = [*_SPECIAL, "the", "bank", "river", "of", *_LETTERS, *(f"##{letter}" for letter in _LETTERS)]
POSITIONS = 64
_SIZES = {"hidden_size": 16, "num_hidden_layers": 3, "num_attention_heads": 4}
_USUAL = _SIZES | {"intermediate_size": 24, "max_position_embeddings": POSITIONS}
_GROUPED = _USUAL | {"num_key_value_heads": 2, "head_dim": 4}
_RELATIVE = _USUAL | {"relative_attention": True, "pos_att_type": ["p2c", "c2p"]}
_T5 = {"d_model": 16, "num_layers": 3, "num_heads": 4, "d_kv": 3, "d_ff": 24}
_OPTIONS = {
    "albert": _USUAL | {"embedding_size": 8},
    "electra": _USUAL | {"embedding_size": 8},
    "deberta": _RELATIVE,
    "deberta-v2": _RELATIVE | {"conv_kernel_size": 3},
    "distilbert": _SIZES | {"hidden_dim": 24, "max_position_embeddings": POSITIONS},
    "modernbert": _USUAL | {"local_attention": 8, "cls_token_id": 2, "sep_token_id": 3},
    "gpt2": _SIZES | {"n_inner": 24, "n_positions": POSITIONS},
    "mistral": _GROUPED | {"sliding_window": 8},
    **dict.fromkeys(("llama", "qwen2", "qwen3", "smollm3", "gemma", "phi", "phi3"), _GROUPED),
    "gemma2": _GROUPED | {"attn_logit_softcapping": 0.5, "query_pre_attn_scalar": 1},
    "gemma3_text": _GROUPED | {"sliding_window": 8},
    # The last two layers reuse the keys and values of the first two, and every second layer has wider heads.
    "gemma4_text": _GROUPED
    | {"num_hidden_layers": 4, "num_kv_shared_layers": 2, "layer_types": ["sliding_attention", "full_attention"] * 2}
    | {"sliding_window": 8, "global_head_dim": 8, "hidden_size_per_layer_input": 4}
    | {"vocab_size_per_layer_input": len(VOCABULARY)},
    "gpt_neox": _USUAL | {"rotary_pct": 0.5},
    **dict.fromkeys(("t5", "mt5"), _T5),
}
BERTWEET_FILES = {
    "tokenizer_config.json": b'{"tokenizer_class": "BertweetTokenizer"}',
    "vocab.txt": b"the 2\nbank 1\n",
    "bpe.codes": b"t h 2\nth e</w> 2\n",
}


def save_tiny(folder, kind="bert", *, seed=0, auto=transformers.AutoModel, **options):
    ids = {"vocab_size": len(VOCABULARY), "pad_token_id": 1, "bos_token_id": 2, "eos_token_id": 3}
    config = transformers.AutoConfig.for_model(kind, **ids | _OPTIONS.get(kind, _USUAL) | options)
    torch.manual_seed(seed)
    model = auto.from_config(config)
    with torch.no_grad():
        for weight in model.parameters():  # fresh biases are 0 and fresh norms 1, which would hide a wrong tap
            weight.add_(torch.randn_like(weight) / 5)
    model.save_pretrained(folder)
    _tokenizer().save_pretrained(folder)
    return folder


def _tokenizer():
    backend = Tokenizer(models.WordPiece({piece: i for i, piece in enumerate(VOCABULARY)}, unk_token="[UNK]"))
    backend.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    backend.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    names = dict(zip(("unk_token", "pad_token", "cls_token", "sep_token", "mask_token"), _SPECIAL, strict=True))
    return transformers.PreTrainedTokenizerFast(tokenizer_object=backend, model_max_length=POSITIONS, **names)
