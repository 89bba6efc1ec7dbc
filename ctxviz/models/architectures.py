"""For each family of transformers, the modules whose inputs or outputs are its sub-layer sites."""

from typing import Literal, NamedTuple


class HookPoint(NamedTuple):
    """The input or the output of one module of a transformer block."""

    side: Literal["input", "output"]
    path: str  # of a module, within a block
    added_to_stream: bool = False  # the site is that tensor plus the block's input, a sum that no module gets


def into(path: str) -> HookPoint:
    return HookPoint("input", path)


def out_of(path: str) -> HookPoint:
    return HookPoint("output", path)


def stream_plus(path: str) -> HookPoint:
    return HookPoint("output", path, added_to_stream=True)


class ValueProjection(NamedTuple):
    """The module of a block whose output holds the attention heads' values."""

    path: str
    # Where it computes queries and keys too: all queries, all keys, all values; or those three for each head in turn.
    packing: Literal["alone", "by_kind", "by_head"] = "alone"
    # Whether a block may lack the module, and use the keys and values of the last one of its `layer_types` that has it.
    reused: bool = False


class Architecture(NamedTuple):
    """The hook points of one model family.

    The other sites need no entry: `token` is the embedding table's output, `embedding` the first block's input
    and `output` each block's output.
    """

    blocks: str  # path of the blocks, with `*` for a number; a shared block counts as a layer each time it runs
    attention: HookPoint  # the heads' outputs side by side, before the output projection
    residual: HookPoint  # the residual stream between attention and the feed-forward part
    activation: HookPoint  # the feed-forward part's hidden layer, after its non-linearity
    value: ValueProjection
    # The feed-forward part's first linear module and its non-linearity, which a kernel may compute in one step.
    fused: tuple[str, str] | None = None
    # A module outside the blocks that, in a model that has it, finishes the first block's output.
    after_first_block: str | None = None


_BERT = Architecture(
    "encoder.layer.*",
    into("attention.output.dense"),
    out_of("attention.output"),
    into("output.dense"),
    ValueProjection("attention.self.value"),
    fused=("intermediate.dense", "intermediate.intermediate_act_fn"),
)
_MPNET = _BERT._replace(
    attention=into("attention.attn.o"), residual=out_of("attention"), value=ValueProjection("attention.attn.v")
)
_DEBERTA = _BERT._replace(value=ValueProjection("attention.self.in_proj", "by_head"))
_DEBERTA_V2 = _BERT._replace(value=ValueProjection("attention.self.value_proj"), after_first_block="encoder.conv")
_DISTILBERT = Architecture(
    "transformer.layer.*",
    into("attention.out_lin"),
    out_of("sa_layer_norm"),
    into("ffn.lin2"),
    ValueProjection("attention.v_lin"),
    fused=("ffn.lin1", "ffn.activation"),
)
_ALBERT = Architecture(
    "encoder.albert_layer_groups.*.albert_layers.*",
    into("attention.dense"),
    out_of("attention"),
    into("ffn_output"),
    ValueProjection("attention.value"),
    fused=("ffn", "activation"),
)
_MODERNBERT = Architecture(
    "layers.*", into("attn.Wo"), into("mlp_norm"), into("mlp.Wo"), ValueProjection("attn.Wqkv", "by_kind")
)
_GPT2 = Architecture(
    "h.*",
    into("attn.c_proj"),
    into("ln_2"),
    into("mlp.c_proj"),
    ValueProjection("attn.c_attn", "by_kind"),
    fused=("mlp.c_fc", "mlp.act"),
)
_LLAMA = Architecture(
    "layers.*",
    into("self_attn.o_proj"),
    into("post_attention_layernorm"),
    into("mlp.down_proj"),
    ValueProjection("self_attn.v_proj"),
    fused=("mlp.gate_proj", "mlp.act_fn"),
)
# Here `post_attention_layernorm` normalises attention's output, before that is added to the stream.
_GEMMA2 = _LLAMA._replace(residual=into("pre_feedforward_layernorm"))
_GEMMA4 = _GEMMA2._replace(value=ValueProjection("self_attn.v_norm", reused=True))
_PHI3 = _LLAMA._replace(value=ValueProjection("self_attn.qkv_proj", "by_kind"), fused=None)
# In Phi and Pythia, attention and the feed-forward part both read the block's input, side by side.
_PHI = Architecture(
    "layers.*",
    into("self_attn.dense"),
    stream_plus("self_attn"),
    into("mlp.fc2"),
    ValueProjection("self_attn.v_proj"),
    fused=("mlp.fc1", "mlp.activation_fn"),
)
_GPT_NEOX = Architecture(
    "layers.*",
    into("attention.dense"),
    stream_plus("attention"),
    into("mlp.dense_4h_to_h"),
    ValueProjection("attention.query_key_value", "by_head"),
    fused=("mlp.dense_h_to_4h", "mlp.act"),
)
_T5_ENCODER = Architecture(
    "block.*",
    into("layer.0.SelfAttention.o"),
    out_of("layer.0"),
    into("layer.1.DenseReluDense.wo"),
    ValueProjection("layer.0.SelfAttention.v"),
)

# By the `model_type` of config.json.
ARCHITECTURES: dict[str, Architecture] = {
    **dict.fromkeys(("bert", "roberta", "xlm-roberta", "camembert", "electra"), _BERT),
    "deberta": _DEBERTA,
    "deberta-v2": _DEBERTA_V2,
    "mpnet": _MPNET,
    "distilbert": _DISTILBERT,
    "albert": _ALBERT,
    "modernbert": _MODERNBERT,
    "gpt2": _GPT2,
    **dict.fromkeys(("llama", "mistral", "qwen2", "qwen3", "smollm3", "gemma"), _LLAMA),
    **dict.fromkeys(("gemma2", "gemma3_text"), _GEMMA2),
    "gemma4_text": _GEMMA4,
    "phi": _PHI,
    "phi3": _PHI3,
    "gpt_neox": _GPT_NEOX,
    **dict.fromkeys(("t5", "mt5"), _T5_ENCODER),
}
