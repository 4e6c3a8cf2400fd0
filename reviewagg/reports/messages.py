"""What mails and the webhook say."""

import requests

from reviewagg.errors import ReviewaggError
from reviewagg.records import Json
from reviewagg.reports.attention import REASONS
from reviewagg.reports.board import Board
from reviewagg.reports.rendering import counted, moment, number_of

_PAPERS_NAMED = 5
_WEBHOOK_SECONDS = 30
FOR_A_REVIEWER = (
    "Thank you for reviewing.\n\nThe attached page shows your own comments, and where a pointer "
    "into the paper might help the authors. A model chose them, and it is often wrong: you are the "
    "best judge.\n"
)


def headline(board: Board) -> str:
    changed = counted(len(board.changes), "change") if board.earlier else "the first report"
    return f"{counted(len(board.attention), 'paper')} for your attention, {changed}"


def for_a_chair(board: Board) -> str:
    lines = [
        f"{board.heading.venue}: {headline(board)}"
        + (f" since {moment(board.earlier.made_at)}." if board.earlier else "."),
        f"Missing: {counted(board.missing('missing_reviews'), 'review')} and "
        f"{counted(board.missing('missing_meta_review'), 'meta-review')}.",
    ]
    for items in board.attention[:_PAPERS_NAMED]:
        paper = board.papers[items[0].paper_id]
        lines += ["", f"Paper {number_of(paper)}: {paper['title']}"]
        lines += [f"  {REASONS[item.reason].title}. {item.detail}" for item in items]
    lines += ["", *board.notices, "Unpack the attachment, and open index.html. It is confidential."]
    return "\n".join(lines) + "\n"


def summary(board: Board) -> Json:
    """Counts of progress alone: no title, id, person, score or prediction."""
    counts = {
        "papers": len(board.papers),
        "reviews": sum(paper["review_count"] for paper in board.papers.values()),
        "missing_reviews": board.missing("missing_reviews"),
        "missing_meta_reviews": board.missing("missing_meta_review"),
        **({"changes": len(board.changes)} if board.earlier else {}),
        "papers_for_attention": len(board.attention),
    }
    listed = ", ".join(f"{name.replace('_', ' ')}: {count:,}" for name, count in counts.items())
    # Chat services show `text`, and read what is in angle brackets as a mention or a link.
    venue = board.heading.venue.replace("<", "‹").replace(">", "›")
    text = f"The report on {venue} is ready. {listed.capitalize()}."
    return {"text": text, "venue": board.heading.venue, "run_id": board.run_id, **counts}


def post(url: str, body: Json) -> None:
    """The address is a secret, so no error quotes it."""
    try:
        answer = requests.post(url, json=body, timeout=_WEBHOOK_SECONDS, allow_redirects=False)
    except requests.RequestException as error:
        cause = type(error).__name__
    else:
        if 200 <= answer.status_code < 300:
            return
        cause = f"HTTP {answer.status_code}"
    raise ReviewaggError(f"The webhook failed ({cause}); check `webhook_url`, then run again.")
