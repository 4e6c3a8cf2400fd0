"""The HTTP session under openreview-py, whose own has no timeout and can sleep for an hour."""

import time
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import urlsplit

import requests

from reviewagg.records import Json

_TEMPORARY_STATUSES = (500, 502, 503, 504)


class Refusal(Exception):
    """An answer other than the JSON that was asked for. It quotes nothing that we sent."""

    def __init__(self, response: requests.Response, body: object) -> None:
        error: Json = body if isinstance(body, dict) else {}
        self.status = response.status_code
        self.name = "".join(filter(str.isalnum, str(error.get("name", ""))))[:60]
        self.is_temporary = self.status in _TEMPORARY_STATUSES
        self.is_challenge = self.name == "ChallengeRequiredError" or (
            body is None and self.status in (200, 403)
        )
        self.wait = _stated_wait(response, error)
        super().__init__(f"HTTP {self.status} {self.name}".strip())


class Session(requests.Session):
    def __init__(self, timeout: float) -> None:
        super().__init__()
        self._timeout = timeout
        self.last_body: Json = {}
        """The last answer as sent. The client's objects drop fields, such as `tmdate`."""

    def request(self, *arguments: Any, **options: Any) -> requests.Response:
        self.last_body = {}
        response = super().request(*arguments, **{**options, "timeout": self._timeout})
        is_file = urlsplit(response.url).path.endswith("/attachment")
        if is_file and response.ok and "html" not in response.headers.get("Content-Type", ""):
            return response
        try:
            body = response.json()
        except requests.JSONDecodeError:
            if response.ok and "html" not in response.headers.get("Content-Type", ""):
                raise
            body = None
        if not response.ok or not isinstance(body, dict):
            raise Refusal(response, body)
        self.last_body = body
        # The client would parse a page of a hundred megabytes again, in version 1 twice.
        response.json = lambda **_: body  # type: ignore[method-assign]
        return response


def _stated_wait(response: requests.Response, error: Json) -> float | None:
    """Seconds until the limit lifts, from whichever place the server says it in."""
    headers = response.headers
    readings = (
        lambda: float(headers["Retry-After"]),
        lambda: parsedate_to_datetime(headers["Retry-After"]).timestamp() - time.time(),
        lambda: float(headers["ratelimit-reset"]),
        lambda: float(headers["x-ratelimit-reset"]) - time.time(),
        lambda: (
            datetime.fromisoformat(error["details"]["resetTime"]) - datetime.now(UTC)
        ).total_seconds(),
    )
    for reading in readings:
        with suppress(KeyError, TypeError, ValueError):
            return max(0.0, reading())  # type: ignore[no-untyped-call]
    return None
