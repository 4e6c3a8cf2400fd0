"""Loads a base model and its tokenizer, quietly and with one kind of error."""

from typing import Any

import torch
import transformers

from reviewagg.errors import InputError, first_line
from reviewagg.nlp.weights import model_folder


def load_pretrained(name: str, kind: Any, setting: str) -> tuple[Any, Any]:
    """`kind` is one of transformers' `AutoModel` classes; `setting` is where users name one."""
    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    folder = model_folder(name, setting)
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        model = kind.from_pretrained(folder, dtype=torch.float32)
    except Exception as error:  # Each file format has its own errors.
        raise InputError(
            f"Cannot load model {name!r} ({first_line(error)}); "
            f"replace the files in {folder} or name another `{setting}`."
        ) from error
    return tokenizer, model
