"""Adds the state of each delivery, a link's rules and column, regrades, course members and connected LMSs."""

import json

from alembic import op
from sqlalchemy import Boolean, Column, Double, Integer, LargeBinary, Text, text

revision = "0002"
down_revision = "0001"

_HIGHEST_GRADE = {"dutch": 10, "flemish": 20, "percent": 100}


def upgrade() -> None:
    op.add_column("deliveries", Column("state", Text, nullable=False, server_default="waiting"))
    op.add_column("deliveries", Column("answer", Integer))
    op.add_column("deliveries", Column("history", LargeBinary))
    op.create_index("deliveries_of_submission", "deliveries", ["submission"])
    op.drop_index("submissions_of_link")
    op.create_index("submissions_of_link", "submissions", ["link", "assignment"])
    op.create_index("submissions_of_assignment", "submissions", ["assignment"])
    op.create_table(
        "links",
        Column("assignment", Text, primary_key=True),
        Column("link", Text, primary_key=True),
        Column("rules", LargeBinary, nullable=False),
    )
    op.create_table(
        "regrades", Column("submission", Text, primary_key=True), Column("before", Double, nullable=False)
    )
    op.create_table(
        "columns",
        Column("link", Text, primary_key=True),
        *(Column(name, Text, nullable=False) for name in ("assignment", "platform", "line_item")),
    )
    op.create_table(
        "members",
        Column("course", Text, primary_key=True),
        Column("student", Text, primary_key=True),
        Column("name", Text, nullable=False),
        Column("is_teacher", Boolean, nullable=False),
    )
    op.create_table(
        "platforms", Column("name", Text, primary_key=True), Column("settings", LargeBinary, nullable=False)
    )
    op.create_table("queue_migrations", Column("name", Text, primary_key=True))
    op.execute("UPDATE deliveries SET state = 'failing' WHERE failures > 0")
    op.execute("UPDATE deliveries SET state = 'delivered' WHERE due IS NULL")
    _recall_what_was_sent()


def _recall_what_was_sent() -> None:
    """The grade of any attempt may be the one in the LMS, and must not be taken for a teacher's own."""
    connection = op.get_bind()
    cells = text(
        "SELECT d.key, d.state, s.assignment, s.link, s.student FROM deliveries d"
        " JOIN submissions s ON s.id = d.submission WHERE s.link != ''"
    )
    attempts = text(
        "SELECT created, result FROM submissions"
        " WHERE assignment = :assignment AND link = :link AND student = :student AND result IS NOT NULL"
    )
    for cell in connection.execute(cells).all():
        shares, reported = [], 0.0
        for created, stored in connection.execute(attempts, cell._asdict()):
            result = json.loads(bytes(stored))
            shares.append(result["grade"] / _HIGHEST_GRADE[result["grading"]["scale"]])
            if cell.state == "delivered":
                reported = max(reported, created)
        history = json.dumps({"tried": shares, "reported": reported}).encode()
        connection.execute(
            text("UPDATE deliveries SET history = :history WHERE key = :key"),
            {"history": history, "key": cell.key},
        )
