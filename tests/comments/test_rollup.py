import csv
import random

import pytest

from reviewagg.comments.duplicates import nearest_duplicates, sketch
from reviewagg.comments.rollup import Tally, band
from tests.invented import PLACED, VAGUE


def test_bands():
    tallies = [Tally(10, 4), Tally(10, 3), Tally(3, 0), Tally(0, 0)]
    assert [band(tally, 0.4) for tally in tallies] == ["high", "low", "too_few", "too_few"]


def test_wilsons_interval():
    assert Tally(10, 5).interval == (0.237, 0.763)
    assert Tally(4, 0).interval == (0, 0.49)
    assert Tally().interval == (None, None)


def test_near_duplicates_are_found_and_like_topics_are_not():
    chance = random.Random(0)
    words = [f"word{number}" for number in range(200)]
    texts = {f"own{number}": chance.choices(words, k=150) for number in range(50)}
    texts["copy"] = ["Changed", "start,", *map(str.upper, texts["own7"][5:])]
    texts["short"] = texts["short too"] = ["Good", "paper,", "accept", "it."]
    found = nearest_duplicates({name: sketch(" ".join(text)) for name, text in texts.items()})
    assert {name: other for name, (other, _) in found.items()} == {"copy": "own7", "own7": "copy"}
    assert found["copy"][1] == pytest.approx(0.95, abs=0.06)
    assert nearest_duplicates({}) == {}


def test_a_venues_roll_up(cli, sql, tmp_path):
    late = "\n\nUpdate after rebuttal:\nThe response is not convincing."
    reviews = [
        (1, "exact@example.org", "\n".join(PLACED) + late),
        (1, "vague@example.org", "\n".join([*VAGUE, "The idea is very interesting."])),
        (2, "vague@example.org", "\n".join([*VAGUE, "The idea is very interesting indeed."])),
        (2, "brief@example.org", "Table 2 is unclear. The units are missing."),
        (2, "german@example.org", "Die Ergebnisse sind nicht überzeugend."),
    ]
    with (tmp_path / "r.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(
            [("title", "paper_id", "reviewer", "review"), *(("A title", *row) for row in reviews)]
        )
    cli("import", "r.csv", "--venue", "V")
    cli("run", "V", "--stages", "localize")
    assert sql(
        """SELECT criticisms, localized, band, review_count, positive_share, not_english, linked
           FROM reviewer_localization ORDER BY 1"""
    ) == [
        (0, 0, "too_few", 1, None, 1, True),
        (1, 1, "too_few", 1, 0, 0, True),
        (5, 5, "high", 1, 0, 0, True),
        (10, 0, "low", 2, pytest.approx(0.18, abs=0.025), 0, True),
    ]
    assert sql("SELECT DISTINCT pooled_share FROM reviewer_localization") == [(0.375,)]
    assert sql("SELECT text FROM comments WHERE after_rebuttal") == [
        ("The response is not convincing.",)
    ]
    assert sql("SELECT paper_id, other_paper_id FROM duplicate_reviews ORDER BY 1") == [
        ("1", "2"),
        ("2", "1"),
    ]
    assert sql(
        """SELECT s.text, s.localized FROM comment_sentences s JOIN comments c USING (review_id, position)
           WHERE c.text = 'Table 2 is unclear. The units are missing.' ORDER BY s.start_offset"""
    ) == [("Table 2 is unclear.", True), ("The units are missing.", False)]
