"""Words reduced so that their inflections match."""

import re
from functools import lru_cache
from itertools import pairwise

from nltk.stem.porter import PorterStemmer
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

_WORD = re.compile(r"[^\W_]+")
_stem = lru_cache(maxsize=100_000)(PorterStemmer().stem)


# A paper's sentences are asked about many times in a row.
@lru_cache(maxsize=4096)
def stems(text: str) -> tuple[str, ...]:
    return tuple(map(_stem, _words(text)))


@lru_cache(maxsize=4096)
def content_stems(text: str) -> frozenset[str]:
    return frozenset(_stem(word) for word in _words(text) if word not in ENGLISH_STOP_WORDS)


@lru_cache(maxsize=4096)
def _words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def stem_pairs(text: str) -> set[tuple[str, str]]:
    return set(pairwise(stems(text)))


def content_pairs(text: str) -> set[tuple[str, str]]:
    content = content_stems(text)
    return {pair for pair in stem_pairs(text) if content.issuperset(pair)}
