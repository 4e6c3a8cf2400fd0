"""Remember reports, dismissed items and deliveries, and find one paper's results quickly."""

from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.execute(
        """CREATE TABLE audit.reports (
               id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
               venue text NOT NULL,
               run_id text NOT NULL,
               made_at timestamptz NOT NULL DEFAULT clock_timestamp(),
               facts jsonb NOT NULL
           );
           CREATE INDEX ON audit.reports (venue, id);

           -- An item's last row counts. One without inputs brings it back.
           CREATE TABLE audit.dismissals (
               id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
               venue text NOT NULL,
               paper_id text NOT NULL,
               reason text NOT NULL,
               input_hash text,
               created_at timestamptz NOT NULL DEFAULT clock_timestamp()
           );

           CREATE TABLE audit.deliveries (
               id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
               venue text NOT NULL,
               night date NOT NULL,
               run_id text NOT NULL,
               audience text NOT NULL,
               person text,
               address text NOT NULL,
               report integer REFERENCES audit.reports,
               paper_ids jsonb NOT NULL,
               content_hash text NOT NULL,
               status text NOT NULL DEFAULT 'sending'
                   CHECK (status IN ('sending', 'sent', 'failed')),
               error text,
               created_at timestamptz NOT NULL DEFAULT clock_timestamp()
           );
           CREATE INDEX ON audit.deliveries (venue, audience, address, id);

           CREATE INDEX ON derived.results (paper_id, step)"""
    )
