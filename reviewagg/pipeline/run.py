"""What every stage is given."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime

from reviewagg.settings import Settings, VenueSettings
from reviewagg.store.database import Database

Progress = Callable[[str, int, int | None], None]
"""Told what is being done, how many items are finished, and of how many."""


def new_run_id() -> str:
    return f"{datetime.now(UTC):%Y%m%dT%H%M%SZ}-{secrets.token_hex(2)}"


@dataclass(frozen=True)
class Run:
    database: Database
    settings: Settings
    venue: str
    run_id: str = field(default_factory=new_run_id)
    progress: Progress = lambda label, done, total: None
    retry_failed: bool = False

    @property
    def venue_settings(self) -> VenueSettings:
        return self.settings.venue(self.venue)
