"""Finds a base model's files and names them by content, without importing a model library."""

import hashlib
import logging
from functools import cache
from pathlib import Path

from reviewagg.errors import InputError, first_line

WEIGHTS_FILE = "model.safetensors"
_WANTED_FILES = [WEIGHTS_FILE, "config.json", "*token*.json", "vocab.*", "merges.txt", "*.model"]
_FIX = "set `encoder` to a Hugging Face model name or to a folder that holds one"


@cache
def model_folder(name: str) -> Path:
    """The folder that `name` is, or the hub's copy of that model, downloaded once."""
    folder = Path(name).expanduser()
    if not folder.is_dir():
        folder = _from_hub(name)
    if not (folder / WEIGHTS_FILE).is_file():
        raise InputError(f"Model {name!r} has no {WEIGHTS_FILE}; {_FIX}.")
    return folder


@cache
def weights_fingerprint(name: str) -> str:
    """The same for a hub model and a local copy of it, and different once its weights change."""
    with (model_folder(name) / WEIGHTS_FILE).open("rb") as weights:
        return hashlib.file_digest(weights, "sha256").hexdigest()[:12]


def _from_hub(name: str) -> Path:
    from huggingface_hub import snapshot_download, try_to_load_from_cache
    from huggingface_hub.utils.tqdm import disable_progress_bars

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    disable_progress_bars()
    try:
        cached = [try_to_load_from_cache(name, file) for file in (WEIGHTS_FILE, "tokenizer.json")]
        if all(isinstance(path, str) for path in cached):
            return Path(str(cached[0])).parent
        return Path(snapshot_download(name, allow_patterns=_WANTED_FILES))
    except Exception as error:  # The hub client raises its own, httpx's and the system's errors.
        raise InputError(f"Cannot get model {name!r} ({first_line(error)}); {_FIX}.") from error
