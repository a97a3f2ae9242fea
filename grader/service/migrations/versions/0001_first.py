"""The first schema."""

from alembic import op
from sqlalchemy import Column, Double, Integer, LargeBinary, Text, UniqueConstraint

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "submissions",
        Column("id", Text, primary_key=True),
        *(
            Column(name, Text, nullable=False)
            for name in ("assignment", "link", "student", "name", "filename")
        ),
        Column("created", Double, nullable=False),
        Column("idempotency_key", Text),
        Column("destination", LargeBinary),
        Column("state", Text, nullable=False),
        Column("turn", Integer, nullable=False),
        Column("not_before", Double, nullable=False),
        Column("generation", Integer, nullable=False),
        Column("grade", Double),
        Column("checksum", Text, nullable=False),
        Column("result", LargeBinary),
        Column("content", LargeBinary, nullable=False),
        UniqueConstraint("assignment", "student", "idempotency_key", name="one_for_each_key"),
    )
    op.create_index("submissions_of_student", "submissions", ["student", "assignment", "link", "created"])
    op.create_index("submissions_of_link", "submissions", ["assignment", "link"])
    op.create_index("submissions_waiting", "submissions", ["state", "turn", "created"])
    op.create_table(
        "deliveries",
        Column("key", Text, primary_key=True),
        *(Column(name, Text, nullable=False) for name in ("submission", "receiver")),
        Column("due", Double),
        *(Column(name, Integer, nullable=False) for name in ("version", "failures")),
        Column("last_tried", Double, nullable=False),
    )
    op.create_index("deliveries_due", "deliveries", ["due"])
    op.create_table(
        "assignments",
        Column("name", Text, primary_key=True),
        *(Column(name, Text, nullable=False) for name in ("folder", "version")),
        Column("files", LargeBinary, nullable=False),
    )
    op.create_table(
        "tickets",
        Column("key", Text, primary_key=True),
        Column("student", Text),
        Column("value", LargeBinary, nullable=False),
        Column("expires", Double, nullable=False),
    )
    op.create_index("tickets_expiry", "tickets", ["expires"])
