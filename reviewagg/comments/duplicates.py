"""Finds reviews that are nearly the same, from short sketches of their wording (MinHash)."""

import re
import zlib
from collections.abc import Mapping, Sequence

import numpy as np
from scipy.sparse import csr_matrix

_RUN_WORDS = 3
# Two short reviews can be alike by chance.
_FEWEST_WORDS = 25
_LEAST_SIMILARITY = 0.5
_ROWS_AT_ONCE = 1000
_HASHES = 64
_MULTIPLIERS = np.random.RandomState(0).randint(2**63, size=(_HASHES, 1), dtype=np.uint64) * 2 + 1


def sketch(text: str) -> list[int]:
    """Two sketches agree in about the share of three-word runs that their texts share."""
    words = re.findall(r"\w+", text.casefold())
    if len(words) < _FEWEST_WORDS:
        return []
    runs = (" ".join(words[n : n + _RUN_WORDS]) for n in range(len(words) - _RUN_WORDS + 1))
    hashes = np.array([zlib.crc32(run.encode()) for run in runs], np.uint64)
    smallest: list[int] = ((_MULTIPLIERS * hashes).min(axis=1) >> 32).tolist()
    return smallest


def nearest_duplicates(sketches: Mapping[str, Sequence[int]]) -> dict[str, tuple[str, float]]:
    """For each text that has a near-duplicate, the nearest and their similarity."""
    names = sorted(name for name, values in sketches.items() if values)
    if not names:
        return {}
    values = np.array([sketches[name] for name in names]) * _HASHES + np.arange(_HASHES)
    _, columns = np.unique(values.ravel(), return_inverse=True)
    rows = np.repeat(np.arange(len(names)), _HASHES)
    matrix = csr_matrix((np.ones(len(rows), np.int8), (rows, columns)))
    found = {}
    for start in range(0, len(names), _ROWS_AT_ONCE):
        shared = (matrix[start : start + _ROWS_AT_ONCE] @ matrix.T).tocoo()
        close = (shared.data >= _LEAST_SIMILARITY * _HASHES) & (shared.row + start != shared.col)
        pairs = zip(shared.data[close], shared.col[close], shared.row[close] + start, strict=True)
        for count, other, row in sorted(pairs):
            found[names[row]] = names[other], round(int(count) / _HASHES, 2)
    return found
