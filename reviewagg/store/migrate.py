"""Brings a database to this version's schema: Alembic for tables, then the views."""

import tomllib

from sqlalchemy import Connection, text
from sqlalchemy.exc import DBAPIError

from reviewagg.errors import ReviewaggError, first_line
from reviewagg.shipped import shipped_folder

_MIGRATION_LOCK = 7200
_AS_WRITTEN = {"no_parameters": True}


def migrate(connection: Connection) -> None:
    known = sorted(path.name[:4] for path in shipped_folder("sql").glob("migrations/versions/*.py"))
    try:
        with connection.begin():
            if _revision(connection) == known[-1]:
                return
            connection.execute(text("SELECT pg_advisory_xact_lock(:key)"), {"key": _MIGRATION_LOCK})
            revision = _revision(connection)
            if revision not in (None, *known):
                raise ReviewaggError(
                    f"The database has schema {revision}, from a newer reviewagg; upgrade this one."
                )
            if revision != known[-1]:
                _upgrade_tables(connection)
                define_views(connection)
    except DBAPIError as error:
        raise ReviewaggError(
            f"Cannot set up the database ({first_line(error.orig or error)}); it needs the "
            "pgvector extension and a user who may create schemas and roles."
        ) from error


def _revision(connection: Connection) -> str | None:
    # pg_tables and not to_regclass, whose cache can miss a table that was made while we waited.
    listed = "SELECT count(*) FROM pg_tables WHERE tablename = 'reviewagg_schema_version'"
    if not connection.scalar(text(listed)):
        return None
    revision: str | None = connection.scalar(text("TABLE reviewagg_schema_version"))
    return revision


def _upgrade_tables(connection: Connection) -> None:
    from alembic import command, config

    configuration = config.Config(attributes={"connection": connection})
    location = str(shipped_folder("sql") / "migrations")
    configuration.set_main_option("script_location", location.replace("%", "%%"))
    command.upgrade(configuration, "head")


def define_views(connection: Connection) -> None:
    folder = shipped_folder("sql") / "views"
    for script in sorted(folder.glob("*.sql")):
        connection.exec_driver_sql(script.read_text("utf-8"), execution_options=_AS_WRITTEN)

    comments = tomllib.loads((folder / "comments.toml").read_text("utf-8"))
    for view, comment in comments["views"].items():
        connection.exec_driver_sql(f"COMMENT ON VIEW analytics.{view} IS %s", (comment,))
        for column in connection.execute(text(f"TABLE analytics.{view} LIMIT 0")).keys():  # noqa: SIM118
            meaning = comments["columns"].get(f"{view}.{column}") or comments["columns"][column]
            connection.exec_driver_sql(
                f'COMMENT ON COLUMN analytics.{view}."{column}" IS %s', (meaning,)
            )
