import json

import pytest

from reviewagg.comments.anchors import find_anchors
from reviewagg.comments.resolving import Outline
from reviewagg.records import PaperSection


@pytest.mark.parametrize(
    ("comment", "anchors"),
    [
        ("See Fig.3b, Eq. (12) and §4.2.", "section 4.2; figure 3b; equation 12"),
        ("Tables 2, 3 and IV differ.", "table 2; table 3; table IV"),
        ("Table\xa02 and Figure\u202f3", "figure 3; table 2"),
        ("In Table 2, 15 rows repeat.", "table 2"),
        ("Lemma A.1 in Appendix B is used on p. 7, L213.", "appendix B; theorem A.1; line 213; page 7"),
        ("Lines 10-12 of Algorithm 1", "algorithm 1; line 10; line 12"),
        ("The last paragraph in the introduction", "section introduction; paragraph last paragraph"),
        ('What does "nearly free" mean?', "quotation nearly free"),
        ("The authors' model isn't the baselines' equal.", ""),
        ("An L2 loss on p(1) is stable, as a figure I saw shows.", ""),
        ("In conclusion, the introduction of noise helps.", ""),
    ],
)  # fmt: skip
def test_what_a_comment_points_at(comment, anchors):
    assert "; ".join(f"{a.kind} {a.target}" for a in find_anchors(comment)) == anchors


PAPER = Outline(
    [
        PaperSection("1 Introduction", "Our ﬁrst cache for-\ngets on purpose, as Figure 1 shows."),
        PaperSection("2 Method", "The loss is x + y (1). Figure 3a shows it."),
        PaperSection("2.1 Eviction", "Table 1 lists the hit rates."),
    ]
)


@pytest.mark.parametrize(
    ("comment", "resolution"),
    [
        ("Figure 3b is small.", ("found", "2 Method")),
        ("Section 2.1 is short.", ("found", "2.1 Eviction")),
        ("Eq. 1 is wrong.", ("found", "2 Method")),
        ("The introduction is long.", ("found", "1 Introduction")),
        ('Why "first cache forgets"?', ("found", "1 Introduction")),
        ("Figure 9 is small.", ("not_found", None)),
        ("Section 7 is short.", ("not_found", None)),
        ('The authors claim "every known policy is strictly worse".', ("not_found", None)),
        ("Figure 2 is small.", ("unchecked", None)),
        ("Figure 9 of Anon et al. is better.", ("unchecked", None)),
        ("Theorem 4 is wrong.", ("unchecked", None)),
        ("Line 400 has a typo.", ("unchecked", None)),
        ('Call it "a cache that is wise to forget".', ("unchecked", None)),
    ],
)
def test_resolving(comment, resolution):
    [anchor] = find_anchors(comment)
    assert PAPER.resolve(anchor, comment) == resolution
    assert Outline([]).resolve(anchor, comment) == ("unchecked", None)


def test_a_text_that_arrives_later_resolves_anchors_without_labelling_again(cli, sql, tmp_path):
    (tmp_path / "r.csv").write_text(
        "paper_id,title,review\n1,One,Table 1 is odd. Table 8 is wrong.\n"
    )
    cli("import", "r.csv", "--venue", "V")
    cli("run", "V", "--stages", "localize")
    query = "SELECT target, resolution, found_in, stale FROM anchors ORDER BY 1"
    assert sql(query) == [("1", "unchecked", None, False), ("8", "unchecked", None, False)]

    sections = [{"heading": "2 Tests", "text": "See Table 1."}]
    texts = [{"forum": "1", "metadata": {"sections": s}} for s in (sections, None)]
    (tmp_path / "t.jsonl").write_text(
        "\n".join(map(json.dumps, [texts[0], texts[1] | {"forum": "2"}]))
    )
    assert "no list of `sections`" in cli("import", "t.jsonl", "--venue", "V", expect=3).err
    assert [row[3] for row in sql(query)] == [True, True]
    assert "comments: 0 done" in cli("run", "V", "--stages", "localize").out
    assert sql(query) == [("1", "found", "2 Tests", False), ("8", "not_found", None, False)]
    cli("report", "V", "--out", "out")
    [page] = (tmp_path / "out/papers").iterdir()
    assert "Not found in the paper</span> Table 8." in page.read_text()
