"""`import`: a venue from files."""

from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

from reviewagg.pipeline.load import Load, Loaded
from reviewagg.pipeline.run import Run
from reviewagg.records import RawRecord, Rejected
from reviewagg.sources.files import ReadOptions, Understood, read_path
from reviewagg.store import venues
from reviewagg.store.runs import stage_run


def import_path(
    run: Run,
    path: Path,
    options: ReadOptions | None = None,
    *,
    is_complete: bool = False,
    on_understood: Callable[[Understood], None] = lambda understood: None,
) -> Loaded:
    """With `is_complete`, what earlier imports had and this one lacks is marked deleted."""
    venues.check_name(run.venue)
    with (
        stage_run(run.database, run.run_id, run.venue, "import", changes_core=True) as audit,
        run.database.transaction(),
    ):
        loaded = load_path(
            run,
            path,
            options or ReadOptions(),
            is_complete=is_complete,
            on_understood=on_understood,
        )
        audit.record(loaded.stored + loaded.deleted, loaded.rejected)
        venues.mark_loaded(run.database, run.venue)
    return loaded


def load_path(
    run: Run,
    path: Path,
    options: ReadOptions,
    *,
    is_complete: bool,
    on_understood: Callable[[Understood], None],
) -> Loaded:
    def records() -> Iterator[RawRecord | Rejected]:
        for item in read_path(path, options):
            if isinstance(item, Understood):
                on_understood(item)
            else:
                yield item

    if options.table:
        venues.get(run.database, run.venue)
    with closing(Load(run, "import")) as load:
        load.read(records())
        return load.store("file", is_complete=is_complete)
