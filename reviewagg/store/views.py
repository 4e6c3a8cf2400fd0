"""What reports and commands read back."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from reviewagg.errors import InputError
from reviewagg.records import Json
from reviewagg.store.database import Database

# For each part of a paper's page, its rows and their order.
_PAGE_PARTS = {
    "reviews": ("analytics.reviews", "created_at, review_id"),
    "sections": ("analytics.review_sections", "position"),
    "comments": ("analytics.comments", "position"),
    "anchors": ("analytics.anchors", "position"),
    "replies": ("analytics.replies", "created_at, reply_id"),
    "meta_reviews": ("analytics.meta_reviews", "kind"),
    "entries": ("analytics.digest_entries", "entry"),
    "quotations": ("analytics.digest_quotations", "entry, position"),
    "sentences": ("analytics.draft_sentences", "sentence"),
    "evidence": ("analytics.draft_evidence", "sentence, review_id, start_offset"),
    "assessments": ("analytics.assessments", "category"),
    "assessment_evidence": ("analytics.assessment_evidence", "position"),
    "summaries": ("analytics.paper_summaries", "paper_id"),
}


def state_of(database: Database, venue: str) -> list[object]:
    """Changes whenever anything that a report shows has changed."""
    return list(
        database.rows(
            """SELECT (SELECT max(id) FROM raw.records WHERE venue = :venue),
                      (SELECT max(id) FROM derived.log WHERE venue = :venue),
                      form, settings
               FROM core.venues WHERE venue = :venue""",
            venue=venue,
        )[0]
    )


def rows_of(database: Database, view: str, venue: str) -> list[Json]:
    return database.dicts(f"SELECT * FROM analytics.{view} WHERE venue = :venue", venue=venue)


def overview(database: Database, venue: str) -> list[Json]:
    """Each paper with its ratings, prediction, flags and calibrated score."""
    papers = rows_of(database, "papers", venue)
    ratings = "SELECT paper_id, rating FROM analytics.reviews WHERE venue = :venue ORDER BY rating"
    rated = _by_paper(database.dicts(ratings, venue=venue))
    predictions, flags, calibrated = (
        _by_paper(rows_of(database, view, venue))
        for view in ("predictions", "flags", "calibrated_scores")
    )
    for paper in papers:
        name = paper["paper_id"]
        paper["ratings"] = [row["rating"] for row in rated[name] if row["rating"] is not None]
        paper["prediction"] = next(iter(predictions[name]), None)
        paper["calibrated"] = next(iter(calibrated[name]), None)
        paper["flags"] = sorted(flags[name], key=lambda flag: (flag["flag"], flag["detail"]))
    return sorted(papers, key=lambda p: (p["number"] is None, p["number"] or 0, p["paper_id"]))


def page_parts(database: Database, venue: str, paper_ids: Collection[str]) -> dict[str, Json]:
    """By paper, the rows of each part of its page."""
    parts = {
        part: _by_paper(
            database.dicts(
                f"""SELECT * FROM {view} WHERE venue = :venue AND paper_id = ANY(:ids)
                    ORDER BY {order}""",
                venue=venue,
                ids=list(paper_ids),
            )
        )
        for part, (view, order) in _PAGE_PARTS.items()
    }
    return {name: {part: rows[name] for part, rows in parts.items()} for name in paper_ids}


def criticisms(database: Database, venue: str, reviewers: Collection[str]) -> dict[str, list[Json]]:
    """By reviewer, the comments that their localized share counts."""
    values = {"venue": venue, "reviewers": list(reviewers)}
    chosen = "venue = :venue AND reviewer = ANY(:reviewers)"
    paper_ids = database.value(
        f"SELECT array_agg(paper_id) FROM core.reviews WHERE {chosen}", **values
    )
    found: dict[str, list[Json]] = {reviewer: [] for reviewer in reviewers}
    for row in database.dicts(
        f"""SELECT reviewer, paper_id, text, localized, suggestion, aspect FROM analytics.comments
            WHERE {chosen} AND paper_id = ANY(:paper_ids) AND criticism AND NOT after_rebuttal
            ORDER BY paper_id, review_id, position""",
        paper_ids=paper_ids,
        **values,
    ):
        found[row["reviewer"]].append(row)
    return found


def _by_paper(rows: Sequence[Json]) -> dict[str, list[Json]]:
    grouped = defaultdict(list)
    for row in rows:
        grouped[row["paper_id"]].append(row)
    return grouped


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
        """SELECT step, subject, model_version, input_hash, run_id, since, stale
           FROM analytics.lineage WHERE venue = :venue AND paper_id = :paper
           ORDER BY since, subject""",
        venue=venue,
        paper=paper_id,
    )
    return loads, results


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
