"""The pages, in a real browser."""

import re
import shutil
import zipfile

import pytest
from playwright.sync_api import expect, sync_playwright
from pypdfium2 import PdfDocument

from reviewagg.sample import SAMPLE_VENUE
from tests.invented import PLACED, VAGUE, V, add_paper, small_venue, write_forums

MARKUP = '<script>document.title = "run"</script><img src="x"> & {{ 7 * 7 }}'


@pytest.fixture
def page():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])
        page, faults = browser.new_page(), []
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on("request", lambda r: r.url.startswith(("file:", "data:")) or faults.append(r.url))
        yield page
        browser.close()
    assert faults == []


@pytest.fixture
def overview(analysed, page, tmp_path):
    """Unpacked from a zip."""
    analysed("report", SAMPLE_VENUE, "--out", "report.zip")
    zipfile.ZipFile(tmp_path / "report.zip").extractall(tmp_path / "out")
    page.goto((tmp_path / "out/index.html").as_uri())
    return page


def open_paper(page, title):
    page.locator("#papers").get_by_role("link", name=title).click()


def test_the_papers_can_be_searched_sorted_and_filtered(overview):
    papers = overview.locator("#papers")
    rows = papers.locator("tbody tr:visible")
    assert "invented" in overview.inner_text("main") and rows.count() == 20
    papers.get_by_role("button", name="Mean").press("Enter")
    means = rows.locator("td:nth-child(5)").all_inner_texts()
    assert means == [*sorted(means[:-1], key=float), ""]
    papers.get_by_role("button", name="No.").dblclick()
    assert rows.locator("td:first-child").all_inner_texts() == list(map(str, range(20, 0, -1)))
    papers.get_by_label("Track", exact=True).select_option(label="Language and Speech")
    assert rows.count() == 7
    papers.get_by_role("searchbox").fill("SPEECH hushbeam")
    assert rows.locator("td:first-child").all_inner_texts() == ["18"]


def test_the_overview_says_what_changed_what_presses_and_what_made_it(overview):
    overview.get_by_label("Kind of change").select_option("rating")
    moves = overview.locator("#changes tr:visible").all_inner_texts()
    assert len(moves) == 5 and "Quillstep" in moves[0] and "from 6 to 8" in moves[0]
    assert "Askback" in overview.inner_text("#attention tr")
    assert "0 of the 3 assigned reviews are in. Overdue by" in overview.inner_text("#attention tr")
    assert "4 rose and 1 fell" in overview.inner_text(".charts")
    assert overview.locator(".charts svg").count() == 4
    assert re.search(r"Run \S+.*Predictions by \S*decision-fast-", overview.inner_text("footer"))
    assert overview.locator("#changes tr").count() == 5
    overview.get_by_label("Kind of change").select_option("")
    assert overview.locator("#changes tr").count() == 6
    printed = " ".join(p.get_textpage().get_text_range() for p in PdfDocument(overview.pdf()))
    assert printed.count("A rating went from") == 5 and "Show more" not in printed
    overview.locator("#changes").get_by_role("button", name="Show more").click()
    assert overview.inner_text("#changes").count("A rating went from") == 5


def test_rows_past_the_first_page_are_searched_and_sorted_and_stay_text(cli, page, tmp_path):
    venue = small_venue(papers=120)
    add_paper(venue, 121, title=f"Zoë's </noscript></tr><td> {MARKUP}")
    cli("import", write_forums(venue, tmp_path / "n.jsonl"), "--venue", V)
    cli("report", V, "--out", "out")
    page.goto((tmp_path / "out/index.html").as_uri())
    rows = page.locator("#papers tbody tr")
    assert rows.count() == 100
    page.get_by_role("button", name="Title").dblclick()
    assert rows.locator("td:first-child").all_inner_texts()[:3] == ["121", "120", "119"]
    page.get_by_role("searchbox").fill("zoe's <img &")
    assert rows.locator("td:nth-child(2)").inner_text() == f"Zoë's </noscript></tr><td> {MARKUP}"
    assert page.locator("img").count() == 0


