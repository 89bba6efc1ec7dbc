"""Activation patching with plain transformers: one sentence and one patch at a time, through ordinary hooks.

It finds its modules by name, and uses nothing of ctxviz.
"""

import re

import torch
import transformers
from torch.nn.functional import gelu, normalize

_INPUT_OF = {
    "attention": r"((attention(\.output)?|attn)\.dense|attn\.o|out_lin|attn\.Wo|attn\.c_proj|o_proj|Attention\.o)$",
    "activation": r"(\d\.output\.dense|lin2|fc2|4h_to_h|ffn_output|mlp\.Wo|mlp\.c_proj|down_proj|DenseReluDense\.wo)$",
}
_BLOCK = r"(encoder\.layer|transformer\.layer|.*albert_layers|layers|h|block)\.\d+"


class PlainHooks:
    def __init__(self, name):
        model = transformers.AutoModel.from_pretrained(name, attn_implementation="eager", dtype=torch.float32)
        self.model = model.encoder if model.config.is_encoder_decoder else model
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(name)

    def effects(self, first, second, patches, share=1):
        """`first` and `second` are (sentence, start, end); a patch is a list of (layer, sublayer, head or 0).

        A patch goes `share` of the way to the vector of `second`.
        """
        return self._shares(first, second, patches, share, lambda seen: seen["output"][-1])

    def sense_effects(self, first, second, patches, space):
        """As `effects`, in a sense space, of which only the sites and the weights are used.

        A site that is itself patched is read before its patch.
        """

        def point(seen):
            inputs = torch.cat([normalize(seen[sublayer][layer - 1], dim=0) for layer, sublayer in space.sites])
            inputs = (inputs - torch.tensor(space.mean)) / torch.tensor(space.spread)
            hidden, hidden_bias, output, output_bias = map(torch.tensor, space.weights)
            units = gelu(inputs @ hidden + hidden_bias, approximate="tanh")
            return normalize(normalize(torch.einsum("mh,mho->mo", units, output) + output_bias).sum(0), dim=0)

        return self._shares(first, second, patches, 1, point)

    def _shares(self, first, second, patches, share, read):
        own, donor = self._run(first, [], None), self._run(second, [], None)
        a, b = read(own), read(donor)
        moved = torch.stack([read(self._run(first, patch, donor, share)) for patch in patches])
        return ((moved - a) @ (b - a) / (b - a).square().sum()).numpy()

    def _run(self, use, patch, donor, share=1):
        sentence, start, end = use
        encoded = self.tokenizer(sentence, return_offsets_mapping=True)
        pieces = [i for i, (a, b) in enumerate(encoded["offset_mapping"]) if a < end and b > start]
        seen, outputs, handles = {"attention": [], "activation": []}, [], []

        def visit(sublayer, tensor):
            seen[sublayer].append(tensor[0, pieces].mean(0))
            tensor, width = tensor.clone(), tensor.shape[-1] // self.model.config.num_attention_heads
            for layer, name, head in patch:
                if (layer, name) == (len(seen[sublayer]), sublayer):
                    columns = slice((head - 1) * width, head * width) if head else slice(None)
                    tensor[0, pieces, columns] += share * (donor[sublayer][layer - 1] - tensor[0, pieces])[:, columns]
            return tensor

        for name, module in self.model.named_modules():
            for sublayer, pattern in _INPUT_OF.items():
                if re.search(pattern, name):
                    handles.append(module.register_forward_pre_hook(lambda _, args, s=sublayer: visit(s, args[0])))
            if re.fullmatch(_BLOCK, name):
                handles.append(module.register_forward_hook(lambda _, args, output: outputs.append(output)))
        with torch.no_grad():
            self.model(input_ids=torch.tensor([encoded["input_ids"]]))
        for handle in handles:
            handle.remove()
        layers = [output if isinstance(output, torch.Tensor) else output[0] for output in outputs]
        return seen | {"output": [layer[0, pieces].mean(0) for layer in layers]}
