"""The runs of coding agents, and the terminals that messages came from."""

from typing import Literal, NamedTuple

from lull.features.agents.origin import Origin
from lull.store.database import Database, Row

RunState = Literal["running", "blocked", "finished"]

_IS_UNREAD = "read_at IS NULL AND status NOT IN ('withdrawn', 'dropped')"
"""A pop-up does not count, as it only tells the user that there is something to look at."""
_IS_LISTED = """(since >= ? OR state = 'blocked' AND (
    json_extract(origin, '$.terminals[0].agent_pid') IS NOT NULL
    OR EXISTS (SELECT 1 FROM messages WHERE id = agent_runs.message_id AND unread)
))"""
"""A run blocked on Friday still waits on Monday. One whose death Lull would not notice goes once it was seen."""


class AgentRun(NamedTuple):
    sender: str
    run: str
    agent: str
    project: str
    state: RunState
    since: float
    reported_at: float
    message_id: str | None
    task: str = ""
    asker: str | None = None
    """The subagent whose prompt blocks it, "" for the agent itself, and None if that is not known."""
    has_delegated: bool = False
    """Its turn ended while subagents were working."""
    origin: Origin | None = None


class MessageSource(NamedTuple):
    """Where a message came from."""

    origin: Origin
    task: str = ""


def find_run(db: Database, sender: str, run: str) -> AgentRun | None:
    row = db.one("SELECT * FROM agent_runs WHERE sender = ? AND run = ?", (sender, run))
    return None if row is None else _run(row)


def save_run(db: Database, run: AgentRun) -> None:
    values = (*run[:-1], run.origin and run.origin.model_dump_json())
    db.execute(f"INSERT OR REPLACE INTO agent_runs VALUES ({', '.join('?' * len(values))})", values)


def delete_run(db: Database, run: AgentRun) -> None:
    db.execute("DELETE FROM agent_runs WHERE sender = ? AND run = ?", (run.sender, run.run))


def runs_since(db: Database, start: float, limit: int) -> list[AgentRun]:
    """Those that wait for the user first, and then the latest."""
    sql = f"""SELECT * FROM agent_runs WHERE {_IS_LISTED}
              ORDER BY state != 'blocked', since DESC, reported_at DESC LIMIT ?"""
    return [_run(row) for row in db.query(sql, (start, limit))]


def waiting_runs(db: Database, start: float) -> list[AgentRun]:
    """The blocked ones, the finished ones that have not popped up, and then the other unread ones, oldest first."""
    sql = f"""
        SELECT agent_runs.* FROM agent_runs LEFT JOIN messages ON messages.id = message_id
        WHERE {_IS_LISTED} AND (state = 'blocked' OR (state = 'finished' AND {_IS_UNREAD}))
        ORDER BY state != 'blocked', state = 'finished' AND NOT unread, since, reported_at
    """
    return [_run(row) for row in db.query(sql, (start,))]


def save_source(db: Database, message_id: str, source: MessageSource, now: float) -> None:
    values = (message_id, now, source.origin.model_dump_json(), source.task)
    db.execute("INSERT OR REPLACE INTO message_origins VALUES (?, ?, ?, ?)", values)


def find_source(db: Database, message_id: str) -> MessageSource | None:
    row = db.one("SELECT origin, task FROM message_origins WHERE message_id = ?", (message_id,))
    return None if row is None else _source(row)


def unread_sources(db: Database, limit: int) -> dict[str, MessageSource]:
    """By message, the latest first. One that the user has snoozed is left alone."""
    sql = f"""
        SELECT id, origin, task FROM message_origins CROSS JOIN messages ON messages.id = message_id
        WHERE {_IS_UNREAD} AND NOT (reminder AND status = 'held') ORDER BY at DESC LIMIT ?
    """
    return {row["id"]: _source(row) for row in db.query(sql, (limit,))}


def forget_before(db: Database, end: float) -> None:
    db.execute(f"DELETE FROM agent_runs WHERE NOT {_IS_LISTED}", (end,))
    is_a_runs = "EXISTS (SELECT 1 FROM agent_runs WHERE agent_runs.message_id = message_origins.message_id)"
    db.execute(f"DELETE FROM message_origins WHERE at < ? AND NOT {is_a_runs}", (end,))


def _run(row: Row) -> AgentRun:
    run = AgentRun(*row)
    return run._replace(origin=Origin.model_validate_json(row["origin"]) if row["origin"] else None)


def _source(row: Row) -> MessageSource:
    return MessageSource(Origin.model_validate_json(row["origin"]), row["task"])
