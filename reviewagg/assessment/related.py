"""Earlier papers that share a paper's distinctive elements."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from reviewagg.assessment.background import Background
from reviewagg.assessment.graph import Entity, Graph
from reviewagg.records import Reference, Work, letters_of

# An element that more of the background names says nothing about one paper.
_COMMONEST_SHARE, _FEW_HOLDERS = 0.03, 3
# Against the cosine of the two texts. Set on the validation split.
_WEIGHT_OF_ELEMENTS = 0.004
_FEWEST_TITLE_LETTERS = 25


@dataclass(frozen=True)
class Related:
    work: Work
    shared: list[Entity]
    """The most distinctive first."""


def related_works(title: str, graphs: Sequence[Graph], background: Background) -> Iterator[Related]:
    """The closest first, and only published ones. `graphs` are its own and its related work's."""
    most = max(_FEW_HOLDERS, _COMMONEST_SHARE * len(background.works))
    elements = {key: entity for graph in reversed(graphs) for key, entity in graph.named.items()}
    shared, closeness = defaultdict(list), defaultdict[int, float](float)
    for key, entity in elements.items():
        if len(holders := background.holders(key)) <= most:
            weight = background.rarity(key) * (len(key.split()) * len(entity.sentences)) ** 0.5
            for row in holders - background.versions_of(title):
                shared[row].append((weight, entity))
                closeness[row] += _WEIGHT_OF_ELEMENTS * weight
    if not shared:
        return
    likeness = background.likeness(" ".join(s for graph in graphs for s in graph.sentences))
    titles = set()
    for row in sorted(shared, key=lambda row: (-likeness[row] - closeness[row], row)):
        work = background.works[row]
        if work.published and letters_of(work.title) not in titles:
            titles.add(letters_of(work.title))
            yield Related(work, [e for _, e in sorted(shared[row], key=lambda pair: -pair[0])])


def is_cited(work: Work, references: Sequence[Reference]) -> bool:
    """Parsers cut titles short, and split a PDF's entries in the wrong places."""
    title, cited = letters_of(work.title), [letters_of(reference.text) for reference in references]
    is_cut_short = any(len(one) >= _FEWEST_TITLE_LETTERS and one in title for one in cited)
    return is_cut_short or title in "".join(cited)
