"""Loads a transformers checkpoint from a folder, without running its code or using the network."""

import json
import pickle
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import torch
import transformers

from ctxviz.models.architectures import ARCHITECTURES
from ctxviz.models.devices import first_line
from ctxviz.models.locate import ADAPTER_CONFIG, ModelLocation, adapter_refusal, weight_files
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
    with _explained(location.name, location.path):
        return _open(location)


def check_before_weights(name: str, folder: Path) -> None:
    """Refuses a tokeniser that ctxviz cannot use, so that a download can stop before the weights."""
    with _explained(name, folder):
        _open_tokenizer(name, folder)


@contextmanager
def _explained(name: str, folder: Path) -> Iterator[None]:
    """Keeps transformers quiet, and turns whatever it raises into a refusal."""
    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()  # it would list each head that we leave out
    hook = transformers.logging.set_tqdm_hook(lambda make, args, kwargs: make(*args, **kwargs | {"disable": True}))
    try:
        yield
    except (CtxvizError, MemoryError):
        raise
    except pickle.UnpicklingError as error:
        raise CtxvizError(
            f"The weights of {name} are a pickle that holds more than tensors, and opening it could "
            "run code. Use a copy of the model in the safetensors format."
        ) from error
    except Exception as error:  # each reader of each file has its own
        raise CtxvizError(
            f"{name} could not be loaded as a text model: {first_line(error)}. "
            f"If its files are damaged, replace them; they are in {folder}."
        ) from error
    finally:
        transformers.logging.set_verbosity(verbosity)
        transformers.logging.set_tqdm_hook(hook)


def check_config(name: str, text: bytes) -> str | None:
    """Refuses a config.json that ctxviz cannot run, and gives the type in which it says the weights are stored."""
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
        if not config.get("model_type"):
            raise CtxvizError(
                f"The config.json of {name} has no model_type, so nothing says what kind of model it is. Copy the "
                'model to a folder, add a line such as "model_type": "bert" to that file, and give the folder.'
            )
        raise CtxvizError(
            f"{name} is of the type {kind!r}, which transformers {transformers.__version__} does not know. "
            "Upgrade transformers, or choose another model."
        )
    if config.get("quantization_config"):
        raise CtxvizError(f"{name} is quantised, which ctxviz cannot read. Choose the model it was made from.")
    return config.get("dtype") or config.get("torch_dtype")


def _open_tokenizer(name: str, folder: Path) -> Any:
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **_LOCAL_AND_SAFE)
        written_in_python = not hasattr(tokenizer, "backend_tokenizer")
    except Exception as error:  # each tokeniser has its own
        # One in Python may fail for want of a file or a package, but supplying that would not help.
        written_in_python = _names_python_tokenizer(folder)
        if not written_in_python:
            # transformers hands a file that SentencePiece cannot read to tiktoken, and then blames that.
            if "tiktoken" in str(error) and (models := sorted(folder.glob("*.model"))):
                raise _unread_sentencepiece(name, models[0]) from error
            raise
    if written_in_python:
        raise CtxvizError(
            f"The tokeniser of {name} does not tell which characters each piece comes from, so ctxviz cannot find a "
            "word among the pieces. That is so of BERTweet, PhoBERT and others whose tokeniser is written in Python. "
            "Choose another model."
        )
    if len(tokenizer) <= len(tokenizer.all_special_ids) + 1:
        raise CtxvizError(f"{name} has no tokeniser. Its folder needs a tokenizer.json, or the vocabulary's files.")
    return tokenizer


def _names_python_tokenizer(folder: Path) -> bool:
    for file in ("tokenizer_config.json", "config.json"):
        with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
            named = getattr(transformers, json.loads((folder / file).read_bytes())["tokenizer_class"])
            return not issubclass(named, transformers.PreTrainedTokenizerFast)
    return False


def _unread_sentencepiece(name: str, file: Path) -> CtxvizError:
    if not (transformers.utils.is_sentencepiece_available() and transformers.utils.is_protobuf_available()):
        return CtxvizError(
            f"The tokeniser of {name} is a SentencePiece model. To read it, run: pip install sentencepiece protobuf"
        )
    return CtxvizError(
        f"The {file.name} of {name} is damaged, or is no SentencePiece model. Replace it, or put a tokenizer.json "
        f"beside it in {file.parent}."
    )


def _open(location: ModelLocation) -> Checkpoint:
    name, folder = location.name, location.path
    check_config(name, (folder / "config.json").read_bytes())
    if not weight_files(folder):
        if (folder / ADAPTER_CONFIG).is_file():
            raise adapter_refusal(name, folder / ADAPTER_CONFIG)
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
    tokenizer = _open_tokenizer(name, folder)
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
