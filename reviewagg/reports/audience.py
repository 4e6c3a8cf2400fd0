"""Who gets a report, and which papers each may see."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from reviewagg.records import Person, Role

Audience = Literal["program_chair", "area_chair", "reviewer"]


@dataclass(frozen=True)
class Recipient:
    audience: Audience
    person: Person
    paper_ids: frozenset[str]
    withheld: int
    """How many of their papers they may have written, or have a conflict with."""

    @property
    def address(self) -> str:
        return self.person.email or ""


class People:
    def __init__(self, roles: Sequence[tuple[str | None, Role]], paper_ids: Collection[str]):
        self._roles, self._paper_ids = roles, frozenset(paper_ids)
        self._aliases: dict[str, set[Person]] = defaultdict(set)
        self._bars: dict[str, list[tuple[str, Person]]] = defaultdict(list)
        for paper_id, role in roles:
            self._aliases[_key(role.person)].add(role.person)
            if paper_id and role.role in ("author", "conflict"):
                for sign in _signs(role.person):
                    self._bars[sign].append((paper_id, role.person))

    @property
    def knows_conflicts(self) -> bool:
        return bool(self._bars)

    def recipients(self, audience: Audience) -> Iterator[Recipient]:
        """One for each address, however many ids share it."""
        papers: dict[str, set[str]] = defaultdict(set)
        people: dict[str, Person] = {}
        for paper_id, role in self._roles:
            if role.role == audience:
                people.setdefault(key := _key(role.person), role.person)
                own = self._paper_ids if audience == "program_chair" else {paper_id}
                papers[key] |= self._paper_ids & own
        for key, person in people.items():
            barred = papers[key] & set(self._barred(self._aliases[key]))
            yield Recipient(audience, person, frozenset(papers[key] - barred), len(barred))

    def _barred(self, aliases: Iterable[Person]) -> Iterator[str]:
        """A namesake counts too, unless both have OpenReview profiles to tell them apart."""
        for person in aliases:
            for sign in _signs(person):
                for paper_id, other in self._bars.get(sign, ()):
                    if not (sign.startswith("name ") and _has_profile(person, other)):
                        yield paper_id


def _key(person: Person) -> str:
    return (person.email or person.person_id).casefold()


def _has_profile(*people: Person) -> bool:
    return all(person.person_id.startswith("~") for person in people)


def _signs(person: Person) -> set[str]:
    """What a person is known by. A name's accents, initials and order of words do not count."""
    signs = {f"id {sign.casefold()}" for sign in (person.person_id, person.email) if sign}
    for name in (person.name, person.person_id):
        if name and "@" not in name:
            plain = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name.casefold()))
            if words := re.findall(r"[^\W\d_]{2,}", plain):
                signs.add(f"name {' '.join(sorted(words))}")
    return signs
