"""Writes a view's rows to a CSV or Parquet file, a batch at a time."""

import csv
from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime
from itertools import islice
from pathlib import Path
from typing import Any

from reviewagg.errors import InputError
from reviewagg.records import View
from reviewagg.reports.folder import replacing
from reviewagg.reports.spreadsheets import csv_cell

_ROWS_PER_BATCH = 10_000
Rows = Iterator[Sequence[Any]]


def export(view: View, rows: Rows, path: Path) -> int:
    """Returns how many rows it wrote."""
    write = {".csv": _write_csv, ".parquet": _write_parquet}.get(path.suffix.lower())
    if not write:
        raise InputError(f"{path.name} names no format; end it with .csv or .parquet.")
    with replacing(path) as unfinished:
        return write(view, rows, unfinished)


def _write_csv(view: View, rows: Rows, path: Path) -> int:
    def cell(value: object) -> str:
        if isinstance(value, date):
            return (value.astimezone(UTC) if isinstance(value, datetime) else value).isoformat()
        return csv_cell(value, keep_ids=True)

    count = 0
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(column.name for column in view.columns)
        for row in rows:
            writer.writerow(map(cell, row))
            count += 1
    return count


def _write_parquet(view: View, rows: Rows, path: Path) -> int:
    import pyarrow
    import pyarrow.parquet

    types = {
        "boolean": pyarrow.bool_(),
        "integer": pyarrow.int32(),
        "bigint": pyarrow.int64(),
        "double precision": pyarrow.float64(),
        "numeric": pyarrow.float64(),
        "date": pyarrow.date32(),
        "timestamp with time zone": pyarrow.timestamp("us", "UTC"),
        "text[]": pyarrow.list_(pyarrow.string()),
        "vector": pyarrow.list_(pyarrow.float32()),
    }
    schema = pyarrow.schema(
        pyarrow.field(c.name, types.get(c.type, pyarrow.string()), metadata={"comment": c.comment})
        for c in view.columns
    )
    count = 0
    with path.open("wb") as file, pyarrow.parquet.ParquetWriter(file, schema) as writer:
        while batch := list(islice(rows, _ROWS_PER_BATCH)):
            writer.write_table(
                pyarrow.table(list(map(list, zip(*batch, strict=True))), schema=schema)
            )
            count += len(batch)
    return count
