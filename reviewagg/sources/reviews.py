"""Reads one review by its venue's form."""

from typing import NamedTuple

from reviewagg.records import Json, Review, Section
from reviewagg.settings import VenueSettings
from reviewagg.sources.form import Form, ScoreField, withheld_fields
from reviewagg.sources.notes import Note, as_text
from reviewagg.sources.scores import YES_OR_NO, is_blank, parse_score

_FIX = "correct it at the source, or the venue's `form` in reviewagg.toml"
_BETWEEN_SECTIONS = "\n\n"


class _Score(NamedTuple):
    value: float | None = None
    normalised: float | None = None
    fault: str | None = None


def read_review(
    note: Note, review_id: str, reviewer: str, linked: bool, form: Form, settings: VenueSettings
) -> tuple[Review, str | None]:
    """The review as far as it can be read, and what is wrong with its scores."""
    fields = note.fields | dict.fromkeys(withheld_fields(note, settings))
    rating, confidence = _score(fields, form.rating), _score(fields, form.confidence)
    subscores = {name: parse_score(fields.get(name), YES_OR_NO) for name in form.subscores}

    text, sections = "", []
    for name in form.sections:
        if written := as_text(fields.get(name)):
            text += _BETWEEN_SECTIONS if text else ""
            sections.append(Section(name, len(text), len(text) + len(written)))
            text += written
    review = Review(
        review_id,
        str(note.paper_id),
        reviewer,
        linked=linked,
        text=text,
        sections=tuple(sections),
        title=as_text(fields.get("title")),
        rating=rating.value,
        rating_normalised=rating.normalised,
        rating_original=as_text(fields.get(form.rating.name if form.rating else "rating")) or None,
        confidence=confidence.value,
        confidence_normalised=confidence.normalised,
        subscores={name: score for name, score in subscores.items() if score is not None},
        created_at=note.created_at,
    )
    return review, rating.fault or confidence.fault


def _score(fields: Json, field: ScoreField | None) -> _Score:
    if field is None:
        return _Score()
    written = fields.get(field.name)
    score = parse_score(written, field.words)
    if score is None:
        fault = f"its {field.name} {str(written)[:40]!r} is not a score; {_FIX}"
        return _Score(fault=None if is_blank(written) else fault)
    if score not in field.scale:
        return _Score(
            score, None, f"its {field.name} {score:g} is outside the scale {field.scale}; {_FIX}"
        )
    return _Score(score, field.scale.normalise(score))
