"""Fits the comment labeller, and scores it beside simple baselines."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

from reviewagg.comments.corpora import Example
from reviewagg.comments.labeller import (
    BOOLEAN_LABELS,
    Labeller,
    comment_counts,
    comment_features,
    has_locating_pattern,
)
from reviewagg.errors import InputError
from reviewagg.nlp.measures import Split, log_likelihoods
from reviewagg.nlp.ngrams import TfIdf
from reviewagg.records import Json

_INVERSE_PENALTY = 3
_SCORED = (
    *(("DISAPERE", name) for name in ("criticism", "suggestion", "problem", "positive_tone")),
    *(("DISAPERE", "aspect"), ("F1000RD", "localized"), ("RevUtil", "localized")),
)


def fit_labeller(examples: Sequence[Example]) -> Labeller:
    training = [example for example in examples if example.split == "train"]
    texts = [example.text for example in training]
    tf_idf = TfIdf.fit(comment_counts(texts), fewest_texts=2, most_terms=30_000)
    features = comment_features(texts, tf_idf)
    heads = [_fit_head(features, training, name) for name in (*BOOLEAN_LABELS, "aspect")]
    fitted = Labeller(
        tf_idf,
        aspects=heads[-1].classes_.tolist(),
        weights=np.concatenate([head.coef_ for head in heads]).T,
        intercepts=np.concatenate([head.intercept_ for head in heads]).astype(np.float32),
    )
    return Labeller.from_bytes(fitted.to_bytes())  # Scored at the precision that is stored.


def _fit_head(features: csr_matrix, examples: Sequence[Example], name: str) -> LogisticRegression:
    rows = [row for row, example in enumerate(examples) if name in example.labels]
    truth = [examples[row].labels[name] for row in rows]
    if len(set(truth)) < (3 if name == "aspect" else 2):
        raise InputError(f"The examples have too few classes of `{name}`; add labelled data.")
    head = LogisticRegression(C=_INVERSE_PENALTY, class_weight="balanced", max_iter=1000)
    return head.fit(features[rows], truth)


def score_labeller(labeller: Labeller, examples: Sequence[Example], split: Split) -> list[Json]:
    """Macro-F1. The baseline is the commonest answer, or for `localized` the patterns alone."""
    rows = []
    for corpus, name in _SCORED:
        labelled = [e for e in examples if e.corpus == corpus and name in e.labels]
        scored = [example for example in labelled if example.split == split]
        truth = [example.labels[name] for example in scored]
        predicted = [getattr(found, name) for found in labeller.label([e.text for e in scored])]
        commonest = Counter(e.labels[name] for e in labelled if e.split == "train").most_common(1)
        baseline = [
            has_locating_pattern(example.text) if name == "localized" else commonest[0][0]
            for example in scored
        ]
        rows.append(
            {
                "label": name,
                "corpus": corpus,
                "comments": len(scored),
                "macro_f1": round(f1_score(truth, predicted, average="macro"), 3),
                "baseline": round(f1_score(truth, baseline, average="macro"), 3),
            }
        )
    return rows


def validation_fit(labeller: Labeller, examples: Sequence[Example]) -> NDArray[np.float64]:
    """Each validation comment's mean log-likelihood over its known boolean labels."""
    held_out = [example for example in examples if example.split == "validation"]
    truth = np.array([[e.labels.get(name, np.nan) for name in BOOLEAN_LABELS] for e in held_out])
    fits = log_likelihoods(labeller.probabilities([e.text for e in held_out]), truth == 1)
    means: NDArray[np.float64] = fits.mean(axis=1, where=~np.isnan(truth))
    return means
