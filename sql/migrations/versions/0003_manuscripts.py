"""Keep when a paper was submitted, its PDF's name and its references. A rebuild fills them."""

from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.execute("ALTER TABLE core.papers ADD submitted_at timestamptz, ADD pdf text")
    op.execute("ALTER TABLE core.paper_texts ADD cited jsonb NOT NULL DEFAULT '[]'")
    op.execute("ALTER TABLE core.paper_texts ADD downloaded_pdf text")
