"""From a source's records to raw."""

import gc
from collections.abc import Iterable
from dataclasses import dataclass, replace

from reviewagg.errors import first_line
from reviewagg.pipeline.rebuild import build_core
from reviewagg.pipeline.run import Run
from reviewagg.records import RawRecord, Rejected, storable
from reviewagg.sources.notes import fact_family
from reviewagg.store import core, raw, venues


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
        # A load makes millions of objects and no cycles, so looking for some only slows it.
        self._collector_thresholds = gc.get_threshold()
        gc.set_threshold(200_000)

    def close(self) -> None:
        gc.set_threshold(*self._collector_thresholds)
        self._batch.close()

    def read(self, items: Iterable[RawRecord | Rejected]) -> None:
        for count, item in enumerate(items):
            if count % 1000 == 0:
                self._run.progress(self._origin, count, None)
            key = storable(item.key or "")
            if isinstance(item, RawRecord):
                try:
                    self._batch.add(key, item)
                    self._places[key] = item.place
                except (ValueError, RecursionError) as error:
                    reason = f"it cannot be stored: {first_line(error)}"
                    self._rejected.append(Rejected(item.place, reason, key, ascii(item.body)))
            else:
                self._rejected.append(item)
            # A record that is there but unreadable has not been deleted.
            self.seen.add(key)

    def absent(self) -> list[str]:
        """What this source gave before and not now, of the families that it did list now."""
        live = self._batch.live_keys(self._origin)
        families = {
            key: "paper" if in_paper else fact_family(key) for key, in_paper in live.items()
        }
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
