"""Fits candidates, and promotes one only when it beats the model in use on held-out data."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from reviewagg.comments.corpora import read_examples
from reviewagg.comments.labeller import Labeller
from reviewagg.comments.training import fit_labeller, score_labeller, validation_fit
from reviewagg.decision.cases import Case, DecidedVenue
from reviewagg.decision.evaluation import predict_decided, probability_scores
from reviewagg.decision.model import DecisionModel
from reviewagg.decision.published import Cell, cell_recipe
from reviewagg.decision.training import Recipe, check_trainable, fit_model
from reviewagg.errors import InputError
from reviewagg.nlp.measures import Gain, log_likelihoods, paired_gain, split_of
from reviewagg.nlp.profiles import Profile
from reviewagg.pipeline import cards, models
from reviewagg.pipeline.decided import decided_venue, for_venue, with_vectors
from reviewagg.pipeline.run import Run
from reviewagg.records import TrainedModel
from reviewagg.store import registry, venues

_FEWEST_HELD_OUT = 30


@dataclass(frozen=True)
class Trained:
    model: TrainedModel
    outcome: str
    """What became of it, and why."""


def train_decision(
    run: Run,
    names: Sequence[str],
    profile: Profile,
    *,
    cell: Cell | None = None,
    dimensions: int = 300,
    bundle: Path | None = None,
) -> Trained:
    """With no names, on every venue in its final phase. A bundled model learns from all papers."""
    names = names or [v.venue for v in venues.all_venues(run.database) if v.phase == "final"]
    decided = [decided_venue(for_venue(run, name)) for name in dict.fromkeys(names)]
    check_trainable(decided if bundle else _split(decided, held_out=False))
    decided = with_vectors(run, decided, profile)
    training = decided if bundle else _split(decided, held_out=False)

    encoder = replace(run, training_profile=profile).encoder
    recipe = cell_recipe(cell, training, dimensions) if cell else Recipe()
    needs_vectors = cell is None or cell.embedding == "bert"
    fitted = fit_model(training, encoder.version if needs_vectors else None, recipe)
    truth = np.array([example.accepted for example in fitted.held_out])
    scores = probability_scores(fitted.probabilities, truth)
    learnt = [(c.paper, v.accepted[c.paper.paper_id]) for v in training for c in v.decided]
    candidate = TrainedModel(
        f"decision-{profile}",
        fitted.model.to_bytes(),
        _data_hash(learnt),
        scores,
        cards.decision_card(
            training, profile, encoder.model, cell, scores, is_bundled=bool(bundle)
        ),
        tuple(paper.key for paper, _ in learnt),
    )
    if bundle:
        return _bundled(candidate, bundle)

    incumbent = models.in_use(run.database, candidate.task)
    seen = {*incumbent.paper_keys, *candidate.paper_keys}
    unseen = [
        venue.only(case for case in venue.decided if case.paper.key not in seen)
        for venue in _split(decided, held_out=True)
    ]
    fits = [_fit_on(model, unseen, encoder.version) for model in (candidate, incumbent)]
    gain = paired_gain(*fits) if len(fits[0]) >= _FEWEST_HELD_OUT else None
    return _contest(run, candidate, incumbent, gain, f"{len(fits[0])} held-out papers")


def train_comments(run: Run, *, bundle: Path | None = None) -> Trained:
    examples = read_examples(corpora_folder(run))
    labeller = fit_labeller(examples)
    scores = score_labeller(labeller, examples, "test")
    learnt = [example for example in examples if example.split == "train"]
    card = cards.comments_card(learnt, scores)
    candidate = TrainedModel(
        "comments", labeller.to_bytes(), _data_hash(learnt), {"test": scores}, card
    )
    if bundle:
        return _bundled(candidate, bundle)
    incumbent = models.in_use(run.database, "comments")
    ours, theirs = (
        validation_fit(Labeller.from_bytes(m.weights), examples) for m in (candidate, incumbent)
    )
    return _contest(
        run, candidate, incumbent, paired_gain(ours, theirs), f"{len(ours)} held-out comments"
    )


def corpora_folder(run: Run) -> Path:
    if run.settings.corpora is None:
        raise InputError("This needs the labelled corpora; set REVIEWAGG_CORPORA to their folder.")
    return run.settings.corpora


def _split(decided: Sequence[DecidedVenue], *, held_out: bool) -> list[DecidedVenue]:
    return [
        venue.only(c for c in venue.decided if (split_of(c.paper.paper_id) == "test") == held_out)
        for venue in decided
    ]


def _fit_on(
    trained: TrainedModel, held_out: Sequence[DecidedVenue], encoder_version: str
) -> np.typing.NDArray[np.float64]:
    model = DecisionModel.from_bytes(trained.weights)
    if model.encoder_version != encoder_version:
        held_out = [replace(v, cases=[Case(c.paper) for c in v.cases]) for v in held_out]
    predictions = [p for venue in held_out if venue.decided for p in predict_decided(model, venue)]
    probabilities = np.array([prediction.accept_probability for prediction in predictions])
    return log_likelihoods(probabilities, np.concatenate([venue.truth for venue in held_out]))


def _contest(
    run: Run, candidate: TrainedModel, incumbent: TrainedModel, gain: Gain | None, tested_on: str
) -> Trained:
    wins = gain is not None and gain.low > 0
    if gain is None:
        reason = (
            f"it takes {_FEWEST_HELD_OUT} that neither model has seen, and there are {tested_on}"
        )
    else:
        reason = f"against {incumbent.version} on {tested_on}, its gain in log loss is {gain:.3f}"
    candidate = replace(candidate, scores=candidate.scores | {"contest": reason})
    with run.database.transaction():
        registry.add(run.database, candidate, "trained")
        if wins:
            models.promote(run.database, candidate.version, reason)
    return Trained(candidate, f"{'Promoted' if wins else 'Stored, not promoted'}: {reason}.")


def _bundled(model: TrainedModel, folder: Path) -> Trained:
    models.write_bundle(model, folder)
    return Trained(model, f"Written to {folder}.")


def _data_hash(examples: Iterable[object]) -> str:
    digest = hashlib.sha256()
    for example in examples:
        digest.update(repr(example).encode())
    return digest.hexdigest()[:16]
