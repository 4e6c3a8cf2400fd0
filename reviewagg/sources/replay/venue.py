"""A venue as the replay server holds it. Change it between syncs to play the next night."""

import time
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from reviewagg.records import Json
from reviewagg.sources.openreview.records import invitations


@dataclass
class ReplayVenue:
    venue: str
    api_version: int
    notes: dict[str, Json]
    settings: Json = field(default_factory=dict)
    """The venue group's content, without the `value` wrappers."""
    invitations: dict[str, Json] = field(default_factory=dict)
    pdfs: dict[str, bytes] = field(default_factory=dict)
    # Only a chair's account sees the rest.
    groups: dict[str, list[str]] = field(default_factory=dict)
    edges: dict[str, list[tuple[str, str]]] = field(default_factory=dict)
    profiles: list[Json] = field(default_factory=list)

    @classmethod
    def of_notes(cls, venue: str, notes: Iterable[Json]) -> "ReplayVenue":
        by_id = {note["id"]: note for note in notes}
        is_v2 = any("invitations" in note for note in by_id.values())
        settings = {"submission_id": f"{venue}/-/Submission", "submission_name": "Submission"}
        return cls(venue, 2 if is_v2 else 1, by_id, settings if is_v2 else {})

    def edit(self, note_id: str, **content: object) -> None:
        """In place, as OpenReview does it: the earlier content is gone."""
        note = self._touch(note_id)
        for name, value in content.items():
            note["content"][name] = {"value": value} if self.api_version == 2 else value
        edit = f"{self.venue}/-/Edit"
        if self.api_version == 2 and edit not in note["invitations"]:
            note["invitations"].append(edit)

    def delete(self, note_id: str) -> None:
        note = self._touch(note_id)
        note["ddate"] = note["tmdate"]

    def restore(self, note_id: str) -> None:
        del self._touch(note_id)["ddate"]

    def _touch(self, note_id: str) -> Json:
        note = self.notes[note_id]
        note["tmdate"] = max(int(time.time() * 1000), note.get("tmdate", 0) + 1)
        return note

    def group(self) -> Json:
        if self.api_version == 1:
            return {"id": self.venue, "domain": None, "content": None}
        content = {name: {"value": value} for name, value in self.settings.items()}
        return {"id": self.venue, "domain": self.venue, "content": content}

    def find_notes(self, query: dict[str, str]) -> list[Json]:
        """The notes that match a `/notes` query's filters, in order of id."""
        trash = query.get("trash") == "true"
        visible = [note for note in self.notes.values() if trash or not note.get("ddate")]
        found = [
            note
            for note in visible
            if all(
                note.get(key) == query[key] for key in ("id", "forum", "replyto") if key in query
            )
            and ("invitation" not in query or query["invitation"] in invitations(note))
        ]
        found.sort(key=lambda note: note["id"])
        if query.get("details") != "replies":
            return found
        replies = defaultdict(list)
        for note in visible:
            if note["id"] != note["forum"]:
                replies[note["forum"]].append(note)
        return [{**note, "details": {"replies": replies[note["id"]]}} for note in found]
