"""From a source's records to raw, and from raw to core."""

from collections.abc import Collection, Iterable
from dataclasses import asdict, dataclass, replace

from reviewagg import __version__
from reviewagg.errors import first_line
from reviewagg.pipeline.run import Run
from reviewagg.records import Json, RawRecord, Rejected, storable
from reviewagg.sources.declared import Declared
from reviewagg.sources.directory import Directory
from reviewagg.sources.form import Survey
from reviewagg.sources.forums import ForumReader, current_notes
from reviewagg.sources.notes import Note, fact_family
from reviewagg.store import core, raw, venues
from reviewagg.store.runs import stage_run


@dataclass(frozen=True)
class Loaded:
    stored: int
    """How many records were new, changed or deleted."""
    rejected: list[Rejected]


class Load:
    """Collects a source's records, then stores them all in one transaction."""

    def __init__(self, run: Run, origin: str, seen_earlier: Iterable[str] = ()) -> None:
        self._run = run
        self._origin = origin
        self._batch = raw.Batch(run.database, run.venue)
        self._rejected: list[Rejected] = []
        self._places: dict[str, str] = {}
        self.seen = set(seen_earlier)

    def close(self) -> None:
        self._batch.close()

    def read(self, items: Iterable[RawRecord | Rejected]) -> None:
        for count, item in enumerate(items):
            if count % 1000 == 0:
                self._run.progress(self._origin, count, None)
            if isinstance(item, RawRecord):
                item = replace(item, key=storable(item.key))
                try:
                    self._batch.add(item)
                    self._places[item.key] = item.place
                except (ValueError, RecursionError) as error:
                    reason = f"it cannot be stored: {first_line(error)}"
                    self._rejected.append(Rejected(item.place, reason, item.key, ascii(item.body)))
            else:
                self._rejected.append(item)
            # A record that is there but unreadable has not been deleted.
            self.seen.add(storable(item.key or ""))

    def absent(self) -> list[str]:
        """What this source gave before and not now, of the families that it did list now."""
        live = self._batch.live_keys(self._origin)
        families = {key: "paper" if in_paper else fact_family(key) for key, in_paper in live.items()}
        listed = {families.get(key) or fact_family(key) for key in self.seen}
        listed |= {"paper"} if self._batch.has_papers else set()
        return sorted(key for key in live if key not in self.seen and families[key] in listed)

    def store(self, source: venues.Source, *, is_complete: bool) -> Loaded:
        run = self._run
        with run.database.transaction():
            venues.register(run.database, run.venue, source)
            absent = self.absent() if is_complete else []
            papers = self._batch.write(self._origin, run.run_id, absent)
            build_core(run, set(papers))
            held = [
                replace(record, place=self._places[record.key] or record.place)
                for record in core.held_records(run.database, run.venue)
                if record.key in self._places
            ]
        return Loaded(len(papers), [*self._rejected, *held])


def build_core(run: Run, changed: Collection[str | None]) -> None:
    """Rebuilds the changed papers; all, if None is among them or the form or settings changed."""
    database, venue, settings = run.database, run.venue, run.venue_settings
    old_form, old_settings = venues.built_with(database, venue)
    if not changed and old_settings == _settings_in_force(run):
        return
    with database.transaction():
        facts = [Note.from_record(record) for record in raw.facts(database, venue)]
        declared = Declared.from_facts(facts, settings.form)
        survey = Survey(declared, settings)
        for _, versions in raw.by_paper(database, venue):
            notes = current_notes(versions, declared)
            survey.add_paper([note for note in notes if note.kind == "review"])
        form = survey.form()

        is_same = (old_form, old_settings) == (asdict(form), _settings_in_force(run))
        paper_ids = [str(paper) for paper in changed] if is_same and None not in changed else None
        directory = Directory(facts, raw.pseudonym_key(database), show_names=settings.show_names)
        reader = ForumReader(declared, form, directory, settings)
        forums = (reader.read(*paper) for paper in raw.by_paper(database, venue, paper_ids))
        core.replace_forums(database, venue, paper_ids, forums)
        core.replace_venue_facts(database, venue, directory.roles([""]), directory.deadlines)
        venues.set_built_with(database, venue, asdict(form), _settings_in_force(run))
        core.refresh_statistics(database)


def follow_settings(run: Run, *, force: bool = False) -> None:
    """Builds core again if the venue's settings, or reviewagg itself, changed since last time."""
    if force or venues.built_with(run.database, run.venue)[1] != _settings_in_force(run):
        with stage_run(run.database, run.run_id, run.venue, "rebuild", changes_core=True):
            build_core(run, [None] if force else [])


def _settings_in_force(run: Run) -> Json:
    return {**run.venue_settings.model_dump(mode="json"), "code_version": __version__}
