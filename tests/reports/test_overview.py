"""What a report says, read from its tables."""

import csv
import io
import re
from datetime import datetime

import openpyxl
import pytest

from reviewagg.sample import SAMPLE_VENUE
from tests.invented import V, add_paper, empty_venue, post, small_venue, write_forums


@pytest.fixture
def report(command, tmp_path):
    """Writes the report, and returns some columns of one of its tables."""

    def table(name, *columns, venue=V):
        command("report", venue, "--out", "out")
        text = (tmp_path / f"out/tables/{name}.csv").read_bytes().decode("utf-8-sig")
        return [tuple(row[c] for c in columns) for row in csv.DictReader(io.StringIO(text))]

    return table


@pytest.fixture
def load(command, tmp_path):
    def table(text, kind=None):
        (tmp_path / "table.csv").write_text(text + "\n")
        command("import", "table.csv", "--venue", V, *(["--as", kind] if kind else []))

    return table


def test_changes_are_since_the_last_report_and_a_copy_keeps_them(cli, serve, report):
    venue = serve(small_venue(papers=4)).venues[0]
    cli("sync", V)
    assert report("changes", "Change") == []
    venue.edit("p1r1", rating="8: accept")
    venue.edit("p2r1", review="Other words.")
    venue.delete("p2r2")
    post(venue, "d", 3, "Decision", {"decision": "Reject"})
    post(venue, "w", 4, "Withdrawal", {})
    add_paper(venue, 5)
    cli("sync", V)
    expected = [
        ("4", "It was under review, and is withdrawn."),
        ("3", "The decision is “Reject”."),
        ("1", "A rating went from 3 to 8."),
        ("2", "A review with a rating of 8 is gone."),
        ("2", "A review's text was edited."),
        ("5", "It is new."),
    ]
    assert report("changes", "Number", "Detail") == expected
    assert report("changes", "Number", "Detail") == expected
    cli("run", V, "--stages", "report")
    assert report("changes", "Change") == []


def test_what_is_missing_presses_only_after_its_deadline(cli, load, report):
    load(
        "paper_id,title,reviewer,rating,review,date,area_chair\n"
        f"1,One,a@example.org,5,{'Words. ' * 50},2020-03-04,c@example.org\n1,One,b@example.org,,,,"
    )
    load("name,due\nReviews,2099-01-01\nMeta-reviews,2099-01-01", "deadlines")
    assert report("missing", "What", "Days late") == [
        ("Missing reviews", "0"),
        ("Missing meta review", "0"),
    ]
    assert report("attention", "Reason") == []
    load("name,due\nReviews,2020-03-01\nMeta-reviews,2099-01-01", "deadlines")
    missing, _, late = report("missing", "Who", "Days late")
    assert late[1] == "3" and missing[0].startswith("P-") and missing[0] != late[0]
    [(detail,)] = report("attention", "Detail")
    assert re.fullmatch(r"1 of the 2 assigned reviews is in. Overdue by \d{4} days.", detail)


def test_a_dismissed_item_returns_when_its_inputs_change(cli, serve, report):
    venue = serve(small_venue(papers=2)).venues[0]
    cli("run", V, "--sync", "--stages", "predict")

    def listed():
        return {number for number, why in report("attention", "Number", "Reason") if "agree" in why}

    assert listed() == {"1", "2"}
    cli("dismiss", V, "1", "--reason", "Reviewers disagree")
    assert listed() == {"2"} and ("1", "Short review") in report("attention", "Number", "Reason")
    venue.edit("p2r1", rating="1: reject")
    cli("run", V, "--sync", "--stages", "predict")
    assert listed() == {"2"}
    venue.edit("p1r1", rating="1: reject")
    cli("run", V, "--sync", "--stages", "predict")
    assert listed() == {"1", "2"}
    cli("dismiss", V, "p2")
    assert ("2",) not in report("attention", "Number")
    cli("dismiss", V, "2", "--undo")
    assert listed() == {"1", "2"}
    assert "no paper '9'" in cli("dismiss", V, "9", expect=2).err
    assert "choose from" in cli("dismiss", V, "1", "--reason", "dull", expect=2).err
    assert "it has: " in cli("dismiss", V, "1", "--reason", "missing_reviews", expect=2).err


