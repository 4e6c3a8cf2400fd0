import re
import shutil

import pytest
from playwright.sync_api import sync_playwright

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


def test_from_the_index_to_a_quoted_review(cli, sample, page, tmp_path):
    cli("run", SAMPLE_VENUE, "--sync")
    cli("report", SAMPLE_VENUE, "--out", "out")
    page.goto((tmp_path / "out/index.html").as_uri())
    assert "invented" in page.inner_text("main")
    assert page.locator("tbody tr:visible").count() == 20
    page.get_by_role("button", name="Mean").click()
    means = page.locator("tbody td:nth-child(4)").all_inner_texts()
    assert means == [*sorted(means[:-1], key=float), ""]
    page.get_by_role("searchbox").fill("ebbcache")
    page.locator("tbody tr:visible a").click()
    assert "Likely accept" in page.inner_text("#prediction")
    quotation = page.locator("blockquote").first
    quoted = quotation.inner_text().rpartition(" Review ")[0]
    quotation.get_by_role("link").click()
    assert quoted in page.inner_text("article:target")
    page.get_by_role("link", name="Reviewers").click()
    assert page.locator("tbody tr").count() == 12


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
    page.locator("tbody a").click()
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


def test_a_venue_can_hide_predictions_from_area_chairs(cli, sample, configure, tmp_path):
    configure(SAMPLE_VENUE, "hide_predictions_from_area_chairs = true")
    cli("run", SAMPLE_VENUE, "--sync", "--stages", "predict")
    signs = ("chance of acceptance", "Likely accept", "pointed clearly", 'data-sort="0.9')

    def shown(*options):
        cli("report", SAMPLE_VENUE, "--out", "out", *options)
        pages = [tmp_path / "out/index.html", *(tmp_path / "out/papers").iterdir()]
        return [any(sign in page.read_text() for page in pages) for sign in signs]

    assert all(shown())
    assert not any(shown("--for-area-chairs"))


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
    assert "that stage has not run" in (tmp_path / "out/index.html").read_text()
