"""Who gets a report, and which papers each may see."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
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
    is_checked: bool
    """False for one known only by address, where authors are known only by name."""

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
        self.knows_conflicts = bool(self._bars)
        self._knows_addresses = any("@" in sign for sign in self._bars)

    def recipients(self, audience: Audience) -> Iterator[Recipient]:
        """One for each address, however many ids share it."""
        papers: dict[str, set[str]] = defaultdict(set)
        people: dict[str, Person] = {}
        for paper_id, role in self._roles:
            if role.role == audience:
                people.setdefault(key := _key(role.person), role.person)
                named = self._paper_ids if audience == "program_chair" else {paper_id}
                papers[key] |= self._paper_ids & named
        for key, person in people.items():
            barred = papers[key] & set(self._barred(self._aliases[key]))
            is_checked = self._knows_addresses or any(map(_names, self._aliases[key]))
            own = frozenset(papers[key] - barred)
            yield Recipient(audience, person, own, len(barred), is_checked)

    def _barred(self, aliases: Iterable[Person]) -> Iterator[str]:
        for person in aliases:
            for sign in _signs(person):
                bars = self._bars.get(sign, ())
                yield from (paper_id for paper_id, other in bars if _may_be_one(person, other))


def _key(person: Person) -> str:
    return (person.email or person.person_id).casefold()


def _may_be_one(person: Person, other: Person) -> bool:
    """A namesake counts too, unless both have OpenReview profiles to tell them apart."""
    if _ids(person) & _ids(other):
        return True
    if person.person_id.startswith("~") and other.person_id.startswith("~"):
        return False
    # A title, a middle name or an affiliation may be added to either.
    return any(
        one == two or (len(one & two) > 1 and (one < two or two < one))
        for one, two in product(_names(person), _names(other))
    )


def _signs(person: Person) -> set[str]:
    return _ids(person).union(*_names(person))


def _ids(person: Person) -> set[str]:
    return {sign.casefold() for sign in (person.person_id, person.email) if sign}


@cache
def _names(person: Person) -> list[frozenset[str]]:
    """The words of each, without accents and initials, and with "oe" as for "ö"."""
    names = (name for name in (person.name, person.person_id) if name and "@" not in name)
    decomposed = (unicodedata.normalize("NFKD", name.casefold()) for name in names)
    plain = (re.sub(r"[\u0300-\u036f]|(?<=[aou])e", "", name) for name in decomposed)
    return [words for name in plain if (words := frozenset(re.findall(r"[^\W\d_]{2,}", name)))]
