"""The example queries, the dictionary, exports and lineage."""

import csv
import json
from pathlib import Path

import pyarrow.parquet
import pytest

from reviewagg.sample import SAMPLE_VENUE

ROOT = Path(__file__).parents[2]
# For each example: how many rows it gives, where no model decides that, and part of the first.
EXAMPLES = {
    "acceptance_by_track": (3, {"papers": 7, "accepted": 1}),
    "accuracy_by_venue": (1, {"papers": 7, "constant_guess": 0.571}),
    "area_chair_workload": (3, {"papers": 7, "to_write": 5}),
    "criticism_by_aspect": (None, {"venue": SAMPLE_VENUE}),
    "lineage_of_a_prediction": (1, {"paper_id": "paper01"}),
    "missing_reviews": (2, {"number": 16, "review_count": 1, "assigned": 3}),
    "score_changes_after_rebuttal": (5, {"review_id": "paper03r2", "before": 6, "now": 8}),
    "shared_concerns": (None, {"venue": SAMPLE_VENUE}),
    "similar_papers": (5, {"venue": SAMPLE_VENUE}),
    "slowest_stages": (8, {"runs": 1}),
    "state_as_of_a_date": (19, {"paper_id": "paper01", "ratings": [8, 8, 8, 10]}),
    "widest_disagreements": (10, {"number": 3, "lowest": 3, "highest": 8}),
}


@pytest.mark.parametrize("path", sorted(ROOT.glob("sql/examples/*.sql")), ids=lambda p: p.stem)
def test_an_example(path, analysed):
    rows = json.loads(analysed("sql", "--file", path, "--json").out)
    count, first = EXAMPLES[path.stem]
    assert len(rows) == (count or len(rows)) and rows[0].items() >= first.items()
    assert None not in rows[0].values()


def test_the_dictionary_in_the_docs_is_current(cli):
    assert cli("dictionary").out == (ROOT / "docs/dictionary.md").read_text(encoding="utf-8")


def test_every_view_exports_whole(analysed, sql, tmp_path):
    for (view,) in sql("SELECT viewname FROM pg_views WHERE schemaname = 'analytics'"):
        for ending in ("csv", "parquet"):
            analysed("export", view, "--out", f"{view}.{ending}")
        table = pyarrow.parquet.read_table(tmp_path / f"{view}.parquet")
        with (tmp_path / f"{view}.csv").open(encoding="utf-8-sig", newline="") as file:
            header, *rows = csv.reader(file)
        assert header == table.column_names
        assert [(len(rows),)] == [(len(table),)] == sql(f"SELECT count(*) FROM {view}")
    reviews = pyarrow.parquet.read_table(tmp_path / "reviews.parquet").to_pylist()
    assert {(r["rating"], r["text"]) for r in reviews} == set(
        sql("SELECT rating, text FROM reviews")
    )
    vectors = pyarrow.parquet.read_table(tmp_path / "embeddings.parquet")["embedding"]
    assert [(len(vectors[0]),)] == sql("SELECT DISTINCT vector_dims(embedding) FROM embeddings")


def test_a_wrong_export_or_file_says_why_and_writes_nothing(cli, tmp_path):
    for arguments, cause in [
        (("export", "core.roles", "--out", "x.csv"), "no view"),
        (("export", "papers", "--out", "x.txt"), ".csv or .parquet"),
        (("export", "papers", "--out", "x.csv", "--venue", "none"), "No venue"),
        (("sql", "--file", "x.sql"), "Cannot read"),
        (("sql",), "either"),
    ]:
        assert cause in cli(*arguments, expect=2).err
    assert list(tmp_path.glob("x.*")) == []


def test_explain_traces_a_prediction_to_its_reviews_and_model(analysed, sql):
    printed = analysed("explain", SAMPLE_VENUE, "3").out
    [lineage] = sql(
        """SELECT accept_probability, run_id, (SELECT data_hash FROM models WHERE task = 'decision-fast')
           FROM predictions WHERE paper_id = 'paper03'"""
    )
    assert all(str(part) in printed for part in (*lineage, "paper03r2"))
