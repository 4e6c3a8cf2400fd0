"""Loads a model when it is first needed, since a quiet night needs none."""

import threading
from collections.abc import Callable
from contextlib import nullcontext
from functools import cache
from typing import TypeVar

T = TypeVar("T")
# One for all: transformers' lazy imports fail when two threads run them at once.
_LOADING = threading.RLock()


def once(load: Callable[[], T]) -> Callable[[], T]:
    loaded = cache(load)

    def get() -> T:
        with nullcontext() if loaded.cache_info().currsize else _LOADING:
            return loaded()

    return get
