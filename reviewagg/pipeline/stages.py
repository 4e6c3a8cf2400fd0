"""The stages, what each needs, and running them in order."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from importlib import import_module

from reviewagg.errors import InputError
from reviewagg.pipeline.mechanism import run_steps
from reviewagg.pipeline.rebuild import follow_settings
from reviewagg.pipeline.run import Run
from reviewagg.store import venues
from reviewagg.store.runs import StageRun, stage_run

# In order. A stage's work is in the module of its name, which is imported only when it runs.
NEEDS: dict[str, tuple[str, ...]] = {
    "embed": (),
    "predict": ("embed",),
    "comments": (),
    "localize": ("comments",),
    "metareview": ("comments",),
    "assess": (),
    "report": (),
}
_OFF_BY_DEFAULT = {"assess"}


def plan(
    named: Collection[str] | None,
    switched_off: Collection[str] = (),
    switched_on: Collection[str] = (),
) -> list[str]:
    """The named stages, or else those that are switched on, with what they need."""
    if unknown := sorted(set(named or ()) - set(NEEDS)):
        raise InputError(f"There is no stage {unknown[0]!r}; choose from {', '.join(NEEDS)}.")
    usual = (set(NEEDS) - _OFF_BY_DEFAULT | set(switched_on)) - set(switched_off)
    wanted = usual if named is None else set(named)
    for name in reversed(NEEDS):
        if name in wanted:
            wanted.update(NEEDS[name])
    return [name for name in NEEDS if name in wanted]


@contextmanager
def audited_stage(run: Run, name: str) -> Iterator[StageRun]:
    venues.get(run.database, run.venue)
    follow_settings(run)
    with stage_run(run.database, run.run_id, run.venue, name) as audit:
        yield audit


def run_stage(run: Run, name: str) -> StageRun:
    """On what is stored, without the stages that it needs."""
    with audited_stage(run, name) as audit:
        module = import_module(f"reviewagg.pipeline.{name}")
        if name == "report":
            module.refresh_report(run, audit)
        else:
            run_steps(run, audit, module.steps(run))
    return audit
