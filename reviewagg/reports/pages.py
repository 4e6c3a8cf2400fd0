"""Renders the report's pages from rows of the `analytics` views."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined

from reviewagg.records import CATEGORIES, DIGEST_PARTS, Json, Scale

ASSETS = ("report.css", "report.js")


@dataclass(frozen=True)
class Heading:
    """What every page says about the venue."""

    venue: str
    phase: str
    scale: Scale | None
    shows_predictions: bool
    is_invented: bool


def page_name(name: str, folder: str = "papers") -> str:
    """Safe on any file system, also where ids differ only by case."""
    readable = re.sub(r"[^A-Za-z0-9]", "", name)[-40:]
    return f"{folder}/{readable}-{hashlib.sha256(name.encode()).hexdigest()[:8]}.html"


def _percent(probability: float) -> str:
    return "<1%" if probability < 0.01 else ">99%" if probability > 0.99 else f"{probability:.0%}"


def _words(name: str) -> str:
    # The flag is right too seldom to be stated as a fact.
    spaced = name.replace("text_contradicts", "text may contradict").replace("_", " ")
    return spaced[:1].upper() + spaced[1:]


def _highlighted(section: Json, comments: Sequence[Json]) -> Iterator[tuple[str, str | None]]:
    """The section's text in pieces, each with its mark. Stale labels fit the text no more."""
    text, offset, position = section["text"], section["start_offset"], 0
    for comment in comments:
        start, end = comment["start_offset"] - offset, comment["end_offset"] - offset
        if comment["criticism"] and not comment["stale"] and 0 <= start < end <= len(text):
            yield text[position:start], None
            yield text[start:end], "localized" if comment["localized"] else "vague"
            position = end
    yield text[position:], None


TEMPLATES = Environment(
    loader=PackageLoader("reviewagg.reports"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters |= {
    "page_name": page_name,
    "percent": _percent,
    "words": _words,
    "highlighted": _highlighted,
    "share": lambda share: "" if share is None else f"{share:.0%}",
    "score": "{:g}".format,
    "count": "{:,}".format,
}


def asset(name: str) -> str:
    return files("reviewagg.reports").joinpath("templates", name).read_text(encoding="utf-8")


def without_predictions(paper: Json) -> Json:
    flags = [flag for flag in paper["flags"] if flag["flag"] != "decision_against_prediction"]
    return paper | {"prediction": None, "flags": flags}


def index_page(heading: Heading, papers: Sequence[Json], run_id: str) -> str:
    open_papers = [p for p in papers if p["status"] in ("under_review", "decided")]
    predictions = [paper["prediction"] for paper in open_papers if paper["prediction"]]
    return TEMPLATES.get_template("index.html").render(
        heading=heading,
        root="",
        papers=papers,
        predictions=predictions,
        verdicts=Counter(prediction["verdict"] for prediction in predictions),
        run_id=run_id,
    )


def paper_page(heading: Heading, paper: Json, parts: Json) -> str:
    texts = {row["kind"]: row for row in parts["meta_reviews"]}
    labels = texts["digest"]["reviewer_labels"] if "digest" in texts else {}
    numbers = {review["review_id"]: n for n, review in enumerate(parts["reviews"], 1)}
    return TEMPLATES.get_template("paper.html").render(
        heading=heading,
        root="../",
        paper=paper,
        digest=texts.get("digest"),
        draft=texts.get("draft"),
        categories=CATEGORIES,
        digest_parts=DIGEST_PARTS,
        review_names={name: labels.get(name, f"Review {n}") for name, n in numbers.items()},
        review_anchors={name: f"review-{n}" for name, n in numbers.items()},
        **parts,
    )
