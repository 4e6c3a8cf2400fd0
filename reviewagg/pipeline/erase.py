"""Erasing a venue or a person, and retention. All need the administrator's connection."""

import shutil
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from reviewagg.errors import InputError
from reviewagg.pipeline.rebuild import build_core
from reviewagg.pipeline.report_place import nightly_folder
from reviewagg.pipeline.run import Run
from reviewagg.records import RawRecord
from reviewagg.sources.declared import Declared
from reviewagg.sources.directory import Directory
from reviewagg.sources.erased import Erased, digest, record_name
from reviewagg.sources.history import History
from reviewagg.sources.notes import Note, as_text
from reviewagg.store import erasure, raw, report_rows, runs, venues
from reviewagg.store.erasure import Eraser


def erase_venue(run: Run, reason: str, *, is_due: bool = False, for_real: bool) -> Counter[str]:
    """Returns how many rows of each table go."""
    venues.get(run.database, run.venue)
    with (
        _alone(run, [run.venue], for_real) as outdated,
        erasure.erasing(
            run.database, "retention" if is_due else "venue", run.venue, reason
        ) as eraser,
    ):
        outdated += [run.venue, *eraser.venue(run.venue)]
    return eraser.deleted


def past_retention(run: Run) -> dict[str, int]:
    """The closed venues whose `keep_days` are over, each with that setting."""
    return {
        venue: limit
        for venue, days in erasure.days_closed(run.database).items()
        if (limit := run.settings.venue(venue).keep_days) is not None and days >= limit
    }


def erase_person(run: Run, who: str, reason: str, *, for_real: bool) -> Counter[str]:
    """From every venue. `who` is an id, an address or a pseudonym."""
    names = [venue.venue for venue in venues.all_venues(run.database)]
    with (
        _alone(run, names, for_real) as outdated,
        erasure.erasing(run.database, "person", None, reason) as eraser,
    ):
        found = [_InVenue(replace(run, venue=name)) for name in names]
        ids = {alias for one in found for alias in one.ids_of([who])}
        # Once more, since one venue may know an address that another has as the only id.
        ids |= {alias for one in found for alias in one.ids_of(ids)}
        full_names = {name for one in found for name in one.names_of(ids)}
        if any(name.casefold() in reason.casefold() for name in ids | full_names):
            raise InputError("The reason names the person, and it is kept; leave the name out.")
        outdated += [one.run.venue for one in found if one.erase(eraser, ids, full_names)]
        if not outdated:
            raise InputError(
                f"No venue knows {who!r}; give a profile id, an address or a pseudonym as stored."
            )
        eraser.mentions(ids)
    return eraser.deleted


@contextmanager
def _alone(run: Run, names: Iterable[str], for_real: bool) -> Iterator[list[str]]:
    """Waits for the venues' runs. The venues that are added to the list lose their report."""
    outdated: list[str] = []
    with run.database.transaction() if for_real else run.database.rehearsal():
        runs.lock_venues(run.database, names)
        yield outdated
        for folder in (nightly_folder(run.settings.home, venue) for venue in outdated):
            if for_real and folder.exists():
                shutil.rmtree(folder)


class _InVenue:
    def __init__(self, run: Run) -> None:
        self.run, self._key = run, raw.pseudonym_key(run.database)
        facts = [Note.from_record(record) for record in raw.facts(run.database, run.venue)]
        settings = run.venue_settings
        self._declared = Declared.from_facts(facts, settings.form)
        self._directory = Directory(facts, self._key, show_names=settings.show_names)
        self._people = {role.person for _, role in report_rows.roles(run.database, run.venue)}

    def ids_of(self, names: Iterable[str]) -> set[str]:
        by_pseudonym = {p.person_id for p in self._people if p.pseudonym in names}
        return {alias for name in by_pseudonym or names for alias in self._directory.aliases(name)}

    def names_of(self, ids: set[str]) -> set[str]:
        """From their profile, and from the lists of authors that they are in."""
        names = {name for one in ids if (name := self._directory.person(one).name)}
        for history in self._histories():
            for paper in _papers(history):
                listed = (paper.fields.get(name, ()) for name in ("authors", "author_names"))
                with suppress(ValueError):  # Lists of two lengths do not say who is who.
                    names |= {
                        name for one, name in zip(*listed, strict=True) if one.casefold() in ids
                    }
        return names

    def erase(self, eraser: Eraser, ids: set[str], full_names: set[str]) -> bool:
        """Whether the venue held anything of them."""
        database, venue = self.run.database, self.run.venue
        pseudonyms = {self._directory.person(one).pseudonym for one in ids}
        digests = {digest(self._key, "id", one) for one in ids}
        digests |= {digest(self._key, "name", name) for name in full_names}
        digests |= {
            digest(self._key, "record", record_name(venue, record))
            for record in self._written_by(pseudonyms)
        }
        erased, gone, marked = Erased(self._key, digests), list[RawRecord](), {}
        for record_id, record in raw.every_version(database, venue):
            if (kept := erased.without(venue, record)) is None:
                gone.append(record)
            elif kept != record:
                marked[record_id] = kept
        if not (gone or marked):
            return False
        for pseudonym in pseudonyms:
            eraser.work_of(venue, pseudonym, {r.paper_id for r in gone if r.paper_id})
        for record_id, record in marked.items():
            eraser.rewrite(record_id, record.body, raw.hash_of(record.body))
        eraser.records(venue, {record.key for record in gone})
        eraser.remember(digests)
        build_core(self.run, [None])
        return True

    def _written_by(self, pseudonyms: set[str]) -> Iterator[RawRecord]:
        """Also under an anonymous label."""
        for history in self._histories():
            names = [history.paper_id, *{as_text(p.fields.get("number")) for p in _papers(history)}]
            for entries in history.records("review", "reply"):
                for version, note in entries:
                    signature = as_text(note.signature) if note else None
                    signer, _ = self._directory.reviewer(signature, names, numbered_per_paper=False)
                    if signer in pseudonyms:
                        yield version.record

    def _histories(self) -> Iterator[History]:
        for paper_id, versions in raw.by_paper(self.run.database, self.run.venue):
            yield History(paper_id, versions, self._declared)


def _papers(history: History) -> list[Note]:
    return [note for entries in history.records("paper") for _, note in entries if note]
