"""Load a language model through transformers, on the best device there is."""

import copy
import re
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any

from nameguess.errors import NameguessError, first_line, needs_extra
from nameguess.models.folder import ModelFolder
from nameguess.models.hub import check_reachable
from nameguess.models.runtime import LOADING, AutoModelForCausalLM, AutoTokenizer, torch, transformers

_HUB_NAME = re.compile(r"\w[^/]*(/[^/]+)?")


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def best_dtype() -> torch.dtype:
    """bfloat16 where the hardware has it; emulated, it is slower than float32."""
    if torch.cuda.is_available():
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported()
    return torch.bfloat16 if native else torch.float32


@lru_cache(maxsize=2)
def load_tokenizer(base: str) -> Any:
    return pretrained(AutoTokenizer, base)


def load_model(folder: ModelFolder, dtype: torch.dtype | None = None) -> Any:
    """The base model with the folder's adapter merged in, ready for inference. Callers share it: do not alter it."""
    with LOADING:
        return _merged_model(folder, dtype)


@lru_cache(maxsize=1)
def _merged_model(folder: ModelFolder, dtype: torch.dtype | None) -> Any:
    model = pretrained(AutoModelForCausalLM, folder.base, dtype=dtype or best_dtype(), use_safetensors=True)
    if folder.adapter:
        with needs_extra("local"):
            from peft import PeftModel

        if not (folder.adapter / "adapter_model.safetensors").exists():
            raise NameguessError(f"{folder.adapter}: the adapter has no adapter_model.safetensors")
        try:
            model = PeftModel.from_pretrained(model, folder.adapter).merge_and_unload()
        except Exception as error:
            raise NameguessError(f"{folder.adapter}: cannot load the adapter: {first_line(error)}") from error
    return model.to(best_device()).eval()


def unload_model() -> None:
    _merged_model.cache_clear()


def twin(model: Any) -> Any:
    """The same weights in a model of its own, which may be altered."""
    with LOADING:
        return copy.deepcopy(model, {id(held): held for held in chain(model.parameters(), model.buffers())})


def pretrained(kind: Any, name: str, **options: Any) -> Any:
    """From the local cache if it is complete, so that a usual run opens no connection; else from the Hub."""
    with LOADING:
        transformers.logging.set_verbosity_error()
        try:
            transformers.logging.disable_progress_bar()
            # The search for an adapter beside a model's weights would otherwise still ask the Hub.
            offline = {} if kind is AutoTokenizer else {"adapter_kwargs": {"local_files_only": True}}
            return _load(kind, name, local_files_only=True, **offline, **options)
        except Exception:
            transformers.logging.enable_progress_bar()
        try:
            if not Path(name).exists():
                if not _HUB_NAME.fullmatch(name):
                    raise NameguessError("there is no such model folder")
                check_reachable(name)
            return _load(kind, name, **options)
        except Exception as error:
            cause = first_line(error).rstrip(".")
            message = f"cannot load the model {name}: {cause}. --engine lexicon works without a model"
            raise NameguessError(message) from error


def _load(kind: Any, name: str, **options: Any) -> Any:
    loaded = kind.from_pretrained(name, trust_remote_code=False, **options)
    # Given a config and no vocabulary, transformers makes a tokenizer that knows no word.
    if kind is AutoTokenizer and "name" not in loaded.decode(loaded.encode("name")):
        raise NameguessError("its tokenizer's files are missing")
    return loaded
