import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewagg.comments.labels import Labels
from reviewagg.comments.points import group_points, labels_of, read_points
from reviewagg.comments.units import split_review
from reviewagg.records import Review, Section


def units(text, *sections):
    return split_review(Review("r", "p", "R", text, sections=sections))


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("## Weaknesses\n**Minor comments:**\nCons: It is slow.", ["It is slow."]),
        ("Clarity is poor.\n**The proof of the bound is wrong**", ["Clarity is poor.", "**The proof of the bound is wrong**"]),
        ("\\textbf{Cons}\n\\begin{itemize}\n\\item No code.\n\\end{itemize}", ["No code."]),
        ("Cite [1].\n\n[1] Anon et al. Invented caches. ICLR 2020.\n[2] https://example.org/a", ["Cite [1]."]),
        ("References:\nInvented Caches. In Proceedings, 2019.\nAnon, A., Other, B. (2018). Title.", []),
        ("Cite it [1].\n[1] Invented caches\n[2] Tests are few.", ["Cite it [1].", "Tests are few."]),
        ("Anon One, Anon Two, and Anon I Three. Invented caches. In Proceedings, 2021b.", []),
        ("[1] The authors should cite work from 2020.", ["The authors should cite work from 2020."]),
        ("It fails:\n```\nx = f(y). Then\n```\n| a | b |\nWhy?", ["It fails:", "Why?"]),
    ],
)  # fmt: skip
def test_headings_references_code_and_tables_are_no_sentences(text, sentences):
    assert [unit.text for unit in units(text)] == sentences


LONG = "The method is slow on large inputs, and the comparison with earlier caches leaves out the two strongest of them entirely."


@pytest.mark.parametrize(
    ("text", "added"),
    [
        (f"{LONG}\n\n=== Post-rebuttal ===\nThanks.\n\nI raise my score.", ["Thanks.", "I raise my score."]),
        (f"{LONG}\nUpdate: Thanks.\n\nQuestions:\nWhy?", ["Thanks."]),
        (f"EDIT: I raise my score.\n\n{LONG}", ["I raise my score."]),
        (f"Update after rebuttal:\n\nThanks a lot.\n\nI raise my score.\n-----\n{LONG}", ["Thanks a lot.", "I raise my score."]),
        (f"{LONG}\nUpdate rules are unclear.\nI hope to learn more after the rebuttal.", []),
        (f"{LONG}\nAfter rebuttal, I may raise my score.\nThe proof is wrong.", []),
    ],
)  # fmt: skip
def test_text_added_after_the_rebuttal(text, added):
    assert [unit.text for unit in units(text) if unit.after_rebuttal] == added


@settings(derandomize=True, database=None)
@given(
    st.lists(st.sampled_from(["Ab c", ". ", "\n", "- ", "Cons:", "$", "```", "> ", "Edit:", "**", "\r", "é"])),
    st.integers(0, 40),
)  # fmt: skip
def test_units_are_ordered_spans_of_their_sections(pieces, cut):
    text = "".join(pieces)
    cut, position = min(cut, len(text)), 0
    for unit in units(text, Section("a", 0, cut), Section("b", cut, len(text))):
        assert position <= unit.start < unit.end and text[unit.start : unit.end] == unit.text
        assert unit.end <= cut if unit.section == "a" else unit.start >= cut
        position = unit.end


def points(text, stances):
    """A letter for each sentence: problem, suggestion, good or neutral; capital if localized."""
    labels = [
        Labels(
            "labelled",
            criticism=letter in "psPS",
            problem=letter in "pP",
            suggestion=letter in "sS",
            positive_tone=letter in "gG",
            localized=letter.isupper(),
        )
        for letter in stances
    ]
    found = units(text)
    assert len(found) == len(labels)
    return [
        (len(point), labels_of(point).criticism, labels_of(point).localized)
        for point in group_points(found, labels)
    ]


PLACED, VAGUE, NEITHER = (1, True, True), (1, True, False), (1, False, False)


@pytest.mark.parametrize(
    ("text", "stances", "expected"),
    [
        ("Table 2 is unclear. The units are missing.", "Pp", [(2, True, True)]),
        ("Table 2 is unclear.\n\nThe units are missing.", "Pp", [PLACED, VAGUE]),
        ("Table 2 is unclear. The novelty is low.", "Pp", [PLACED, VAGUE]),
        ("Table 2 is unclear. Also, tests are few.", "Pp", [PLACED, VAGUE]),
        ("Table 2 is unclear. Figure 1 is small.", "PP", [PLACED, PLACED]),
        ("Tests are few. Proofs are weak. Add some.", "pps", [VAGUE, (2, True, False)]),
        ("Figure 1 is lovely. Tests are few.", "Gp", [(1, False, True), VAGUE]),
        ("We read it. Eq. 3 sums over x. That is wrong.", "nNp", [NEITHER, (2, True, True)]),
        ("1. Tests are few. Table 1 has two.\n2. No code.", "pNp", [(2, True, True), VAGUE]),
        ("Strengths:\nOld caches fail badly.\nHowever, so does this.", "pp", [NEITHER, VAGUE]),
        ("Summary: Old caches fail.\n\nTests are few.", "pp", [NEITHER, VAGUE]),
        (
            "Pros:\n- Old caches fail.\n- So do new ones.\n\nTests are few.",
            "ppp",
            [NEITHER, NEITHER, VAGUE],
        ),
        ("It has a cache.\nSummary: Tests are few.", "np", [NEITHER, VAGUE]),
        ("Summary:\nI could not follow it.", "p", [VAGUE]),
        ("Please see the weaknesses above.", "s", [NEITHER]),
        (
            f"Weaknesses:\n{LONG}\nFor all of these many reasons I will for the time being keep my low score.",
            "nn",
            [VAGUE, NEITHER],
        ),
        (
            "There are typos, for example,\n- Page 3: teh\n- Page 4: adn",
            "pPP",
            [(2, True, True), PLACED],
        ),
        ("Why is it slow? Could you expand on this?", "ss", [(2, True, False)]),
        ("> All is optimal.\n\nI doubt it.", "pp", [(2, True, True)]),
        ("Summary:\nOld caches fail badly.\nCons:\nIt is slow.", "pp", [NEITHER, VAGUE]),
    ],
)
def test_points(text, stances, expected):
    assert points(text, stances) == expected


def test_an_aspects_heading_leaves_the_forms_section_in_force():
    text = "Originality: It is new.\nCons:\nIt is slow."
    found = units(
        text, Section("strengths", 0, len(text)), Section("questions", len(text), len(text))
    )
    assert [unit.heading for unit in found] == ["strengths", "cons"]
    assert [unit.heading for unit in units("It is slow.", Section("summary", 0, 11))] == ["review"]


def test_sentences_can_localize_together():
    def label(texts):
        return [
            Labels("labelled", criticism=True, localized="warm" in t and "cold" in t) for t in texts
        ]

    [found] = read_points(
        [Review("r", "p", "R", "- The warm run is odd. So is the cold.\n- It is cold.")], label
    )
    assert [(len(point.sentences), point.labels.localized) for point in found] == [
        (2, True),
        (1, False),
    ]
