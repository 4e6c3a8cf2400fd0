"""Every stored version of one paper's records, read as notes."""

from collections.abc import Iterable
from typing import NamedTuple

from reviewagg.records import RawVersion
from reviewagg.sources.declared import Declared
from reviewagg.sources.notes import Kind, Note
from reviewagg.sources.openreview.notes import read_note


class Entry(NamedTuple):
    version: RawVersion
    note: Note | None
    """None where the record was deleted."""


class History:
    def __init__(self, paper_id: str, versions: Iterable[RawVersion], declared: Declared) -> None:
        self.paper_id = paper_id
        self._entries: dict[str, list[Entry]] = {}
        self._kinds: dict[str, Kind] = {}
        for version in versions:
            record, note = version.record, None
            if not record.deleted:
                is_ours = record.layout == "note"
                note = Note.from_record(record) if is_ours else read_note(record, declared)
                self._kinds[record.key] = note.kind
            self._entries.setdefault(record.key, []).append(Entry(version, note))

    def records(self, *kinds: Kind) -> list[list[Entry]]:
        """Each record's versions, oldest first, in the order that the records first came."""
        return [entries for key, entries in self._entries.items() if self._kinds.get(key) in kinds]

    def current(self, *kinds: Kind) -> list[Note]:
        """The notes as they stand: of these kinds, or of all."""
        notes = (entries[-1].note for entries in self._entries.values())
        return [note for note in notes if note and (not kinds or note.kind in kinds)]
