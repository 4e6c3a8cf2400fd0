"""Linear classifiers that label a comment from its wording and from what it points at."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix, hstack
from scipy.special import expit

from reviewagg.nlp.ngrams import TfIdf, count_ngrams
from reviewagg.nlp.packing import Arrays, pack, unpack

BOOLEAN_LABELS = ("criticism", "localized", "suggestion", "problem", "positive_tone")

_PLACE = (
    r"(?:sub)?sec(?:tion|t)?|§|fig(?:ure)?|tab(?:le)?|eq(?:uation|n)?|formula|theorem|thm|lemma"
    r"|proposition|prop|corollary|definition|def|assumption|remark|algorithm|alg|appendix|app"
    r"|page|pg|pp?|line|ll?|paragraph|para|footnote|chapter|step|panel|ref(?:erence)?"
)
_POINTER = re.compile(
    rf"(?<![\w'’])(?i:{_PLACE})(?i:s)?\.?\s*[(\[]?(?:\d|(?<=\s)[A-Z](?:\b(?! [a-z])|\d))"
)
_LOCATING_CUES = (
    _POINTER,
    re.compile(r"[\"“][^\"“”]{3,300}[\"”]|(?<!\w)[`‘'][^`‘’']{3,300}[’'](?!\w)"),
    re.compile(
        r"(?i)\b(?:the|in) (?:abstract|title|introduction|intro|conclusions?|discussion|appendix"
        r"|methods|results|related work|caption|legend)\b"
    ),
)
_CUES = (
    *_LOCATING_CUES,
    re.compile(r"(?i)\b(?:section|paragraph|sentence|figure|table|equation|page)s?\b"),
    re.compile(r"\$[^$]{1,200}\$|\\[a-z]{2,}|->|→"),
    re.compile(r"\b[A-Z][a-z]*[A-Z]\w*"),
    re.compile(r"\d"),
    re.compile(r"\?\W{0,5}$"),
    re.compile(r"(?i)\b(?:should|please|suggest|recommend|would be|could be|needs? to|ought)"),
    re.compile(r"(?i)\b(?:not|no|lacks?|lacking|missing|unclear|cannot|only|too)\b|n['’]t\b"),
)
_CUE_WEIGHT = 0.4
_SUFFIX = re.compile(r"(?<=[a-z]{3})(?:ing|ed|ly|e?s|e)\b")


@dataclass(frozen=True)
class Labels:
    aspect: str
    criticism: bool
    localized: bool
    suggestion: bool
    problem: bool
    positive_tone: bool


def has_locating_pattern(comment: str) -> bool:
    """A numbered pointer, a quotation or a section's name."""
    return any(cue.search(comment) for cue in _LOCATING_CUES)


def comment_counts(comments: Sequence[str]) -> csr_matrix:
    # The marker gives the first word a pair of its own: "Compare ..." opens a request.
    return count_ngrams([f"_start_ {_SUFFIX.sub('', comment.lower())}" for comment in comments])


def comment_features(comments: Sequence[str], tf_idf: TfIdf) -> csr_matrix:
    cues = [[bool(cue.search(comment)) for cue in _CUES] for comment in comments]
    words = tf_idf.transform(comment_counts(comments))
    return hstack([words, csr_matrix(cues, dtype=np.float32) * _CUE_WEIGHT], format="csr")


@dataclass(frozen=True)
class Labeller:
    tf_idf: TfIdf
    aspects: list[str]
    weights: NDArray[np.float32]
    """A column for each boolean label, then one for each aspect."""
    intercepts: NDArray[np.float32]

    def label(self, comments: Sequence[str]) -> list[Labels]:
        if not comments:
            return []
        scores = self._scores(comments)
        scores[[not any(map(str.isalpha, comment)) for comment in comments]] = -np.inf
        labels = []
        for row in scores:
            found = dict(zip(BOOLEAN_LABELS, (bool(score > 0) for score in row), strict=False))
            aspect = self.aspects[row[len(BOOLEAN_LABELS) :].argmax()]
            # By definition a problem or a suggestion is criticism, and the labels must agree.
            found["suggestion"] &= found["criticism"]
            found["problem"] &= found["criticism"]
            labels.append(Labels(aspect if np.isfinite(row[0]) else "none", **found))
        return labels

    def probabilities(self, comments: Sequence[str]) -> NDArray[np.float32]:
        """A column for each boolean label."""
        found: NDArray[np.float32] = expit(self._scores(comments)[:, : len(BOOLEAN_LABELS)])
        return found

    def _scores(self, comments: Sequence[str]) -> NDArray[np.float32]:
        features = comment_features(comments, self.tf_idf)
        scores: NDArray[np.float32] = features @ self.weights + self.intercepts
        return scores

    def to_bytes(self) -> bytes:
        arrays: Arrays = {"weights": self.weights.astype(np.float16), "intercepts": self.intercepts}
        return pack({"aspects": self.aspects}, {**arrays, **vars(self.tf_idf)})

    @classmethod
    def from_bytes(cls, weights: bytes) -> "Labeller":
        settings, arrays = unpack(weights)
        tf_idf = TfIdf(arrays["columns"], arrays["idf"])
        matrix = arrays["weights"].astype(np.float32)
        return cls(tf_idf, settings["aspects"], matrix, arrays["intercepts"])
