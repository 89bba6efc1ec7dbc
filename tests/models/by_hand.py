"""Every site of a transformer, worked out from its weights without any hook.

Only the first block's input and the attention probabilities are taken from transformers. Each block's
result is checked against the hidden state that transformers reports, so a slip here cannot go unseen.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import torch
import transformers
from torch.nn.functional import gelu, relu, silu


class Block(NamedTuple):
    value: Callable
    project: Callable
    first_norm: Callable
    up: Callable  # with its non-linearity
    down: Callable
    second_norm: Callable
    norms_first: bool = False
    parallel: bool = False  # the feed-forward part reads the block's input
    after_project: Callable = lambda x: x
    finish: Callable = lambda x: x  # what else happens to the stream before the next block


def _bert(model, i):
    layer = model.encoder.layer[i]
    if model.config.model_type == "mpnet":
        attention = layer.attention.attn.v, layer.attention.attn.o, layer.attention.LayerNorm
    else:
        attention = _value(layer.attention.self), layer.attention.output.dense, layer.attention.output.LayerNorm
    return Block(*attention, lambda x: gelu(layer.intermediate.dense(x)), layer.output.dense, layer.output.LayerNorm)


def _value(heads):
    if hasattr(heads, "in_proj"):  # the first DeBERTa keeps query, key and value side by side in each head
        return lambda x: (
            heads.in_proj(x).unflatten(1, (heads.num_attention_heads, 3, -1))[:, :, 2].flatten(1) + heads.v_bias
        )
    return getattr(heads, "value_proj", None) or heads.value


def _distilbert(model, i):
    layer = model.transformer.layer[i]
    attention = layer.attention.v_lin, layer.attention.out_lin, layer.sa_layer_norm
    return Block(*attention, lambda x: gelu(layer.ffn.lin1(x)), layer.ffn.lin2, layer.output_layer_norm)


def _albert(model, i):
    layer = model.encoder.albert_layer_groups[0].albert_layers[0]
    attention = layer.attention.value, layer.attention.dense, layer.attention.LayerNorm
    return Block(
        *attention, lambda x: gelu(layer.ffn(x), approximate="tanh"), layer.ffn_output, layer.full_layer_layer_norm
    )


def _modernbert(model, i):
    layer = model.layers[i]

    def up(x):
        opened, gate = layer.mlp.Wi(x).chunk(2, 1)
        return gelu(opened) * gate

    attention = lambda x: layer.attn.Wqkv(x).chunk(3, 1)[2], layer.attn.Wo, layer.attn_norm
    return Block(*attention, up, layer.mlp.Wo, layer.mlp_norm, norms_first=True)


def _gpt2(model, i):
    layer = model.h[i]
    attention = lambda x: layer.attn.c_attn(x).chunk(3, 1)[2], layer.attn.c_proj, layer.ln_1
    return Block(*attention, lambda x: gelu(layer.mlp.c_fc(x), approximate="tanh"), layer.mlp.c_proj, layer.ln_2, True)


def _grouped(model, values):
    config = model.config
    shared = values.unflatten(1, (config.num_key_value_heads, -1))
    return shared.repeat_interleave(config.num_attention_heads // config.num_key_value_heads, 1).flatten(1)


def _llama(model, i, non_linearity=silu):
    layer = model.layers[i]

    def up(x):
        return non_linearity(layer.mlp.gate_proj(x)) * layer.mlp.up_proj(x)

    attention = lambda x: _grouped(model, layer.self_attn.v_proj(x)), layer.self_attn.o_proj, layer.input_layernorm
    return Block(*attention, up, layer.mlp.down_proj, layer.post_attention_layernorm, norms_first=True)


def _gemma(model, i):
    return _llama(model, i, partial(gelu, approximate="tanh"))


def _gemma2(model, i):
    layer = model.layers[i]
    return _gemma(model, i)._replace(
        after_project=layer.post_attention_layernorm,
        second_norm=layer.pre_feedforward_layernorm,
        down=lambda x: layer.post_feedforward_layernorm(layer.mlp.down_proj(x)),
    )


def _gemma4(model, i, ids, reported):
    layer, states = model.layers[i], reported.hidden_states
    source = i if hasattr(layer.self_attn, "v_proj") else i - 2
    heads = model.layers[source].self_attn
    values = heads.v_proj(model.layers[source].input_layernorm(states[source][0]))
    values = _grouped(model, heads.v_norm(values.unflatten(1, (-1, heads.head_dim))).flatten(1))
    own_input = model.project_per_layer_inputs(states[0], model.get_per_layer_inputs(ids, states[0]))[0, :, i]

    def finish(x):
        gated = gelu(layer.per_layer_input_gate(x), approximate="tanh") * own_input
        return (x + layer.post_per_layer_input_norm(layer.per_layer_projection(gated))) * layer.layer_scalar

    return _gemma2(model, i)._replace(value=lambda _: values, finish=finish)


def _phi3(model, i):
    layer, config = model.layers[i], model.config

    def value(x):
        return _grouped(model, layer.self_attn.qkv_proj(x)[:, -config.num_key_value_heads * config.head_dim :])

    def up(x):
        gate, opened = layer.mlp.gate_up_proj(x).chunk(2, 1)
        return silu(gate) * opened

    return _llama(model, i)._replace(value=value, up=up)


def _phi(model, i):
    layer, norm = model.layers[i], model.layers[i].input_layernorm
    attention = lambda x: _grouped(model, layer.self_attn.v_proj(x)), layer.self_attn.dense, norm
    return Block(*attention, lambda x: gelu(layer.mlp.fc1(x), approximate="tanh"), layer.mlp.fc2, norm, True, True)


def _gpt_neox(model, i):
    layer, config = model.layers[i], model.config

    def value(x):
        return layer.attention.query_key_value(x).unflatten(1, (config.num_attention_heads, 3, -1))[:, :, 2].flatten(1)

    attention = value, layer.attention.dense, layer.input_layernorm
    feed_forward = lambda x: gelu(layer.mlp.dense_h_to_4h(x)), layer.mlp.dense_4h_to_h, layer.post_attention_layernorm
    return Block(*attention, *feed_forward, norms_first=True, parallel=config.use_parallel_residual)


def _t5(model, i):
    first, second = model.block[i].layer
    dense = second.DenseReluDense

    def up(x):
        return relu(dense.wi(x)) if hasattr(dense, "wi") else gelu(dense.wi_0(x), approximate="tanh") * dense.wi_1(x)

    attention = first.SelfAttention.v, first.SelfAttention.o, first.layer_norm
    return Block(*attention, up, dense.wo, second.layer_norm, norms_first=True)


_BLOCKS = {
    "distilbert": _distilbert,
    "albert": _albert,
    "modernbert": _modernbert,
    "gpt2": _gpt2,
    **dict.fromkeys(("llama", "mistral", "qwen2", "qwen3", "smollm3"), _llama),
    "gemma": _gemma,
    **dict.fromkeys(("gemma2", "gemma3_text"), _gemma2),
    "phi": _phi,
    "phi3": _phi3,
    "gpt_neox": _gpt_neox,
    **dict.fromkeys(("t5", "mt5"), _t5),
}


def block_of(model, i, ids, reported):
    """The block with index `i`, as it runs on `ids`, for which transformers gave `reported`."""
    if model.config.model_type == "gemma4_text":
        return _gemma4(model, i, ids, reported)
    block = _BLOCKS.get(model.config.model_type, _bert)(model, i)
    if i == 0 and getattr(model.config, "conv_kernel_size", 0):
        conv = model.encoder.conv
        return block._replace(finish=lambda x: conv.LayerNorm(x + conv.conv(reported.hidden_states[0][0].T).T.tanh()))
    return block


class ByHand:
    def __init__(self, name):
        model = transformers.AutoModel.from_pretrained(name, attn_implementation="eager", dtype=torch.float32)
        self.model = model.encoder if model.config.is_encoder_decoder else model
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(name)

    def vectors(self, sentence, start, end):
        """For each site, a row for each piece of the target."""
        encoded = self.tokenizer(sentence, return_offsets_mapping=True)
        pieces = [i for i, (a, b) in enumerate(encoded["offset_mapping"]) if a < end and b > start]
        with torch.no_grad():
            return {site: rows[pieces].numpy() for site, rows in self._sites(torch.tensor([encoded["input_ids"]]))}

    def _sites(self, ids):
        model = self.model
        reported = model(input_ids=ids, output_hidden_states=True, output_attentions=True)
        stream = reported.hidden_states[0][0]
        scale = model.config.hidden_size**0.5 if "gemma" in model.config.model_type else 1
        yield (0, "token"), model.get_input_embeddings().weight[ids[0]] * scale
        yield (0, "embedding"), stream
        for layer, probabilities in enumerate(reported.attentions, 1):
            block = block_of(model, layer - 1, ids, reported)
            values = block.value(block.first_norm(stream) if block.norms_first else stream)
            heads = torch.einsum("hqk,khd->qhd", probabilities[0], values.unflatten(1, (len(probabilities[0]), -1)))
            attention = heads.flatten(1)
            residual = stream + block.after_project(block.project(attention))
            if block.norms_first:
                activation = block.up(block.second_norm(stream if block.parallel else residual))
                stream = residual + block.down(activation)
            else:
                residual = block.first_norm(residual)
                activation = block.up(residual)
                stream = block.second_norm(residual + block.down(activation))
            stream = block.finish(stream)
            if not block.norms_first or layer < len(reported.attentions):  # the last is reported normalised
                torch.testing.assert_close(stream, reported.hidden_states[layer][0], atol=1e-3, rtol=1e-3)
            found = {"attention": attention, "residual": residual, "activation": activation, "output": stream}
            yield from (((layer, name), rows) for name, rows in found.items())


def assert_agrees(vectors, by_hand, rows=None):
    """To 1e-4, or that share of the largest value where a model's values are huge."""
    uses = vectors.data.uses
    found = {site: vectors[site] for site in vectors.sites}
    for row in range(len(uses)) if rows is None else rows:
        expected = by_hand.vectors(*uses.loc[row, ["sentence", "start", "end"]])
        assert list(expected) == vectors.sites
        for site, pieces in expected.items():
            error = abs(found[site][row] - pieces.mean(0)).max()
            assert error <= 1e-4 * max(1, abs(pieces).max() / 10), (site, row, error)
