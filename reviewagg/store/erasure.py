"""The administrator's deletions: the one exception to keeping every row."""

import json
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from typing import Literal

from reviewagg.records import Json
from reviewagg.store.binary import to_json
from reviewagg.store.database import Database

# In an order that leaves no reference dangling.
_TABLES_BY_VENUE = """
    SELECT table_schema || '.' || table_name FROM information_schema.columns
    JOIN information_schema.tables USING (table_schema, table_name)
    WHERE column_name = 'venue' AND table_type = 'BASE TABLE' AND table_name <> 'erasures'
      AND table_schema IN ('raw', 'core', 'derived', 'audit')
    ORDER BY table_name IN ('results', 'reports'), 1"""


class Eraser:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.deleted = Counter[str]()

    def venue(self, venue: str) -> list[str]:
        """Returns the other venues whose assessments cited its papers, and so are deleted too."""
        cites = """step = 'assessment' AND venue <> :venue AND jsonb_path_exists(
            value, '$.**.earlier_venue ? (@ == $venue)', jsonb_build_object('venue', :venue))"""
        citing = self._database.rows(
            f"SELECT DISTINCT venue FROM derived.results WHERE {cites}", venue=venue
        )
        self._results(cites, venue=venue)
        runs = "stage_run IN (SELECT id FROM audit.runs WHERE venue = :venue)"
        self._delete("audit.quarantine", runs, venue=venue)
        for (table,) in self._database.rows(_TABLES_BY_VENUE):
            self._delete(table, "venue = :venue", venue=venue)
        return [name for (name,) in citing]

    def records(self, venue: str, keys: Collection[str]) -> None:
        self._delete("raw.records", "venue = :v AND key = ANY(:keys)", v=venue, keys=list(keys))
        self._delete("audit.checkpoints", "venue = :venue", venue=venue)

    def rewrite(self, record_id: int, body: Json, body_hash: str) -> None:
        self._database.execute(
            "UPDATE raw.records SET body = :body, body_hash = :hash WHERE id = :id",
            body=to_json(body).decode(),
            hash=body_hash,
            id=record_id,
        )

    def work_of(self, venue: str, pseudonym: str, paper_ids: Collection[str]) -> None:
        """What was computed from a person's words. Call it before core is built again."""
        values = {"venue": venue, "person": pseudonym, "papers": list(paper_ids)}
        for paper_id, review_id in self._database.rows(
            """SELECT DISTINCT paper_id, review_id FROM core.review_versions
               WHERE venue = :venue AND reviewer = :person""",
            **values,
        ):
            self._database.execute(
                "UPDATE audit.reports SET facts = facts #- :path WHERE venue = :venue",
                path=[paper_id, "reviews", review_id],
                venue=venue,
            )
        self._results("venue = :venue AND (paper_id = ANY(:papers) OR subject = :person)", **values)
        self._delete("audit.deliveries", "venue = :venue AND person = :person", **values)

    def mentions(self, names: Collection[str]) -> None:
        """In what was set aside or logged, which has no fields to go by."""

        def names_one(text: str) -> str:
            return f"EXISTS (SELECT FROM unnest(:names) name WHERE strpos(lower({text}), name) > 0)"

        lowered = [name.lower() for name in names]
        quarantined = names_one("concat(place, reason, key, content)")
        self._delete("audit.quarantine", quarantined, names=lowered)
        self._delete("audit.alerts", names_one("message"), names=lowered)
        self._delete("audit.deliveries", "lower(address) = ANY(:names)", names=lowered)
        self._database.execute(
            f"UPDATE audit.runs SET error = '[erased]' WHERE {names_one('error')}", names=lowered
        )

    def remember(self, digests: Iterable[str]) -> None:
        self._database.execute(
            "INSERT INTO raw.erased SELECT unnest(:digests) ON CONFLICT DO NOTHING",
            digests=list(digests),
        )

    def _results(self, condition: str, **values: object) -> None:
        chosen = f"result_id IN (SELECT id FROM derived.results WHERE {condition})"
        self._delete("derived.log", chosen, **values)
        self._delete("derived.results", condition, **values)

    def _delete(self, table: str, condition: str, **values: object) -> None:
        count = self._database.execute(f"DELETE FROM {table} WHERE {condition}", **values)
        self.deleted += Counter({table: count})


@contextmanager
def erasing(
    database: Database,
    kind: Literal["venue", "person", "retention"],
    venue: str | None,
    reason: str,
) -> Iterator[Eraser]:
    """All or nothing, together with its row in the audit."""
    with database.transaction():
        database.execute("SET LOCAL reviewagg.erasing = on")
        yield (eraser := Eraser(database))
        database.execute(
            """INSERT INTO audit.erasures (kind, venue, reason, deleted_rows)
               VALUES (:kind, :venue, :reason, :rows)""",
            kind=kind,
            venue=venue,
            reason=reason,
            rows=json.dumps(eraser.deleted),
        )


def erased_digests(database: Database) -> set[str]:
    return {digest for (digest,) in database.rows("TABLE raw.erased")}


def days_closed(database: Database) -> dict[str, int]:
    """By closed venue, the whole days since it was closed or last loaded."""
    rows = database.rows(
        """SELECT venue, extract(day FROM now() - greatest(closed_at, loaded_at))::integer AS days
           FROM core.venues WHERE state = 'closed' ORDER BY venue"""
    )
    return {row.venue: row.days for row in rows}