def test_a_sentence_highlights_its_evidence_and_the_draft_can_be_copied(overview, sql):
    open_paper(overview, "Quillstep")
    assert re.search(r"6 \(6 Feb 2026\) → 8 \(22 Feb 2026\)", overview.inner_text("#scores"))

    def lit():
        return "".join(overview.locator("#sources .lit").all_text_contents())

    quotations = overview.locator("#digest blockquote a")
    assert quotations.count() == overview.locator("#digest blockquote").count() > 8
    for quotation in quotations.all():
        quotation.press("Enter")
        assert lit() == quotation.text_content()
        expect(overview.locator("mark.lit").first).to_be_in_viewport()
    overview.locator("#draft > p a").first.click()
    evidence = sql("SELECT text FROM draft_evidence WHERE paper_id = 'paper03' AND sentence = 1")
    assert sorted(lit()) == sorted("".join(text for (text,) in evidence))

    overview.context.grant_permissions(["clipboard-read", "clipboard-write"])
    overview.get_by_role("button", name="Copy draft").click()
    expect(overview.locator("#copy")).to_have_text("Copied")
    [(draft,)] = sql("SELECT text FROM meta_reviews WHERE paper_id = 'paper03' AND kind = 'draft'")
    assert overview.evaluate("navigator.clipboard.readText()") == draft


def test_every_kind_of_page_fits_a_phone_and_every_link_leads_somewhere(overview, tmp_path):
    out = tmp_path / "out"
    overview.set_viewport_size({"width": 360, "height": 740})
    for kind in ("*.html", "papers/paper0[13]*", "reviewers/*", "area-chairs/*/index.html"):
        for path in sorted(out.glob(kind))[:3]:
            overview.goto(path.as_uri())
            assert overview.evaluate("document.documentElement.scrollWidth") == 360, path
    for path in out.rglob("*.html"):
        text = path.read_text()
        for file, anchor in re.findall(r'<a [^>]*href="([^"#]*)#?([^"]*)"', text):
            assert (path.parent / file).is_file() if file else f'id="{anchor}"' in text, path


def test_users_text_stays_text(cli, page, tmp_path):
    venue = small_venue(papers=0)
    add_paper(venue, 1, {"review": f"Table 1 is not {MARKUP} clear.", "rating": 3}, title=MARKUP)
    for note in venue.notes.values():
        note["forum"] = "../../<up>"
    venue.notes["p1"]["id"] = "../../<up>"
    cli("import", write_forums(venue, tmp_path / "n.jsonl"), "--venue", MARKUP)
    cli("run", MARKUP, "--stages", "localize,metareview")
    cli("report", MARKUP, "--out", "out")
    page.goto((tmp_path / "out/index.html").as_uri())
    page.locator("#papers").get_by_role("link", name="script").click()
    assert page.url.startswith((tmp_path / "out/papers").as_uri())
    assert page.inner_text("h1") == page.inner_text("header strong") == MARKUP
    assert page.inner_text("article .prose") == f"Table 1 is not {MARKUP} clear."
    assert page.locator("img").count() == 0
    page.get_by_role("link", name="Reviewers").click()
    assert MARKUP in page.inner_text("tbody mark")
    page.locator("tbody a").first.click()
    assert page.url.startswith((tmp_path / "out/reviewers").as_uri())
    assert page.inner_text("h2") == MARKUP and MARKUP in page.inner_text("blockquote")


def test_staff_see_a_ranking_and_a_reviewer_only_their_own_words(cli, page, tmp_path):
    venue = small_venue(papers=0)
    reviews = ["\n".join(f"- {point}" for point in points) for points in (PLACED, VAGUE)]
    add_paper(venue, 1, *({"review": review, "rating": 3} for review in reviews))
    cli("import", write_forums(venue, tmp_path / "n.jsonl"), "--venue", V)
    cli("run", V, "--stages", "localize")
    cli("report", V, "--out", "out")
    page.goto((tmp_path / "out/reviewers.html").as_uri())
    assert page.locator("tbody .pill").all_inner_texts() == ["Low", "High"]
    assert page.locator("tbody mark.vague").inner_text() in VAGUE
    assert "covers one review" in page.inner_text(".notice")
    error_rates = re.search(r"it was wrong about .* in \d+% to \d+%", page.inner_text(".notice"))[0]

    page.locator("tbody a").first.click()
    assert page.locator("blockquote mark").all_inner_texts() == VAGUE
    assert error_rates in page.inner_text("body")
    assert not any(words in page.content() for words in (*PLACED, "Reviewer_1", "<a "))


def test_a_page_that_cannot_be_made_costs_no_other(analysed, sql, superuser, tmp_path):
    superuser(
        """UPDATE derived.results SET value = jsonb_set(value, '{interval_low}', 'null')
           WHERE step = 'calibrate' AND paper_id = 'paper03'"""
    )
    analysed("report", SAMPLE_VENUE, "--out", "out", expect=3)
    pages = [page.read_text() for page in (tmp_path / "out/papers").iterdir()]
    assert sorted("could not be made" in page for page in pages) == [False] * 19 + [True]
    assert sql("SELECT stage, place FROM quarantine") == [("report", "paper paper03")]
