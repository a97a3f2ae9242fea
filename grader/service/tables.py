"""The database's current shape. Each change needs a migration in `migrations/versions`."""

from sqlalchemy import (
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
)

metadata = MetaData()

submissions = Table(
    "submissions",
    metadata,
    Column("id", Text, primary_key=True),
    Column("assignment", Text, nullable=False),
    Column("link", Text, nullable=False),  # the LTI link that it came through; empty for the upload hook
    Column("student", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("filename", Text, nullable=False),
    Column("created", Double, nullable=False),
    Column("idempotency_key", Text),
    Column("destination", LargeBinary),  # JSON: where its result goes
    Column("state", Text, nullable=False),
    Column("turn", Integer, nullable=False),  # how many of this student's were waiting already
    Column("not_before", Double, nullable=False),
    Column("generation", Integer, nullable=False),  # counts regrades, so that a stale result is dropped
    Column("grade", Double),
    Column("checksum", Text, nullable=False),
    Column("result", LargeBinary),
    Column("content", LargeBinary, nullable=False),
    UniqueConstraint("assignment", "student", "idempotency_key", name="one_for_each_key"),
    Index("submissions_of_student", "student", "assignment", "link", "created"),
    Index("submissions_of_link", "link", "assignment"),
    Index("submissions_of_assignment", "assignment"),
    Index("submissions_waiting", "state", "turn", "created"),
)

deliveries = Table(
    "deliveries",
    metadata,
    Column("key", Text, primary_key=True),  # one for each callback, and one for each gradebook cell
    Column("submission", Text, nullable=False),
    Column("receiver", Text, nullable=False),
    Column("due", Double),  # none when there is nothing to try
    Column("version", Integer, nullable=False),
    Column("failures", Integer, nullable=False),
    Column("last_tried", Double, nullable=False),
    Column("state", Text, nullable=False, server_default="waiting"),
    Column("answer", Integer),
    Column("history", LargeBinary),  # JSON: what was sent to a gradebook cell, and found there
    Index("deliveries_due", "due"),
    Index("deliveries_of_submission", "submission"),
)

# For each submission, its student's grade before the last regrade.
regrades = Table(
    "regrades",
    metadata,
    Column("submission", Text, primary_key=True),
    Column("before", Double, nullable=False),
)

links = Table(
    "links",
    metadata,
    Column("assignment", Text, primary_key=True),
    Column("link", Text, primary_key=True),
    Column("rules", LargeBinary, nullable=False),  # JSON: its scale, and which attempt counts
)

# Where each link led at its last launch that brought a gradebook column.
columns = Table(
    "columns",
    metadata,
    Column("link", Text, primary_key=True),
    Column("assignment", Text, nullable=False),
    Column("platform", Text, nullable=False),
    Column("line_item", Text, nullable=False),
)

members = Table(
    "members",
    metadata,
    Column("course", Text, primary_key=True),
    Column("student", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("is_teacher", Boolean, nullable=False),
)

# The LMSs that were connected through Dynamic Registration.
platforms = Table(
    "platforms",
    metadata,
    Column("name", Text, primary_key=True),
    Column("settings", LargeBinary, nullable=False),
)

# Procrastinate leaves it to its users to know which of its migrations have run.
queue_migrations = Table("queue_migrations", metadata, Column("name", Text, primary_key=True))

# The last version of each assignment that worked, so that workers and restarts need no folder.
assignments = Table(
    "assignments",
    metadata,
    Column("name", Text, primary_key=True),
    Column("folder", Text, nullable=False),
    Column("version", Text, nullable=False),
    Column("files", LargeBinary, nullable=False),
)

tickets = Table(
    "tickets",
    metadata,
    Column("key", Text, primary_key=True),  # a hash, so that reading the database logs nobody in
    Column("student", Text),
    Column("value", LargeBinary, nullable=False),
    Column("expires", Double, nullable=False),
    Index("tickets_expiry", "expires"),
)
