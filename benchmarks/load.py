"""How long importing ICLR 2024 takes, against merely decompressing and parsing the file."""

import gzip
import json
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from reviewagg.pipeline.importing import import_path
from reviewagg.pipeline.run import Run
from reviewagg.settings import load_settings
from reviewagg.store.database import connect
from reviewagg.store.embedded import EmbeddedPostgres

ROUNDS = 3


def seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def parse(path: Path) -> None:
    with gzip.open(path) as lines:
        for line in lines:
            json.loads(line)


def load_into_new_database(path: Path) -> float:
    with tempfile.TemporaryDirectory() as home:
        settings = load_settings().model_copy(update={"home": Path(home), "database_url": None})
        try:
            with connect(settings) as database:
                return seconds(import_path, Run(database, settings, "benchmark"), path)
        finally:
            EmbeddedPostgres(settings.home).stop()


def main() -> None:
    corpora = load_settings().corpora or sys.exit("Set REVIEWAGG_CORPORA to the public corpora.")
    path = corpora / "openreview/iclr-2024.jsonl.gz"
    rounds = [(seconds(parse, path), load_into_new_database(path)) for _ in range(ROUNDS)]
    parsing, loading = map(median, zip(*rounds, strict=True))
    print(f"Decompress and parse: {parsing:.1f} s")
    print(f"Import:               {loading:.1f} s, {loading / parsing:.1f} times as long")
    print(f"Peak memory:          {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10} MB")


if __name__ == "__main__":
    main()
