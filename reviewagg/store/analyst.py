"""Queries that users write, run with the analyst's rights."""

from dataclasses import dataclass

from reviewagg.errors import InputError
from reviewagg.store.database import DATABASE_ERRORS, Database, database_message


@dataclass(frozen=True)
class Answer:
    columns: list[str]
    json_rows: list[str]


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
