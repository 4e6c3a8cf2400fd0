"""Runs a stage. Its work is in the module of its name, which is imported only then."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

from reviewagg.nlp.devices import choose_device
from reviewagg.pipeline.checks import check_predictions
from reviewagg.pipeline.mechanism import run_steps
from reviewagg.pipeline.plan import MODEL_STAGES
from reviewagg.pipeline.rebuild import follow_settings
from reviewagg.pipeline.run import Run
from reviewagg.store import venues
from reviewagg.store.runs import StageRun, stage_run


@contextmanager
def audited_stage(run: Run, name: str) -> Iterator[StageRun]:
    venues.get(run.database, run.venue)
    follow_settings(run)
    with stage_run(run.database, run.run_id, run.venue, name, shard=run.shard) as audit:
        yield audit


def run_stage(run: Run, name: str) -> StageRun:
    """On what is stored, without the stages that it needs."""
    with audited_stage(run, name) as audit:
        if name in MODEL_STAGES and run.settings.device == "cuda":
            choose_device("cuda")  # Also on a quiet night, so that a lost GPU is noticed early.
        module = import_module(f"reviewagg.pipeline.{name}")
        if name == "report":
            module.refresh_report(run, audit)
        elif name == "deliver":
            module.deliver(run, audit)
        else:
            run_steps(run, audit, module.steps(run))
        if name == "predict":
            check_predictions(run)
    return audit
