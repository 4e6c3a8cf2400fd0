"""Lays `venue.toml` out as an OpenReview venue of API version 2, as its chair would see it."""

import tomllib
from datetime import UTC, datetime, timedelta
from importlib.resources import files

from reviewagg.records import Json
from reviewagg.sample import SAMPLE_VENUE
from reviewagg.sources.replay import Account, ReplayVenue

SAMPLE_CHAIR = Account("chair@example.org", "only-for-the-replay-server", is_chair=True)

_SUBMITTED = datetime(2026, 1, 5, tzinfo=UTC)
_SCORES = {
    "rating": [1, 3, 5, 6, 8, 10],
    "confidence": [1, 2, 3, 4, 5],
    "soundness": [1, 2, 3, 4],
    "presentation": [1, 2, 3, 4],
}
_SECTIONS = ("summary", "strengths", "weaknesses", "questions")
_REVIEWS_DUE_ON_DAY, _RESPONSES_ON_DAY, _LAST_DAY = 40, 48, 70
BEFORE_RESPONSES = _RESPONSES_ON_DAY - 1


def sample_venue(day: int = _LAST_DAY) -> ReplayVenue:
    """As it stood that many days after the submissions."""
    venue = ReplayVenue(SAMPLE_VENUE, 2, {})
    venue.settings = {
        "submission_id": f"{SAMPLE_VENUE}/-/Submission",
        "submission_name": "Submission",
        "review_name": "Official_Review",
        "review_rating": "rating",
        "review_confidence": "confidence",
        "accept_decision_options": ["Accept (Oral)", "Accept (Poster)"],
    }
    venue.invitations[f"{SAMPLE_VENUE}/-/Official_Review"] = _review_invitation()
    written = files("reviewagg.sample").joinpath("venue.toml").read_text(encoding="utf-8")
    for paper in tomllib.loads(written)["papers"]:
        _add_paper(venue, paper, day)
        _add_people(venue, paper)
    venue.groups[f"{SAMPLE_VENUE}/Program_Chairs"] = [SAMPLE_CHAIR.username]
    venue.notes = {
        k: note for k, note in venue.notes.items() if note["tcdate"] <= _milliseconds(day)
    }
    return venue


def _milliseconds(day: float) -> int:
    return int((_SUBMITTED + timedelta(days=day)).timestamp() * 1000)


def _review_invitation() -> Json:
    parameters: Json = {name: {"type": "string"} for name in _SECTIONS}
    parameters |= {name: {"type": "integer", "enum": scale} for name, scale in _SCORES.items()}
    content = {
        name: {"order": order, "value": {"param": parameter}}
        for order, (name, parameter) in enumerate(parameters.items(), 1)
    }
    each = {"duedate": _milliseconds(_REVIEWS_DUE_ON_DAY), "edit": {"note": {"content": content}}}
    return {"id": f"{SAMPLE_VENUE}/-/Official_Review", "edit": {"invitation": each}}


def _add_people(venue: ReplayVenue, paper: Json) -> None:
    group = f"{SAMPLE_VENUE}/Submission{paper['number']}"
    venue.groups[f"{group}/Authors"] = [f"author-{paper['number']}@example.org"]
    venue.groups[f"{group}/Area_Chairs"] = [f"{paper['track'].split()[0].lower()}@example.org"]
    venue.groups.setdefault(f"{group}/Reviewers", []).extend(map(_address, paper.get("awaits", ())))


def _address(reviewer: str) -> str:
    return f"reviewer-{reviewer.lower()}@example.org"


def _add_paper(venue: ReplayVenue, paper: Json, today: int) -> None:
    forum, group = f"paper{paper['number']:02}", f"{SAMPLE_VENUE}/Submission{paper['number']}"

    def post(
        note_id: str, kind: str, signer: str, day: float, on: str | None, **content: object
    ) -> None:
        venue.notes[note_id] = {
            "id": note_id,
            "forum": forum,
            "replyto": on,
            "number": paper["number"],
            "invitations": [f"{group if on else SAMPLE_VENUE}/-/{kind}"],
            "signatures": [signer],
            "readers": ["everyone"],
            "tcdate": _milliseconds(day),
            "tmdate": _milliseconds(day),
            "content": {name: {"value": value} for name, value in content.items()},
        }

    authors = f"{group}/Authors"
    about = {name: paper[name] for name in ("title", "abstract", "track")}
    post(forum, "Submission", authors, 0, None, **about)
    if paper.get("withdrawn"):
        post(f"{forum}w", "Withdrawal", authors, 50, forum)
    if "decision" in paper:
        decision = {"decision": paper["decision"], "comment": paper["meta_review"]}
        post(
            f"{forum}d", "Decision", f"{SAMPLE_VENUE}/Program_Chairs", _LAST_DAY, forum, **decision
        )

    for number, review in enumerate(paper.get("reviews", ()), 1):
        note_id, signer = f"{forum}r{number}", f"{group}/Reviewer_{number}"
        venue.groups[signer] = [_address(review["reviewer"])]
        venue.groups.setdefault(f"{group}/Reviewers", []).append(signer)
        content = {name: review[name] for name in (*_SECTIONS, *_SCORES) if name in review}
        post(note_id, "Official_Review", signer, 30 + number, forum, **content)
        if "first_rating" in review and today < _RESPONSES_ON_DAY:
            venue.notes[note_id]["content"]["rating"]["value"] = review["first_rating"]
        elif "first_rating" in review:
            venue.notes[note_id]["tmdate"] = _milliseconds(_RESPONSES_ON_DAY)
        if "rebuttal" in review:
            post(f"{note_id}a", "Rebuttal", authors, 45, note_id, rebuttal=review["rebuttal"])
        if "response" in review:
            comment = review["response"]
            post(
                f"{note_id}b",
                "Official_Comment",
                signer,
                _RESPONSES_ON_DAY,
                f"{note_id}a",
                comment=comment,
            )
