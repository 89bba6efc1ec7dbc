"""Loads a transformers checkpoint from a folder, without running its code or using the network."""

import json
import pickle
from typing import Any, NamedTuple

import torch
import transformers

from ctxviz.models.architectures import ARCHITECTURES
from ctxviz.models.locate import ModelLocation, weight_files
from ctxviz.runtime.errors import CtxvizError

_LOCAL_AND_SAFE = {"local_files_only": True, "trust_remote_code": False}
_NEXT_WORD_HEADS = ("ForCausalLM", "LMHeadModel", "ForConditionalGeneration")
# Checkpoints that also read images or sound, of which only the language model is loaded, and where its weights lie.
_MULTIMODAL = ("gemma3", "gemma4")
_LANGUAGE_MODEL_KEYS = {r"^model\.language_model\.": "model.", r"^language_model\.(model|lm_head)\.": r"\1."}


class Checkpoint(NamedTuple):
    """A loaded transformer with its tokeniser."""

    network: Any  # the stack of blocks with its embeddings: of an encoder and a decoder, the encoder
    language_model: Any | None  # the same inside its masked-word or next-word head, if that was trained
    tokenizer: Any


def open_checkpoint(location: ModelLocation) -> Checkpoint:
    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()  # it would list each head that we leave out
    hook = transformers.logging.set_tqdm_hook(lambda make, args, kwargs: make(*args, **kwargs | {"disable": True}))
    try:
        return _open(location)
    except (CtxvizError, MemoryError):
        raise
    except pickle.UnpicklingError as error:
        raise CtxvizError(
            f"The weights of {location.name} are a pickle that holds more than tensors, and opening it could "
            "run code. Use a copy of the model in the safetensors format."
        ) from error
    except Exception as error:  # each reader of each file has its own
        reason = (str(error).strip().splitlines() or [type(error).__name__])[0][:200].rstrip(".")
        raise CtxvizError(
            f"{location.name} could not be loaded as a text model: {reason}. "
            f"If its files are damaged, replace them; they are in {location.path}."
        ) from error
    finally:
        transformers.logging.set_verbosity(verbosity)
        transformers.logging.set_tqdm_hook(hook)


def check_config(name: str, text: bytes) -> None:
    """Refuses a config.json that ctxviz cannot run. A download checks this before it fetches the weights."""
    try:
        config = json.loads(text)
        kind = str(config.get("model_type"))
    except (ValueError, AttributeError):
        raise CtxvizError(f"The config.json of {name} is damaged. Replace it with the original.") from None
    if kind not in transformers.CONFIG_MAPPING:
        if "auto_map" in config:
            raise CtxvizError(
                f"{name} needs code of its own to run, and ctxviz never runs code that comes with a model. "
                "Choose a model that transformers supports by itself."
            )
        raise CtxvizError(
            f"{name} is of the type {kind!r}, which transformers {transformers.__version__} does not know. "
            "Upgrade transformers, or choose another model."
        )
    if config.get("quantization_config"):
        raise CtxvizError(f"{name} is quantised, which ctxviz cannot read. Choose the model it was made from.")


def _open(location: ModelLocation) -> Checkpoint:
    name, folder = location.name, location.path
    check_config(name, (folder / "config.json").read_bytes())
    if not weight_files(folder):
        raise CtxvizError(f"{folder} has no weights, or only a part of them. It needs model.safetensors.")
    config = transformers.AutoConfig.from_pretrained(folder, **_LOCAL_AND_SAFE)
    has_next_word_head = any(saved_as.endswith(_NEXT_WORD_HEADS) for saved_as in config.architectures or ())
    renamed = None
    if config.model_type in _MULTIMODAL:
        config, renamed = config.text_config, _LANGUAGE_MODEL_KEYS
    # A config may name kernels to be fetched from the Hub, or ask for outputs that we have no use for.
    # Of the built-in ones, only the plain attention caps its scores, as Gemma 2 was trained to.
    config._attn_implementation = "eager" if getattr(config, "attn_logit_softcapping", None) else None
    config.return_dict, config.output_hidden_states, config.output_attentions = True, False, False
    config.use_cache, config.chunk_size_feed_forward = False, 0
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **_LOCAL_AND_SAFE)
    if not hasattr(tokenizer, "backend_tokenizer") or len(tokenizer) <= len(tokenizer.all_special_ids) + 1:
        raise CtxvizError(
            f"{name} has no tokeniser that tells which characters each piece comes from. "
            "Its folder needs a tokenizer.json."
        )
    if config.model_type.startswith("gemma"):
        tokenizer.mask_token = None  # its vocabulary reserves one, which training never used
    may_mask = (
        type(config) in transformers.MODEL_FOR_MASKED_LM_MAPPING
        and not config.is_encoder_decoder
        and tokenizer.mask_token_id is not None
    )
    # Only if it was saved with its head: transformers would supply a tied one that may never have been trained.
    may_continue = (
        config.model_type in ARCHITECTURES
        and type(config) in transformers.MODEL_FOR_CAUSAL_LM_MAPPING
        and type(config) not in transformers.MODEL_FOR_MASKED_LM_MAPPING
        and has_next_word_head
    )
    if may_mask:
        loader: Any = transformers.AutoModelForMaskedLM
    elif may_continue:
        loader = transformers.AutoModelForCausalLM
    elif type(config) in transformers.MODEL_FOR_TEXT_ENCODING_MAPPING:
        loader = transformers.AutoModelForTextEncoding
    else:
        loader = transformers.AutoModel
    whole, report = loader.from_pretrained(
        folder,
        config=config,
        dtype=torch.float32,
        weights_only=True,
        output_loading_info=True,
        key_mapping=renamed,
        **_LOCAL_AND_SAFE,
    )
    whole.eval().requires_grad_(False)
    encoder_alone = config.is_encoder_decoder or "EncoderModel" in type(whole).__name__
    network = whole.get_encoder() if encoder_alone else whole.base_model
    prefix = next(path for path, module in whole.named_modules() if module is network)
    if missing := sorted(key for key in report["missing_keys"] if key.startswith(prefix) and "pooler" not in key):
        raise CtxvizError(
            f"The weights of {name} lack {len(missing)} of the tensors that its config.json calls for, such as "
            f"{missing[0]}, so its vectors would be noise. Use a complete copy of the model."
        )
    if len(tokenizer) > network.get_input_embeddings().weight.shape[0] + len(tokenizer.all_special_ids):
        raise CtxvizError(f"The tokeniser of {name} has more pieces than its weights. Use the one it was made with.")
    has_head = (may_mask or may_continue) and not report["missing_keys"]
    return Checkpoint(network, whole if has_head else None, tokenizer)
