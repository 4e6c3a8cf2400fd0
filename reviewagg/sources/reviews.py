"""Reads one review by its venue's form."""

from collections.abc import Mapping

from reviewagg.records import Json, Review, Section
from reviewagg.settings import VenueSettings
from reviewagg.sources.form import Form, ScoreField, rating_words, withheld_fields
from reviewagg.sources.notes import Note, as_text
from reviewagg.sources.scores import CONFIDENCE_WORDS, YES_OR_NO, is_blank, parse_score

_BETWEEN_SECTIONS = "\n\n"


class UnreadableScore(ValueError):
    pass


def read_review(
    note: Note, review_id: str, reviewer: str, linked: bool, form: Form, settings: VenueSettings
) -> Review:
    fields = note.fields | dict.fromkeys(withheld_fields(note, settings))
    rating, rating_normalised = _score(fields, form.rating, rating_words(settings), "scale")
    confidence, confidence_normalised = _score(
        fields, form.confidence, CONFIDENCE_WORDS, "confidence_scale"
    )
    subscores = {name: parse_score(fields.get(name), YES_OR_NO) for name in form.subscores}

    text, sections = "", []
    for name in form.sections:
        if written := as_text(fields.get(name)):
            text += _BETWEEN_SECTIONS if text else ""
            sections.append(Section(name, len(text), len(text) + len(written)))
            text += written
    return Review(
        review_id,
        str(note.paper_id),
        reviewer,
        linked=linked,
        text=text,
        sections=tuple(sections),
        title=as_text(fields.get("title")),
        rating=rating,
        rating_normalised=rating_normalised,
        rating_original=as_text(fields.get(form.rating.name if form.rating else "rating")) or None,
        confidence=confidence,
        confidence_normalised=confidence_normalised,
        subscores={name: score for name, score in subscores.items() if score is not None},
        created_at=note.created_at,
    )


def _score(
    fields: Json, field: ScoreField | None, words: Mapping[str, float], setting: str
) -> tuple[float | None, float | None]:
    value = fields.get(field.name) if field else None
    score = parse_score(value, words)
    if field is None or (score is None and is_blank(value)):
        return None, None
    if score is None:
        raise UnreadableScore(
            f"its {field.name} {str(value)[:40]!r} is not a score; correct it at the source"
            + (", or add it to `form.rating_words`" if setting == "scale" else "")
        )
    if score not in field.scale:
        raise UnreadableScore(
            f"its {field.name} {score:g} is outside the scale {field.scale}; "
            f"correct it at the source, or set `form.{setting}`"
        )
    return score, field.scale.normalise(score)
