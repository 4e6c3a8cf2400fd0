"""Tells the comments that an English model cannot judge."""

import re

import py3langid

from reviewagg.comments.cleaning import without_urls
from reviewagg.comments.labels import Status

_WORD = re.compile(r"(?<![\w\\])[^\W\d_]{2,}")
_MATHEMATICS = re.compile(r"\$[^$]*\$")
# In log-likelihood. On short, technical English another language often leads by a little.
_CLEAR_LEAD = 15
# Common words that no neighbouring language shares. With them the slow detector is not needed.
_SURELY_ENGLISH = re.compile(
    r"\b(?:[Tt]h(?:e|is|at|ese|ere|eir|an)|and|with|which|from|would|should|have|[Ww]h(?:at|y))\b"
)
_WORDS_TO_ONE_SURELY_ENGLISH = 10


def why_unreadable(comment: str) -> Status | None:
    if not comment.strip():
        return "empty"
    prose = _MATHEMATICS.sub(" ", without_urls(comment))
    words = _WORD.findall(prose)
    if not words:
        return "no_words"
    letters = "".join(words)
    if 2 * sum(letter > "ɏ" for letter in letters) > len(letters):  # Beyond the Latin alphabet.
        return "not_english"
    # A list of names is in no language, and looks foreign to the detector.
    if 3 * sum(word.islower() for word in words) < len(words):
        return None
    if _WORDS_TO_ONE_SURELY_ENGLISH * len(_SURELY_ENGLISH.findall(prose)) >= len(words):
        return None
    likelihoods = dict(py3langid.rank(prose))
    return "not_english" if max(likelihoods.values()) - likelihoods["en"] > _CLEAR_LEAD else None
