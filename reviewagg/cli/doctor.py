"""`doctor`: checks the set-up, and shows how a venue's form is read."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated

import typer

from reviewagg.cli.common import open_run, printable
from reviewagg.errors import ReviewaggError
from reviewagg.records import Json, Scale

if TYPE_CHECKING:
    from reviewagg.pipeline.run import Run


def doctor(
    venue: Annotated[str | None, typer.Argument(help="Show this venue's mapping instead.")] = None,
) -> None:
    """Check the set-up, or show how a venue's reviews will be read."""
    with open_run(venue or "") as run:
        if venue:
            _check_venue(run)
        else:
            _check_setup(run)


def _check_setup(run: "Run") -> None:
    from reviewagg.metareview.evidence import CHECKER
    from reviewagg.nlp.devices import choose_device
    from reviewagg.nlp.weights import weights_fingerprint
    from reviewagg.pipeline import models
    from reviewagg.settings import Credentials, settings_file

    checker = run.settings.checker or CHECKER
    checks: dict[str, Callable[[], object]] = {
        "Settings": lambda: settings_file() or "the defaults; there is no reviewagg.toml",
        "Database": lambda: "connected, schema up to date",
        "Venues": lambda: _unmatched_settings(run),
        "Device": lambda: choose_device(run.settings.device),
        "Encoder": lambda: f"{run.encoder.model} ({run.encoder.version})",
        "Checker": lambda: f"{checker} ({weights_fingerprint(checker, 'checker')})",
        "Models": lambda: ", ".join(
            {models.in_use(run.database, t).version: t for t in models.TASKS}
        ),
        "OpenReview": lambda: "a login is set" if Credentials().username else "no login is set",
    }
    faults = []
    for name, check in checks.items():
        try:
            print(f"{name + ':':12}{check()}")
        except ReviewaggError as error:
            print(f"{name + ':':12}FAILED. {error}")
            faults.append(error)
    if faults:
        raise typer.Exit(1)


def _unmatched_settings(run: "Run") -> str:
    from reviewagg.store import venues

    stored = {venue.venue for venue in venues.all_venues(run.database)}
    unmatched = ", ".join(sorted(set(run.settings.venues) - stored))
    return f"{len(stored)} stored" + (unmatched and f"; the settings also name {unmatched}")


def _check_venue(run: "Run") -> None:
    """Under today's settings, without storing anything."""
    from reviewagg.pipeline.rebuild import build_core
    from reviewagg.pipeline.sync import sample
    from reviewagg.store import venues

    with run.database.rehearsal():
        if venues.built_with(run.database, run.venue)[0] is None:
            sample(run)
            print("The venue is not stored yet; this is from its first page on OpenReview.")
        else:
            build_core(run, [])
        print_mapping(run)


def print_mapping(run: "Run") -> None:
    from reviewagg.store import core, venues, views

    form = venues.built_with(run.database, run.venue)[0] or {}
    phase = venues.get(run.database, run.venue).phase
    meanings = {True: "accepted", False: "not accepted", None: "not understood"}
    decisions = [
        f"{row['decision']} = {meanings[row['accepted']]} ({row['papers']:,})"
        for row in views.decision_labels(run.database, run.venue)
    ]
    numbered = "labels on each paper" if form["numbered_per_paper"] else None
    lines = {
        "Venue": run.venue,
        "API": f"version {form['api_version']}" if form["api_version"] else None,
        "Phase": f"{phase} ({'set' if run.venue_settings.phase else 'inferred'})",
        "Rating": _score_field(form["rating"]),
        "Confidence": _score_field(form["confidence"]),
        "Sub-scores": ", ".join(form["subscores"]) or "none",
        "Sections": ", ".join(form["sections"]) or "none",
        "Ignored": ", ".join(form["ignored"]),
        "Restricted": ", ".join(form["withheld"]) and f"{', '.join(form['withheld'])} (kept out)",
        "Reviewers": numbered and f"Reviewer 1, 2, ... are {numbered}, not people",
        "Decisions": "; ".join(decisions) or "none yet",
        "Held back": len(core.held_records(run.database, run.venue)),
    }
    for name, value in lines.items():
        if value:
            print(f"{name + ':':12}{printable(str(value))}")


def _score_field(field: Json | None) -> str:
    return f"{field['name']}, {Scale(**field['scale'])} ({field['origin']})" if field else "none"
