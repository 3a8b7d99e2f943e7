"""The runs of coding agents."""

from typing import Literal, NamedTuple

from lull.store.database import Database

RunState = Literal["running", "blocked", "finished"]


class AgentRun(NamedTuple):
    sender: str
    run: str
    agent: str
    project: str
    state: RunState
    since: float
    reported_at: float
    message_id: str | None


def find_run(db: Database, sender: str, run: str) -> AgentRun | None:
    row = db.one("SELECT * FROM agent_runs WHERE sender = ? AND run = ?", (sender, run))
    return None if row is None else AgentRun(*row)


def save_run(db: Database, run: AgentRun) -> None:
    db.execute("INSERT OR REPLACE INTO agent_runs VALUES (?, ?, ?, ?, ?, ?, ?, ?)", run)


def runs_since(db: Database, start: float, limit: int) -> list[AgentRun]:
    """Those that wait for the user first, and then the latest."""
    sql = "SELECT * FROM agent_runs WHERE since >= ? ORDER BY state != 'blocked', since DESC, reported_at DESC LIMIT ?"
    return [AgentRun(*row) for row in db.query(sql, (start, limit))]


def forget_runs(db: Database, start: float, end: float) -> None:
    db.execute("DELETE FROM agent_runs WHERE since >= ? AND since < ?", (start, end))
