"""The replay server: two ports for the two APIs, with logins, a rate limit and faults."""

import json
import math
import secrets
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Literal, Self
from urllib.parse import parse_qsl, urlsplit

import pyotp

from reviewagg.sources.replay.routes import Answer, Request, error, read
from reviewagg.sources.replay.venue import ReplayVenue


@dataclass(frozen=True)
class Account:
    username: str
    password: str
    totp_secret: str | None = None
    is_chair: bool = False


@dataclass
class Fault:
    """Strikes the next `times` requests that `when` picks."""

    kind: Literal[
        "rate_limit",
        "server_error",
        "forbidden",
        "challenge_page",
        "cut_off",
        "hang",
        "expire_tokens",
    ]
    when: Callable[[Request], bool] = lambda request: request.path == "/notes"
    times: int = 1
    seconds: float = 0
    """How long a rate limit or a hang lasts."""
    retry_after: bool = True


class ReplayServer:
    """With accounts, guests meet the challenge on `/notes`, as they do on the live service."""

    def __init__(self, *venues: ReplayVenue, accounts: tuple[Account, ...] = ()) -> None:
        self.venues = list(venues)
        self.accounts = accounts
        self.faults: list[Fault] = []
        self.rate_limit: tuple[int, float] | None = None
        """At most so many requests in so many seconds."""
        self.requests: list[Request] = []
        self.tokens: dict[str, Account] = {}
        self._awaiting_code: dict[str, Account] = {}
        self._recent: list[float] = []
        self._closing = threading.Event()
        self._servers = {
            version: ThreadingHTTPServer(("127.0.0.1", 0), _handler(self, version))
            for version in (1, 2)
        }

    def __enter__(self) -> Self:
        for server in self._servers.values():
            threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._closing.set()
        for server in self._servers.values():
            server.shutdown()
            server.server_close()

    @property
    def environment(self) -> dict[str, str]:
        """The variables that point reviewagg here."""
        return {
            "REVIEWAGG_OPENREVIEW_URL": f"http://127.0.0.1:{self._servers[2].server_port}",
            "REVIEWAGG_OPENREVIEW_V1_URL": f"http://127.0.0.1:{self._servers[1].server_port}",
        }

    def answer(self, request: Request, token: str) -> tuple[Answer, bool]:
        """The answer, and whether to break off in the middle of it."""
        self.requests.append(request)
        fault = next((f for f in self.faults if f.times and f.when(request)), None)
        if fault:
            fault.times -= 1
            match fault.kind:
                case "rate_limit":
                    return _rate_limited(fault.seconds, retry_after=fault.retry_after), False
                case "server_error":
                    return Answer(502, "<html>Bad Gateway</html>"), False
                case "forbidden":
                    return error(403, "ForbiddenError"), False
                case "challenge_page":
                    return Answer(200, "<html>Checking your browser</html>"), False
                case "hang":
                    self._closing.wait(fault.seconds)
                case "expire_tokens":
                    self.tokens.clear()
        answer = self._over_the_limit() or self._route(request, token)
        return answer, bool(fault and fault.kind == "cut_off")

    def _over_the_limit(self) -> Answer | None:
        if self.rate_limit:
            most, seconds = self.rate_limit
            now = time.monotonic()
            self._recent = [moment for moment in self._recent if moment > now - seconds]
            if len(self._recent) >= most:
                return _rate_limited(self._recent[0] + seconds - now, retry_after=True)
            self._recent.append(now)
        return None

    def _route(self, request: Request, token: str) -> Answer:
        if request.path in ("/login", "/mfa/verify"):
            return self._log_in(request)
        account = self.tokens.get(token)
        if token and not account:
            return error(401, "TokenExpiredError")
        if self.accounts and not account and request.path == "/notes":
            return error(403, "ChallengeRequiredError", challengeUrl="/challenge")
        return read(request, self.venues, is_chair=bool(account and account.is_chair))

    def _log_in(self, request: Request) -> Answer:
        sent, token = request.body, secrets.token_hex(16)
        if request.path == "/login":
            login = (sent.get("id"), sent.get("password"))
            account = next((a for a in self.accounts if (a.username, a.password) == login), None)
            if account and account.totp_secret:
                self._awaiting_code[token] = account
                pending = {"mfaPending": True, "mfaPendingToken": token, "mfaMethods": ["totp"]}
                return Answer(200, {**pending, "preferredMethod": "totp"})
        else:
            account = self._awaiting_code.pop(sent.get("mfaPendingToken", ""), None)
            totp = pyotp.TOTP(account.totp_secret or "") if account else None
            if totp and not totp.verify(sent.get("code", ""), valid_window=1):
                account = None
        if not account:
            return error(400, "InvalidCredentialsError")
        self.tokens[token] = account
        return Answer(200, {"token": token, "user": {"profile": {"id": "~Replay_Account1"}}})


def _rate_limited(seconds: float, *, retry_after: bool) -> Answer:
    reset = datetime.now(UTC) + timedelta(seconds=seconds)
    answer = error(429, "RateLimitError", remaining=0, resetTime=reset.isoformat())
    return replace(answer, headers={"Retry-After": str(math.ceil(seconds))} if retry_after else {})


def _handler(replay: ReplayServer, api_version: int) -> type[BaseHTTPRequestHandler]:
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            address = urlsplit(self.path)
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            query = dict(parse_qsl(address.query))
            request = Request(api_version, address.path, query, json.loads(sent or "{}"))
            token = self.headers.get("Authorization", "").removeprefix("Bearer ")
            answer, is_cut_off = replay.answer(request, token)

            is_page = isinstance(answer.body, str)
            sent_back = json.dumps(answer.body) if isinstance(answer.body, dict) else answer.body
            body = sent_back.encode() if isinstance(sent_back, str) else sent_back
            content_type = "text/html" if is_page else "application/json"
            headers = {"Content-Type": content_type, "Content-Length": str(len(body))}
            with suppress(ConnectionError):
                self.send_response(answer.status)
                for name, value in (headers | answer.headers).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body[: len(body) // 2] if is_cut_off else body)

        def do_POST(self) -> None:
            self.do_GET()

        def log_message(self, format: str, *arguments: object) -> None:
            pass

    return Handler
