"""What commands read back."""

from reviewagg.errors import InputError
from reviewagg.records import Json
from reviewagg.store.database import Database


def last_runs(database: Database, venue: str | None = None) -> list[Json]:
    """The newest run of each stage of each registered venue."""
    return database.dicts(
        """SELECT * FROM (
               SELECT DISTINCT ON (venue, stage) venue, stage, status, started_at, items_done,
                   items_failed, error, run_id
               FROM analytics.runs JOIN core.venues USING (venue)
               WHERE :venue IS NULL OR venue = :venue ORDER BY venue, stage, started_at DESC
           ) newest ORDER BY venue, started_at""",
        venue=venue,
    )


def find_paper(database: Database, venue: str, name: str) -> Json:
    """By its id, or else by its number."""
    found = database.dicts(
        """SELECT paper_id, title FROM core.papers
           WHERE venue = :venue AND :name IN (paper_id, number::text) ORDER BY paper_id <> :name""",
        venue=venue,
        name=name,
    )
    if not found:
        raise InputError(f"{venue} has no paper {name!r}; give a paper's id or its number.")
    return found[0]


def lineage(database: Database, venue: str, paper_id: str) -> tuple[list[Json], list[Json]]:
    """The runs that stored the paper's records, and where each current result came from."""
    loads = database.dicts(
        """SELECT origin, run_id, min(fetched_at) AS fetched_at, count(*) AS records
           FROM raw.records WHERE venue = :venue AND paper_id = :paper
           GROUP BY origin, run_id ORDER BY fetched_at""",
        venue=venue,
        paper=paper_id,
    )
    results = database.dicts(
        """SELECT step, subject, input_hash, run_id, since, stale, (
               SELECT max(code_version) FROM analytics.runs
               WHERE (runs.venue, runs.run_id) = (lineage.venue, lineage.run_id)
           ) AS code_version, model_version
           FROM analytics.lineage WHERE venue = :venue AND paper_id = :paper
           ORDER BY since, subject""",
        venue=venue,
        paper=paper_id,
    )
    return loads, results


def prediction_inputs(
    database: Database, venue: str, paper_id: str
) -> tuple[Json | None, list[Json]]:
    """The paper's prediction, and its reviews as they stand."""
    where, values = "venue = :venue AND paper_id = :paper", {"venue": venue, "paper": paper_id}
    found = database.dicts(f"SELECT * FROM analytics.predictions WHERE {where}", **values)
    reviews = database.dicts(
        f"""SELECT review_id, rating, confidence, valid_from FROM analytics.review_history
            WHERE {where} AND valid_to IS NULL ORDER BY review_id""",
        **values,
    )
    return next(iter(found), None), reviews


def decision_labels(database: Database, venue: str) -> list[Json]:
    return database.dicts(
        """SELECT decision, accepted, count(*) AS papers FROM core.papers
           WHERE venue = :venue AND decision IS NOT NULL GROUP BY 1, 2 ORDER BY 3 DESC, 1""",
        venue=venue,
    )


def models(database: Database) -> list[Json]:
    return database.dicts(
        """SELECT task, model_version, origin, in_use, created_at, code_version, data_hash
           FROM analytics.models ORDER BY task, created_at"""
    )
