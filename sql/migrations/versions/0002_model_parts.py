"""Make room for fully tuned models, and for digests with parts."""

from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.execute(
        """CREATE TABLE audit.model_parts (
               task text NOT NULL,
               version text NOT NULL,
               start bigint NOT NULL,
               weights bytea NOT NULL,
               PRIMARY KEY (task, version, start),
               FOREIGN KEY (task, version) REFERENCES audit.models
           )"""
    )
    op.execute("DROP VIEW IF EXISTS derived.digests CASCADE")
