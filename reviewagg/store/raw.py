"""Source records as fetched, a row per version."""

import hashlib
import tempfile
from collections.abc import Collection, Iterator
from datetime import datetime
from itertools import groupby
from typing import NamedTuple

from reviewagg.records import Json, RawRecord, RawVersion, storable
from reviewagg.store.binary import from_json, to_json
from reviewagg.store.database import Database

_COLUMNS = (
    "venue, key, paper_id, layout, body, body_hash, modified_at, deleted, valid_from, "
    "fetched_at, origin, run_id"
)
_LONGEST_KEY = 600


class _Version(NamedTuple):
    paper_id: str | None
    layout: str
    body_hash: str
    modified_at: datetime | None
    deleted: bool
    origin: str = ""
    valid_from: datetime | None = None
    span: tuple[int, int] = (0, 0)
    """Where the body lies in the spool."""


class Live(NamedTuple):
    paper_id: str | None
    layout: str


class Batch:
    """The records of one load. They wait on disk, so a source that breaks off changes nothing."""

    def __init__(self, database: Database, venue: str) -> None:
        self._database = database
        self._venue = venue
        rows = database.rows(
            """SELECT DISTINCT ON (key) key, paper_id, layout, body_hash, modified_at, deleted,
                   origin, valid_from
               FROM raw.records WHERE venue = :venue ORDER BY key, id DESC""",
            venue=venue,
        )
        self._stored = {row[0]: _Version(*row[1:]) for row in rows}
        self._arrived: dict[str, _Version] = {}
        self._spool = tempfile.TemporaryFile(buffering=1 << 20)  # noqa: SIM115

    def close(self) -> None:
        self._spool.close()

    def add(self, key: str, record: RawRecord) -> None:
        """Raises ValueError for a record that cannot be stored."""
        paper_id = record.paper_id and storable(record.paper_id)
        if max(len(key.encode()), len((paper_id or "").encode())) > _LONGEST_KEY:
            raise ValueError(f"its id is longer than {_LONGEST_KEY} bytes")
        body = to_json(record.body)
        stored = self._stored.get(key)
        if _is_older(record, stored) or _is_older(record, self._arrived.get(key)):
            return
        version = _Version(paper_id, record.layout, _hash(body), record.modified_at, record.deleted)
        if stored and stored[:5] == version[:5]:
            self._arrived[key] = version
        else:
            self._arrived[key] = version._replace(span=(self._spool.tell(), len(body)))
            self._spool.write(body)

    def live(self, origin: str) -> dict[str, Live]:
        """The stored, undeleted records that this origin can speak for."""
        return {
            key: Live(version.paper_id, version.layout)
            for key, version in self._stored.items()
            if not version.deleted and (version.origin == origin or version.layout == "openreview")
        }

    def write(self, origin: str, run_id: str, absent: Collection[str]) -> list[str | None]:
        """Appends what changed, and a deletion for each absent key. Returns each row's paper."""
        now = self._database.value("SELECT clock_timestamp()")
        arrivals = [(key, version) for key, version in self._arrived.items() if version.span[1]]
        # A record that moves to another paper is deleted from the one that it leaves.
        moved = [
            key
            for key, new in arrivals
            if key in self._stored and self._stored[key].paper_id != new.paper_id
        ]
        deletions = [(key, self._stored[key]._replace(deleted=True)) for key in (*absent, *moved)]

        def rows() -> Iterator[tuple[object, ...]]:
            for key, new in (*deletions, *arrivals):
                self._spool.seek(new.span[0])
                body = self._spool.read(new.span[1]) or b"{}"
                valid_from = _valid_from(new, self._stored.get(key), now)
                yield (
                    *(self._venue, key, new.paper_id, new.layout, body, new.body_hash),
                    *(new.modified_at, new.deleted, valid_from, now, origin, run_id),
                )

        self._database.copy("raw.records", _COLUMNS, rows())
        return [version.paper_id for _, version in (*deletions, *arrivals)]


def hash_of(body: Json) -> str:
    return _hash(to_json(body))


def _hash(body: bytes) -> str:
    return hashlib.sha256(body).hexdigest()[:32]


def _is_older(record: RawRecord, known: _Version | None) -> bool:
    return bool(
        known
        and known.modified_at
        and record.modified_at
        and record.modified_at < known.modified_at
    )


def _valid_from(new: _Version, old: _Version | None, now: datetime) -> datetime:
    """The source's own time, unless it has none or would put versions out of order."""
    stated = new.modified_at
    if stated is None or stated > now or (old and old.valid_from and stated <= old.valid_from):
        return now
    return stated


def pseudonym_key(database: Database) -> bytes:
    return str(database.value("SELECT key FROM raw.pseudonym_key")).encode()


def facts(database: Database, venue: str) -> list[RawRecord]:
    """The current records that belong to no paper, oldest first."""
    versions = _versions(database, "paper_id IS NULL", venue=venue)
    latest = {version.record.key: (place, version.record) for place, version in enumerate(versions)}
    return [record for _, record in sorted(latest.values()) if not record.deleted]


def by_paper(
    database: Database, venue: str, paper_ids: Collection[str] | None = None
) -> Iterator[tuple[str, list[RawVersion]]]:
    """Every version of each paper's records, oldest first. Call it inside a transaction."""
    chosen = "paper_id IS NOT NULL" if paper_ids is None else "paper_id = ANY(:paper_ids)"
    versions = _versions(database, chosen, venue=venue, paper_ids=list(paper_ids or ()))
    for paper_id, group in groupby(versions, lambda version: version.record.paper_id):
        yield str(paper_id), list(group)


def every_version(database: Database, venue: str) -> Iterator[tuple[int, RawRecord]]:
    """Each with its row's id. Call it inside a transaction."""
    query = "SELECT id, key, paper_id, layout, body::text FROM raw.records WHERE venue = :venue"
    for row_id, key, paper_id, layout, body in database.stream(query, venue=venue):
        yield row_id, RawRecord(key, paper_id, layout, from_json(body))


def _versions(database: Database, condition: str, **values: object) -> Iterator[RawVersion]:
    with database.transaction():
        for key, paper_id, layout, body, modified_at, deleted, *times in database.stream(
            f"""SELECT key, paper_id, layout, body::text, modified_at, deleted, valid_from,
                    fetched_at
                FROM raw.records WHERE venue = :venue AND {condition} ORDER BY paper_id, id""",
            **values,
        ):
            record = RawRecord(key, paper_id, layout, from_json(body), modified_at, deleted)
            yield RawVersion(record, *times)
