"""Papers in their own words, and the earlier papers that make a venue's background."""

from collections.abc import Collection

from reviewagg.records import Manuscript, PaperSection, Reference, Work
from reviewagg.store.database import Database


def manuscripts(
    database: Database, venue: str, paper_ids: Collection[str]
) -> dict[str, Manuscript]:
    rows = database.rows(
        """SELECT paper_id, title, abstract, coalesce(sections, '[]'), coalesce(cited, '[]')
           FROM core.papers LEFT JOIN core.paper_texts USING (venue, paper_id)
           WHERE venue = :venue AND paper_id = ANY(:paper_ids) ORDER BY paper_id""",
        venue=venue,
        paper_ids=list(paper_ids),
    )
    return {
        name: Manuscript(
            *(name, title, abstract),
            tuple(PaperSection(**section) for section in sections),
            tuple(Reference(**reference) for reference in cited),
        )
        for name, title, abstract, sections, cited in rows
    }


def pdfs_to_download(database: Database, venue: str) -> dict[str, str]:
    """By paper, the name of a PDF that is new. An imported text is never replaced."""
    rows = database.rows(
        """SELECT paper_id, pdf FROM core.papers LEFT JOIN core.paper_texts USING (venue, paper_id)
           WHERE venue = :venue AND pdf IS NOT NULL AND status IN ('under_review', 'decided')
             AND (text_hash IS NULL OR downloaded_pdf <> pdf)""",
        venue=venue,
    )
    return {row.paper_id: row.pdf for row in rows}


def background(database: Database, venue: str) -> list[Work]:
    rows = database.rows(
        """SELECT earlier_venue, paper_id, title, abstract, year, published
           FROM core.backgrounds WHERE venue = :venue ORDER BY appeared, earlier_venue, paper_id""",
        venue=venue,
    )
    return [Work(*row) for row in rows]


def opening_year(database: Database, venue: str) -> int | None:
    query = "SELECT extract(year FROM opened)::integer FROM core.openings WHERE venue = :venue"
    year: int | None = database.value(query, venue=venue)
    return year
