"""Finds a base model's files and names them by content, without importing a model library."""

import hashlib
import logging
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from reviewagg.errors import InputError, first_line

# Pegasus is published in the second form only. Torch reads tensors from it, and runs no code.
_WEIGHTS_FILES = ("model.safetensors", "pytorch_model.bin")
_OTHER_FILES = ["config.json", "*token*.json", "vocab.*", "merges.txt", "*.model"]
_FIX = "set `{}` to a Hugging Face model name or to a folder that holds one"


@cache
def model_folder(name: str, setting: str = "encoder") -> Path:
    """The folder that `name` is, or the hub's copy of that model, downloaded once."""
    folder = Path(name).expanduser()
    if not folder.is_dir():
        folder = _from_hub(name, setting)
    if not _weights_files(folder):
        raise InputError(f"Model {name!r} has no {_WEIGHTS_FILES[0]}; {_FIX.format(setting)}.")
    return folder


@cache
def weights_fingerprint(name: str, setting: str = "encoder") -> str:
    """The same for a hub model and a local copy of it, and different once its weights change."""
    with _weights_files(model_folder(name, setting))[0].open("rb") as weights:
        return hashlib.file_digest(weights, "sha256").hexdigest()[:12]


def base_at_hand(
    name: str, fingerprint: str, copies: Iterable[str], retrain: str, setting: str = "encoder"
) -> str:
    """The model that an adapter was tuned on. A copy with the same weights saves a download."""
    for model in (*copies, name):
        if weights_fingerprint(model, setting) == fingerprint:
            return model
    raise InputError(
        f"The model was tuned on other weights than {name} has now; set `{setting}` to a folder "
        f"with the earlier ones, or run `{retrain}`."
    )


def _weights_files(folder: Path) -> list[Path]:
    return [folder / name for name in _WEIGHTS_FILES if (folder / name).is_file()]


def _from_hub(name: str, setting: str) -> Path:
    from huggingface_hub import snapshot_download, try_to_load_from_cache
    from huggingface_hub.utils.tqdm import disable_progress_bars

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    disable_progress_bars()
    try:
        for weights in _WEIGHTS_FILES:
            cached = [try_to_load_from_cache(name, file) for file in (weights, "tokenizer.json")]
            if all(isinstance(path, str) for path in cached):
                return Path(str(cached[0])).parent
        for weights in _WEIGHTS_FILES:
            folder = Path(snapshot_download(name, allow_patterns=[weights, *_OTHER_FILES]))
            if _weights_files(folder):
                break
        return folder
    except Exception as error:  # The hub client raises its own, httpx's and the system's errors.
        fix = _FIX.format(setting)
        raise InputError(f"Cannot get model {name!r} ({first_line(error)}); {fix}.") from error
