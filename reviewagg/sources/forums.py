"""Turns the stored versions of a paper's records into the paper, its history and its outcome."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from reviewagg.records import (
    Forum,
    Paper,
    RawRecord,
    RawVersion,
    Rejected,
    Reply,
    Review,
    ReviewVersion,
)
from reviewagg.settings import VenueSettings
from reviewagg.sources.declared import Declared
from reviewagg.sources.directory import Directory
from reviewagg.sources.form import Form, is_withheld
from reviewagg.sources.notes import Note, as_text
from reviewagg.sources.openreview.notes import read_note
from reviewagg.sources.outcomes import read_outcome
from reviewagg.sources.reviews import UnreadableScore, read_review


def as_note(record: RawRecord, declared: Declared) -> Note:
    return read_note(record, declared) if record.layout == "openreview" else Note.from_record(record)


def current_notes(versions: Sequence[RawVersion], declared: Declared) -> list[Note]:
    latest = {version.record.key: version.record for version in versions}
    return [as_note(record, declared) for record in latest.values() if not record.deleted]


@dataclass(frozen=True)
class ForumReader:
    declared: Declared
    form: Form
    directory: Directory
    settings: VenueSettings

    def read(self, paper_id: str, versions: Sequence[RawVersion]) -> Forum:
        history: dict[str, list[tuple[RawVersion, Note | None]]] = defaultdict(list)
        for version in versions:
            note = None if version.record.deleted else as_note(version.record, self.declared)
            history[version.record.key].append((version, note))
        notes = [note for entries in history.values() if (note := entries[-1][1])]
        submissions = [entries for entries in history.values() if _kind(entries) == "paper"]
        outcome = read_outcome(history, self.declared, self.settings.form)
        if not submissions:
            reason = f"paper {paper_id} itself is missing; import the file that lists the papers"
            orphans = tuple(Rejected("", reason, note.key) for note in notes)
            return Forum(paper_id, None, outcome, (), (), (), orphans)

        last_seen, submission = submissions[-1][-1]
        known = next(note for _, note in reversed(submissions[-1]) if note)
        number = as_text(known.fields.get("number")) or paper_id
        number_value = int(number) if re.fullmatch(r"[0-9]{1,9}", number) else None
        names = list(dict.fromkeys([paper_id, number]))

        review_versions: list[ReviewVersion] = []
        held: list[Rejected] = []
        reviews = [entries for entries in history.values() if _kind(entries) == "review"]
        for ordinal, entries in enumerate(reviews, 1):
            review_versions += self._review_versions(entries, names, ordinal, held)
        if submission is None:
            closed = (_closed(version, last_seen.valid_from) for version in review_versions)
            return Forum(paper_id, None, outcome, tuple(closed), (), (), ())

        current = [version.review for version in review_versions if version.valid_to is None]
        paper = Paper(
            paper_id,
            title=" ".join(self._open_text(submission, "title").split()),
            abstract=self._open_text(submission, "abstract"),
            reviews=tuple(sorted(current, key=lambda review: review.review_id)),
            number=number_value,
            track=as_text(self.directory.track(names) or submission.fields.get("track")) or None,
        )
        roles = self.directory.roles(names, submission.fields.get("authors", ()))
        replies = self._replies(notes, submission, names)
        return Forum(paper_id, paper, outcome, tuple(review_versions), replies, roles, tuple(held))

    def _open_text(self, note: Note, name: str) -> str:
        return "" if is_withheld(note, name, self.settings) else as_text(note.fields.get(name))

    def _reviewer(self, note: Note, names: Sequence[str]) -> tuple[str | None, bool]:
        signature = as_text(note.signature)
        per_paper = self.form.numbered_per_paper
        return self.directory.reviewer(signature, names, numbered_per_paper=per_paper)

    def _review_versions(
        self,
        entries: Sequence[tuple[RawVersion, Note | None]],
        names: Sequence[str],
        ordinal: int,
        held: list[Rejected],
    ) -> list[ReviewVersion]:
        """A version for each change that shows. An unreadable edit leaves the last good one."""
        versions: list[ReviewVersion] = []
        for version, note in entries:
            review: Review | None = None
            if note:
                review_id = as_text(note.source_id) or f"{names[0]}-{ordinal}"
                reviewer, linked = self._reviewer(note, names)
                reviewer = reviewer or f"{names[0]}/Reviewer {ordinal}"
                blank = Review(review_id, names[0], reviewer, "", linked=linked)
                try:
                    review = read_review(blank, note, self.form, self.settings)
                except UnreadableScore as fault:
                    if version is entries[-1][0]:
                        held.append(Rejected("", str(fault), note.key))
                    continue
            if versions and versions[-1].valid_to is None:
                if versions[-1].review == review:
                    continue
                versions[-1] = _closed(versions[-1], version.valid_from)
            if review:
                versions.append(ReviewVersion(review, version.valid_from, None))
        return versions

    def _replies(
        self, notes: Sequence[Note], submission: Note, names: Sequence[str]
    ) -> tuple[Reply, ...]:
        signers = {note.signature for note in notes if note.kind == "review"} - {None}
        authors = (*submission.fields.get("authors", ()), *submission.fields.get("author_names", ()))
        author_letters = {_letters(author) for author in authors} - {""}
        replies = []
        for ordinal, note in enumerate((note for note in notes if note.kind == "reply"), 1):
            speaker = note.fields.get("speaker", "public")
            # People who sign with their profile show their part only by who they are.
            if speaker == "public" and note.signature in signers:
                speaker = "reviewer"
            elif speaker == "public" and _letters(note.signature or "") in author_letters:
                speaker = "author"
            replies.append(
                Reply(
                    reply_id=as_text(note.source_id) or f"{names[0]}-reply-{ordinal}",
                    paper_id=names[0],
                    speaker=speaker,
                    text=self._open_text(note, "comment"),
                    reviewer=self._reviewer(note, names)[0] if speaker == "reviewer" else None,
                    parent_id=note.parent_id,
                    created_at=note.created_at,
                    confidential=bool(note.fields.get("confidential")),
                )
            )
        return tuple(replies)


def _kind(entries: Sequence[tuple[RawVersion, Note | None]]) -> str | None:
    return next((note.kind for _, note in reversed(entries) if note), None)


def _closed(version: ReviewVersion, when: datetime) -> ReviewVersion:
    return replace(version, valid_to=version.valid_to or max(when, version.valid_from))


def _letters(name: str) -> str:
    return "".join(filter(str.isalpha, name.casefold()))
