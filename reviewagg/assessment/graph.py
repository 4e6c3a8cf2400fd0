"""A knowledge graph: mentions merged into entities, and the relations between those."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from reviewagg.assessment.mentions import WORD, Annotated, Span
from reviewagg.assessment.names import abbreviations, bare_name, expanded_key
from reviewagg.records import Json

VERSION = "graph-1"
Annotate = Callable[[Sequence[Sequence[str]]], list[Annotated]]


@dataclass(frozen=True)
class Entity:
    key: str
    name: str
    """Its longest mention."""
    type: str
    mentions: list[str]
    sentences: list[int]


@dataclass(frozen=True)
class Relation:
    head: str
    type: str
    tail: str
    sentence: int
    probability: float


@dataclass(frozen=True)
class Graph:
    sentences: list[str]
    entities: list[Entity]
    relations: list[Relation]
    """Their ends are entities' keys."""

    @classmethod
    def from_json(cls, value: Json) -> "Graph":
        entities = [Entity(**entity) for entity in value["entities"]]
        return cls(value["sentences"], entities, [Relation(**one) for one in value["relations"]])

    @cached_property
    def named(self) -> dict[str, Entity]:
        """By key, without the likes of "method" and "it"."""
        return {entity.key: entity for entity in self.entities if entity.type != "generic"}


def graphs_of(
    passages: Sequence[Sequence[str]], annotate: Annotate, full_text: str = ""
) -> list[Graph]:
    """A graph for each list of sentences. Their `full_text` may define more abbreviations."""
    found = iter(annotate([WORD.findall(sentence) for some in passages for sentence in some]))
    elsewhere = abbreviations([full_text])
    return [
        merged(some, [next(found) for _ in some], elsewhere | abbreviations(some))
        for some in passages
    ]


def merged(
    sentences: Sequence[str], found: Sequence[Annotated], long_forms: Mapping[str, str]
) -> Graph:
    mentions = defaultdict(list)
    relations: dict[tuple[str, str, str], Relation] = {}
    for number, (sentence, one) in enumerate(zip(sentences, found, strict=True)):
        words, keys = list(WORD.finditer(sentence)), dict[Span, str]()
        for span, kind in sorted(one.entities.items()):
            text = sentence[words[span.first].start() : words[span.last].end()]
            key = expanded_key(text, long_forms)
            # A lone letter or a number is a symbol of this paper alone.
            if sum(map(str.isalpha, key)) > 1 and not set(text) & set("$\\{}=^"):
                keys[span] = key
                mentions[key].append((bare_name(text), kind, number))
        for (head, tail), kind in one.relations.items():
            if head in keys and tail in keys and keys[head] != keys[tail]:
                link = keys[head], kind, keys[tail]
                probability = round(one.probabilities.get((head, tail), 1.0), 2)
                if link not in relations or probability > relations[link].probability:
                    relations[link] = Relation(*link, number, probability)
    entities = [_entity(key, some) for key, some in mentions.items()]
    return Graph(list(sentences), entities, list(relations.values()))


def _entity(key: str, mentions: Sequence[tuple[str, str, int]]) -> Entity:
    names, kinds, sentences = zip(*mentions, strict=True)
    # A title's capitals lose a tie.
    name = max(names, key=lambda name: (len(name), sum(map(str.islower, name))))
    kind = Counter(kinds).most_common(1)[0][0]
    return Entity(key, name, kind, list(dict.fromkeys(names)), list(dict.fromkeys(sentences)))
