"""The `analytics` views as Postgres describes them, and reading one whole."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from reviewagg.errors import InputError
from reviewagg.records import Column, View
from reviewagg.store.database import Database

_COLUMNS = """
    SELECT relname, obj_description(attrelid, 'pg_class'), attname, format_type(atttypid, NULL),
        col_description(attrelid, attnum)
    FROM pg_attribute JOIN pg_class ON pg_class.oid = attrelid
    WHERE relnamespace = 'analytics'::regnamespace AND relkind = 'v' ORDER BY relname, attnum"""
_READ_AS = {"vector": "::real[]", "jsonb": "::text", "numeric": "::double precision"}


def views(database: Database) -> list[View]:
    return [
        View(name, comment or "", tuple(Column(row[2], row[3], row[4] or "") for row in rows))
        for (name, comment), rows in groupby(database.rows(_COLUMNS), key=lambda row: row[:2])
    ]


def find(database: Database, name: str) -> View:
    known = {view.name: view for view in views(database)}
    if view := known.get(name.lower().removeprefix("analytics.")):
        return view
    raise InputError(f"There is no view {name!r}; `reviewagg dictionary` describes them all.")


def rows(database: Database, view: View, venue: str | None) -> Iterator[Any]:
    if venue and "venue" not in (column.name for column in view.columns):
        raise InputError(f"The view {view.name} is not by venue; leave out --venue.")
    listed = ", ".join(_quoted(c.name) + _READ_AS.get(c.type, "") for c in view.columns)
    query = f"SELECT {listed} FROM analytics.{_quoted(view.name)}"
    with database.transaction():
        yield from database.stream(query + (" WHERE venue = :venue" if venue else ""), venue=venue)


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""').replace(":", r"\:") + '"'
