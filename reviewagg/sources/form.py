"""Works out a venue's review form: from the overrides, else the venue's word, else its reviews."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from reviewagg.errors import InputError
from reviewagg.records import Scale, storable
from reviewagg.settings import VenueSettings
from reviewagg.sources.declared import Declared
from reviewagg.sources.history import History
from reviewagg.sources.notes import Note
from reviewagg.sources.scores import (
    CONFIDENCE_WORDS,
    RATING_WORDS,
    YES_OR_NO,
    fold,
    infer_scale,
    is_blank,
    parse_score,
    scale_of_options,
)

_USUAL_RATINGS = (
    *("rating", "overall recommendation", "overall assessment", "overall rating", "overall score"),
    *("overall evaluation", "overall merit", "overall", "recommendation", "final rating"),
    *("preliminary rating", "score", "total score", "evaluation"),
)
_USUAL_CONFIDENCES = ("confidence", "reviewer confidence", "confidence score", "expertise")
_USUALLY_PROSE = re.compile(
    r"^(main )?review$|summary|strength|weakness|question|comment|limitation|reasons to"
    r"|^pros$|^cons$"
)
# As in "1. Add a baseline" or "2 things are still unclear", and unlike "3: good enough to use".
_NUMBER_IN_PROSE = re.compile(r"\s*\d+(\.|\s+[\w'-]+)(\s+[\w'-]+,?){3}")
_NO_PART_OF_THE_REVIEW = re.compile(
    r"^title$|code of conduct|acknowledg|flag for|^first time|^(review|experience) assessment"
    r"|(reviewer|your|first|last|full) name|^name$|e ?mail|^decision$"
)
NUMBERED_REVIEWER = re.compile(
    r"(?:r|rev\.?|reviewer|referee)?[ _#]*(\d{1,2})|(?:reviewer|referee)[ _]([a-h])", re.IGNORECASE
)
INFERRED = "inferred from the reviews"
_LONGEST_OPTION = 300


@dataclass(frozen=True)
class ScoreField:
    name: str
    scale: Scale
    origin: str
    """Where the scale comes from."""
    words: dict[str, float]


@dataclass(frozen=True)
class Form:
    rating: ScoreField | None
    confidence: ScoreField | None
    subscores: list[str]
    sections: list[str]
    ignored: list[str]
    withheld: list[str]
    """Fields that the source restricts, and that no setting lets in."""
    unread_rating: str | None
    """A field that is named like a rating, but whose answers are not understood."""
    numbered_per_paper: bool
    api_version: int | None


@dataclass
class _Answers:
    """What reviewers put in one field."""

    count: int = 0
    places: float = 0
    long: int = 0
    short: Counter[str] = field(default_factory=Counter)

    def add(self, value: object, place: int) -> None:
        if type(value) is list and len(value) == 1:
            value = value[0]
        if type(value) is str and len(value) > _LONGEST_OPTION:
            self.long += 1
        elif type(value) in (str, int, float) and not is_blank(value):
            self.short[str(value)] += 1
        else:
            return
        self.count += 1
        self.places += place

    def scores(self, words: Mapping[str, float]) -> Counter[float]:
        found: Counter[float] = Counter()
        for answer, count in self.short.items():
            if (score := parse_score(answer, words)) is not None:
                found[score] += count
        return found

    def is_choice(self) -> bool:
        return not self.long and self.count >= 20 and len(self.short) <= min(12, self.count / 5)


def withheld_fields(note: Note, settings: VenueSettings) -> set[str]:
    return {n for n in note.restricted if fold(n) not in map(fold, settings.include_restricted)}


class Survey:
    """Gathers what a venue's reviews show about its form."""

    def __init__(self, declared: Declared, settings: VenueSettings) -> None:
        self._declared = declared
        self._settings = settings
        self._answers: dict[str, _Answers] = defaultdict(_Answers)
        self._withheld: set[str] = set()
        self._papers = 0
        self._papers_numbered_from_one = 0
        self._most_reviews = 0
        self._signatures: set[str] = set()

    def add(self, paper: History) -> History:
        """Earlier versions count too: an edit or a deletion does not change the venue's form."""
        for entries in paper.records("review"):
            answers = {}
            for note in filter(None, (entry.note for entry in entries)):
                withheld = withheld_fields(note, self._settings)
                self._withheld |= withheld
                for place, (name, value) in enumerate(note.fields.items()):
                    if name not in withheld:
                        answers[name, str(value)] = value, place
            for (name, _), answer in answers.items():
                self._answers[name].add(*answer)

        reviews = paper.current("review")
        found = (NUMBERED_REVIEWER.fullmatch(review.signature or "") for review in reviews)
        numbers = {(match[1] or match[2]).lower().lstrip("0") for match in found if match}
        self._papers += bool(reviews)
        self._papers_numbered_from_one += bool(numbers & {"1", "a"})
        self._most_reviews = max(self._most_reviews, len(reviews))
        self._signatures |= numbers
        return paper

    def form(self) -> Form:
        overrides = self._settings.form
        candidates = (*self._declared.rating_fields, *_USUAL_RATINGS)
        own_words = {fold(word): score for word, score in overrides.rating_words.items()}
        rating = self._score_field(
            overrides.rating, candidates, overrides.scale, RATING_WORDS, own_words
        )
        confidence = self._score_field(
            overrides.confidence,
            (*self._declared.confidence_fields, *_USUAL_CONFIDENCES),
            overrides.confidence_scale,
            CONFIDENCE_WORDS,
            {},
        )
        taken = {score.name for score in (rating, confidence) if score}
        others = [name for name in self._in_form_order() if name not in taken]
        usable = [name for name in others if not _NO_PART_OF_THE_REVIEW.search(fold(name))]
        subscores = self._named(overrides.subscores, [n for n in usable if self._is_subscore(n)])
        prose = [name for name in usable if name not in subscores and self._is_prose(name)]
        sections = self._named(overrides.sections, prose)
        ignored = sorted(set(others) - {*subscores, *sections, "title"})
        withheld = sorted(map(storable, self._withheld))
        named = map(self._find, candidates if overrides.rating is None else [overrides.rating])
        unread = None if rating else next((name for name in named if name in ignored), None)
        return Form(
            rating,
            confidence,
            subscores,
            sections,
            ignored,
            withheld,
            unread,
            self._numbered_per_paper(),
            self._declared.api_version,
        )

    def _in_form_order(self) -> list[str]:
        declared = {name: place for place, name in enumerate(self._declared.form)}

        def order(name: str) -> tuple[int, float, str]:
            answers = self._answers[name]
            return declared.get(name, len(declared)), answers.places / answers.count, name

        names = (name for name, seen in self._answers.items() if seen.count)
        return sorted((name for name in names if name == storable(name)), key=order)

    def _find(self, wanted: str) -> str | None:
        fields = (*self._answers, *self._declared.form)
        return next((name for name in fields if fold(name) == fold(wanted)), None)

    def _named(self, override: Sequence[str] | None, inferred: list[str]) -> list[str]:
        return inferred if override is None else [self._find(name) or name for name in override]

    def _score_field(
        self,
        override: str | None,
        candidates: Sequence[str],
        bounds: tuple[float, float] | None,
        usual_words: Mapping[str, float],
        own_words: Mapping[str, float],
    ) -> ScoreField | None:
        for name in filter(None, map(self._find, candidates if override is None else [override])):
            answers = self._answers.get(name, _Answers())
            # Among numbers, "accept" is no 2: the usual words have a scale of their own.
            is_numeric = 2 * answers.scores({}).total() > answers.count
            words = {**({} if is_numeric else usual_words), **own_words}
            given = answers.scores(words)
            options = {parse_score(option, words) for option in self._declared.form.get(name) or ()}
            declared = {option for option in options if option is not None}
            if name in self._withheld and not answers.count:
                continue
            if override is None and 2 * given.total() < answers.count:
                continue
            if bounds:
                return ScoreField(name, Scale(*bounds), "reviewagg.toml", words)
            if len(declared) > 1:
                return ScoreField(name, scale_of_options(declared), "the venue's form", words)
            if given:
                return ScoreField(name, infer_scale(given, answers.short), INFERRED, words)
        return None

    def check_overrides(self) -> None:
        """A misspelt field would silently blank every review. Call it once all are added."""
        overrides = self._settings.form
        wanted = {
            "rating": [overrides.rating],
            "confidence": [overrides.confidence],
            "sections": overrides.sections or (),
            "subscores": overrides.subscores or (),
        }
        for setting, names in wanted.items():
            if self._answers and any(names) and not any(self._find(name or "") for name in names):
                raise InputError(
                    f"`form.{setting}` names no field of this venue's reviews; "
                    f"choose from {', '.join(self._answers)}."
                )

    def _is_subscore(self, name: str) -> bool:
        answers = self._answers[name]
        if answers.long > 0.1 * answers.count or self._declared.form.get(name, []) is None:
            return False
        has_options = name in self._declared.form or answers.is_choice()
        is_sentence = any(map(_NUMBER_IN_PROSE.match, answers.short))
        if fold(name) == "review" or (is_sentence and not has_options):
            return False
        numbers = answers.scores({} if _USUALLY_PROSE.search(fold(name)) else YES_OR_NO)
        return numbers.total() >= 0.9 * answers.count

    def _is_prose(self, name: str) -> bool:
        if name in self._declared.form:
            return self._declared.form[name] is None
        answers = self._answers[name]
        if _USUALLY_PROSE.search(fold(name)) or answers.long:
            return True
        return not answers.is_choice() and any(len(text.split()) > 3 for text in answers.short)

    def _numbered_per_paper(self) -> bool:
        """Where every paper has a "Reviewer 1", that is a label and not one busy person."""
        if chosen := self._settings.form.numbered_reviewers:
            return chosen == "per_paper"
        return (
            self._papers > 1
            and self._papers_numbered_from_one >= 0.6 * self._papers
            and len(self._signatures) <= self._most_reviews + 2
        )
