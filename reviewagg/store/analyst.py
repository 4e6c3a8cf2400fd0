"""Queries that users write, run with the analyst's rights."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from reviewagg.errors import InputError
from reviewagg.store.database import DATABASE_ERRORS, Database, database_message


@dataclass(frozen=True)
class Answer:
    columns: list[str]
    json_rows: list[str]

    def rows(self) -> Iterator[list[object]]:
        """By position, since a query may give two columns one name."""
        for written in self.json_rows:
            by_name = json.loads(written)
            if len(by_name) == len(self.columns):
                yield list(by_name.values())
            else:
                yield [value for _, value in json.loads(written, object_pairs_hook=list)]


def ask(database: Database, query: str) -> Answer:
    try:
        with database.transaction():
            database.execute("SET TRANSACTION READ ONLY")
            database.execute("SELECT audit.analyst_columns(:query)", query=query)
            columns = database.columns("FETCH 0 FROM analyst_columns")
            rows = database.rows("SELECT audit.analyst_rows(:query)::text", query=query)
    except DATABASE_ERRORS as error:
        if database.is_lost:
            raise
        raise InputError(
            f"The query failed ({database_message(error)}); "
            "write one SELECT on the views of the analytics schema."
        ) from error
    return Answer(columns, [row[0] for row in rows])
