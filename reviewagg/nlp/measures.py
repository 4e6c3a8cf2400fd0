"""The fixed split, and paired comparisons on it."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

Split = Literal["train", "validation", "test"]
SPLITS: tuple[Split, ...] = ("train", "validation", "test")
T = TypeVar("T")
_RESAMPLES = 2000


def bucket(identifier: str) -> int:
    return int(hashlib.sha256(identifier.encode()).hexdigest()[:8], 16) % 10


def split_of(identifier: str) -> Split:
    """By id, so that a paper stays on its side however the data grows."""
    number = bucket(identifier)
    return "test" if number < 2 else "validation" if number == 2 else "train"


def spread(items: Sequence[T], count: int | None) -> list[T]:
    """At most `count`, evenly from all of them, and the same ones every time."""
    if count is None or count >= len(items):
        return list(items)
    return [items[index * len(items) // count] for index in range(count)]


@dataclass(frozen=True)
class Gain:
    """A mean difference with its 95% bootstrap interval."""

    mean: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        return f"{self.mean:+{spec}} ({self.low:+{spec}} to {self.high:+{spec}})"


def paired_gain(better: NDArray[Any], worse: NDArray[Any]) -> Gain:
    differences = better.astype(float) - worse.astype(float)
    random = np.random.default_rng(0)
    means = [random.choice(differences, len(differences)).mean() for _ in range(_RESAMPLES)]
    low, high = np.percentile(means, [2.5, 97.5])
    return Gain(float(differences.mean()), float(low), float(high))


def log_likelihoods(probabilities: NDArray[Any], truth: NDArray[Any]) -> NDArray[np.float64]:
    likelihoods = np.where(truth, probabilities, 1 - probabilities)
    return np.log(np.maximum(likelihoods, 1e-6), dtype=np.float64)
