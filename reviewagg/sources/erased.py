"""Takes an erased person out of a source's records. It knows them by keyed hashes alone."""

import hmac
from collections.abc import Iterator, Set
from dataclasses import replace
from typing import Any, Literal

from reviewagg.records import RawRecord, storable

MARK = "[erased]"
_LONGEST_NAME = 320
Kind = Literal["id", "name", "record"]


def digest(key: bytes, kind: Kind, text: str) -> str:
    folded = text if kind == "record" else " ".join(text.casefold().split())
    return hmac.digest(key, f"{kind}:{storable(folded)}".encode(), "sha256").hex()[:32]


def record_name(venue: str, record: RawRecord) -> str:
    return f"{venue}\n{record.key}"


class Erased:
    def __init__(self, key: bytes, digests: Set[str]) -> None:
        self._key, self._digests = key, digests

    def without(self, venue: str, record: RawRecord) -> RawRecord | None:
        """None for what they wrote, and for facts about them. Elsewhere a mark stands for them.

        A name goes only where an id of theirs is beside it, since it may be a namesake's.
        """
        if not self._digests:
            return record
        if digest(self._key, "record", record_name(venue, record)) in self._digests:
            return None
        if not self._names_them(record.body):
            return record
        signers = [record.body.get("signature"), record.body.get("signatures")]
        is_paper = record.paper_id == record.body.get("id")
        if record.paper_id is None or (self._names_them(signers) and not is_paper):
            return None
        return replace(record, body=self._marked(record.body))

    def _is(self, kind: Kind, text: str) -> bool:
        return len(text) <= _LONGEST_NAME and digest(self._key, kind, text) in self._digests

    def _names_them(self, value: object) -> bool:
        return any(self._is("id", text) for text in _texts(value))

    def _marked(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {name: self._marked(part) for name, part in value.items()}
        if isinstance(value, list | tuple):
            return list(map(self._marked, value))
        is_theirs = isinstance(value, str) and (self._is("id", value) or self._is("name", value))
        return MARK if is_theirs else value


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _texts(part)
