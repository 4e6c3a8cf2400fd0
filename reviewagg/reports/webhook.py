"""Posts to a chat service's webhook."""

import requests

from reviewagg.errors import ReviewaggError
from reviewagg.records import Json

_SECONDS = 30


def as_plain_text(text: str) -> str:
    """Chat services read what is in angle brackets as a mention or a link."""
    return text.replace("<", "‹").replace(">", "›")


def post(url: str, body: Json, setting: str = "webhook_url") -> None:
    """The address is a secret, so no error quotes it."""
    try:
        answer = requests.post(url, json=body, timeout=_SECONDS, allow_redirects=False)
    except requests.RequestException as error:
        cause = type(error).__name__
    else:
        if 200 <= answer.status_code < 300:
            return
        cause = f"HTTP {answer.status_code}"
    raise ReviewaggError(f"The webhook failed ({cause}); check `{setting}`, then run again.")
