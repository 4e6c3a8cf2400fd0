"""A paper's entities and relations, sorted by what the background and the paper say of them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from reviewagg.assessment import sections
from reviewagg.assessment.background import Background, Rows
from reviewagg.assessment.graph import Entity, Graph, Relation
from reviewagg.assessment.names import holds, key_of
from reviewagg.assessment.related import Related, is_cited, related_works
from reviewagg.records import Json, Manuscript

_PROPOSES = re.compile(
    r"(?i)\b(?:we|this (?:paper|work|article))\b(?: [\w-]+){0,2}? "
    r"(?:propose|introduce|present|develop|design|derive|describe)[sd]?(?:ed)?\b"
)
_FUTURE = re.compile(
    r"(?i)\b(?:future (?:work|research|direction|stud)|in (?:the )?future|further (?:work|research)"
    r"|we (?:also )?(?:plan|hope|intend|leave|will|would like)|next step|open (?:question|problem)"
    r"|would be interesting|interesting (?:direction|avenue|extension))"
)
# Between "we propose" and the name of what is proposed there is no more than this.
_BEFORE_A_NAME = re.compile(
    r"(?i)\W*(?:(?!(?:to|that|for|of|in|on|with|which|by|and|from)\b)[\w-]+\W+){0,5}"
)
_MOST_SUGGESTED, _MOST_CONSIDERED = 5, 15
_MOST_YEARS = 30


@dataclass(frozen=True)
class Elements:
    paper: Manuscript
    own: Graph
    related_work: Graph
    background: Background

    @cached_property
    def holders(self) -> dict[str, Rows]:
        """For each named entity, the earlier papers that have it."""
        return {key: self.background.holders(key) - self._versions for key in self.own.named}

    @cached_property
    def relation_holders(self) -> dict[Relation, Rows]:
        return {
            relation: self.background.relation_holders(relation) - self._versions
            for relation in self.own.relations
            if {relation.head, relation.tail} <= self.holders.keys()
            and relation.type != "conjunction"
        }

    @cached_property
    def _versions(self) -> Rows:
        return self.background.versions_of(self.paper.title)

    @cached_property
    def earlier_papers(self) -> int:
        return len(self.background.works) - len(self._versions)

    @cached_property
    def entities(self) -> list[Entity]:
        """The named ones. Contributions come first, and then the most mentioned."""
        return sorted(
            self.own.named.values(), key=lambda e: (e not in self.contributions, -len(e.sentences))
        )

    @property
    def shared(self) -> list[Entity]:
        return [
            e for e in self.entities if self.holders[e.key] and self.background.is_element(e.key)
        ]

    @property
    def new_entities(self) -> list[Entity]:
        return [entity for entity in self.entities if not self.holders[entity.key]]

    @property
    def new_relations(self) -> list[Relation]:
        new = (relation for relation, rows in self.relation_holders.items() if not rows)
        return sorted(new, key=lambda relation: -relation.probability)

    @cached_property
    def contributions(self) -> list[Entity]:
        """What "we propose" and its like are followed by."""
        return list({entity.key: entity for entity in self._proposed()}.values())

    def _proposed(self) -> Iterator[Entity]:
        for number, sentence in enumerate(self.own.sentences):
            if not (verb := _PROPOSES.search(sentence)):
                continue
            rest = sentence[verb.end() :]
            places = [
                (rest.index(mention), -len(mention), entity.key)
                for entity in self.own.named.values()
                for mention in entity.mentions
                if number in entity.sentences and mention in rest
            ]
            if places and _BEFORE_A_NAME.fullmatch(rest[: min(places)[0]]):
                yield self.own.named[min(places)[2]]

    @cached_property
    def claimed(self) -> list[Entity]:
        """The contributions, and the tasks and data that are named in one breath with one."""
        saying = {n for n, sentence in enumerate(self.own.sentences) if _PROPOSES.search(sentence)}
        return [
            entity
            for entity in self.entities
            if entity in self.contributions
            or (entity.type in ("task", "material") and saying & set(entity.sentences))
        ]

    @cached_property
    def experiments(self) -> str:
        return sections.text_under(self.paper.sections, sections.EXPERIMENTS)

    @cached_property
    def covered(self) -> dict[str, str]:
        """For each claimed entity that the experiments name, the first sentence that does."""
        sentences = [(s, key_of(s)) for s in sections.all_sentences(self.experiments)]
        return {
            entity.key: sentence
            for entity in self.claimed
            for sentence, words in reversed(sentences)
            if any(holds(words, name) for name in (entity.key, *map(key_of, entity.mentions)))
        }

    @cached_property
    def future_sentences(self) -> set[int]:
        opening = len(sections.opening(self.paper))
        return {n for n, s in enumerate(self.own.sentences) if n >= opening and _FUTURE.search(s)}

    @property
    def new_in_future_work(self) -> list[Entity]:
        return [e for e in self.new_entities if set(e.sentences) <= self.future_sentences]

    @cached_property
    def suggested(self) -> list[Related]:
        """Where the closest are all cited, the list is short, and is not filled with far ones."""
        ranked = related_works(self.paper.title, [self.own, self.related_work], self.background)
        closest = islice(ranked, _MOST_CONSIDERED)
        return [r for r in closest if not is_cited(r.work, self.paper.references)][:_MOST_SUGGESTED]

    def novelty_by_year(self) -> list[Json]:
        """How many would be new, had the background ended with each year. The first has none."""
        works = self.background.works
        if not (years := self.background.years[-_MOST_YEARS:]):
            return []
        first_years = {
            name: [min((works[row].year for row in rows), default=None) for rows in some.values()]
            for name, some in (
                ("new_entities", self.holders),
                ("new_relations", self.relation_holders),
            )
        }
        return [
            {"background_year": year}
            | {name: sum(y is None or y > year for y in some) for name, some in first_years.items()}
            for year in (years[0] - 1, *years)
        ]