def test_cells_stay_text_and_numbers_stay_numbers(cli, report, tmp_path):
    titles = ['=HYPERLINK("x")', "+1", "@a, 学习", "<r><t>x</t></r>", "3/4"]
    venue = empty_venue()
    for number, title in enumerate(titles, 1):
        add_paper(venue, number, *({"review": "Fine.", "rating": r} for r in (3, 8)), title=title)
    cli("import", write_forums(venue, tmp_path / "n.jsonl"), "--venue", V)
    assert report("papers", "Title") == [(f"'{t}" if t[0] in "=+@" else t,) for t in titles]
    book = openpyxl.load_workbook(tmp_path / "out/report.xlsx")
    header, *rows = book["Papers"].rows
    cells = [dict(zip((cell.value for cell in header), row, strict=True)) for row in rows]
    assert [(c["Title"].data_type, c["Title"].value.strip()) for c in cells] == [
        ("s", title) for title in titles
    ]
    assert (cells[0]["Mean rating"].value, cells[0]["Ratings"].value) == (5.5, "3 | 8")
    assert cells[0]["Forum"].value == "https://openreview.net/forum?id=p1"
    assert book["Reviews"]["H2"].value == datetime.fromisoformat("2026-01-11")


def test_a_report_says_what_it_lacks(cli, serve, configure, report, tmp_path):
    venue = serve(small_venue(papers=0)).venues[0]
    add_paper(venue, 1)
    configure(V, 'stages_off = ["predict", "metareview"]')
    cli("sync", V)
    notices = [value for item, value in report("about", "Item", "Value") if item == "Notice"]
    assert notices[:3] == [
        "This venue has no reviews yet.",
        "The predict stage is switched off, so there are no predictions.",
        "The metareview stage is switched off, so there are no digests.",
    ]
    assert all(notice in (tmp_path / "out/index.html").read_text() for notice in notices[:3])
    [page] = (tmp_path / "out/papers").iterdir()
    assert "The predict stage is switched off." in page.read_text()


@pytest.mark.parametrize("hides", [False, True])
def test_a_brief_holds_only_its_chairs_papers(hides, analysed, sql, configure, tmp_path):
    configure(SAMPLE_VENUE, f"hide_predictions_from_area_chairs = {str(hides).lower()}")
    analysed("report", SAMPLE_VENUE, "--out", "out")
    papers = sql(
        "SELECT title, person FROM papers JOIN assignments USING (paper_id) WHERE role = 'area_chair'"
    )
    signs = ("chance of acceptance", "Likely accept", 'data-sort="0.9')
    briefs = list((tmp_path / "out/area-chairs").iterdir())
    assert len(briefs) == 3
    for brief in briefs:
        sheets = openpyxl.load_workbook(brief / "report.xlsx")
        shown = repr([list(sheet.values) for sheet in sheets])
        shown += "".join(page.read_text() for page in brief.rglob("*.html"))
        chair = re.search(r"<h1>Area chair (\S+)</h1>", shown)[1]
        assert all((title[:20] in shown) == (person == chair) for title, person in papers)
        assert [sign in shown for sign in signs] == [not hides] * 3
        assert not hides or "pointed clearly" not in shown
    assert "Likely accept" in (tmp_path / "out/index.html").read_text()


def test_a_deleted_papers_page_goes_and_the_users_files_stay(cli, serve, tmp_path):
    venue = serve(small_venue()).venues[0]
    (tmp_path / "out/papers").mkdir(parents=True)
    (tmp_path / "out/papers/mine.html").write_text("mine")
    for count in (4, 3):
        cli("sync", V)
        cli("report", V, "--out", "out")
        assert len(list((tmp_path / "out/papers").iterdir())) == count
        venue.delete("p1")
    assert (tmp_path / "out/papers/mine.html").read_text() == "mine"
    assert "the predict stage has not run" in (tmp_path / "out/index.html").read_text()
