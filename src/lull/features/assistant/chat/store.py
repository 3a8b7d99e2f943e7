"""The conversation, and the changes to goals that were proposed in it."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal

from lull.settings.llm import PrivateKind
from lull.store.database import Database, Row

Role = Literal["user", "assistant"]

CONVERSATION_GAP_SECONDS = 30 * 60


@dataclass(frozen=True, slots=True)
class ChatMessage:
    id: int
    at: float
    role: Role
    text: str
    topics: frozenset[PrivateKind]
    failure: str | None
    """On a reply, why it was cut off. On a question, why it got no reply."""


@dataclass(frozen=True, slots=True)
class Proposal:
    """A change to a goal that the model has proposed, and that only the user can make."""

    id: int
    message_id: int
    summary: str
    change: dict[str, Any]
    status: Literal["open", "confirmed", "declined"]


def add_message(db: Database, at: float, role: Role, text: str, topics: Iterable[PrivateKind] = ()) -> ChatMessage:
    sql = "INSERT INTO chat_messages (at, role, text, topics) VALUES (?, ?, ?, ?) RETURNING *"
    return _message(db.query(sql, (at, role, text, json.dumps(sorted(topics))))[0])


def set_failure(db: Database, message_id: int, failure: str | None) -> None:
    db.execute("UPDATE chat_messages SET failure = ? WHERE id = ?", (failure, message_id))


def last_question(db: Database) -> ChatMessage | None:
    row = db.one("SELECT * FROM chat_messages WHERE role = 'user' ORDER BY id DESC LIMIT 1")
    return None if row is None else _message(row)


def latest_messages(db: Database, limit: int, before: int | None = None) -> list[ChatMessage]:
    """Oldest first."""
    sql = "SELECT * FROM chat_messages WHERE id < coalesce(?, 1e18) ORDER BY id DESC LIMIT ?"
    return [_message(row) for row in reversed(db.query(sql, (before, limit)))]


def unconsolidated_messages(db: Database, limit: int) -> list[ChatMessage]:
    sql = "SELECT * FROM chat_messages WHERE NOT consolidated ORDER BY id LIMIT ?"
    return [_message(row) for row in db.query(sql, (limit,))]


def mark_consolidated(db: Database, first: int, last: int) -> int:
    """How many messages of that range were still there to mark."""
    sql = "UPDATE chat_messages SET consolidated = 1 WHERE id BETWEEN ? AND ? AND NOT consolidated"
    return db.execute(sql, (first, last)).rowcount


def count_conversations(db: Database, start: float, end: float) -> int:
    sql = "SELECT at FROM chat_messages WHERE at >= ? AND at < ? AND role = 'user' ORDER BY at"
    times = [row["at"] for row in db.query(sql, (start, end))]
    return bool(times) + sum(later - earlier > CONVERSATION_GAP_SECONDS for earlier, later in pairwise(times))


def forget_messages(db: Database, start: float, end: float) -> None:
    db.execute("DELETE FROM chat_messages WHERE at >= ? AND at < ?", (start, end))


def add_proposal(db: Database, message_id: int, summary: str, change: dict[str, Any]) -> Proposal:
    sql = "INSERT INTO goal_proposals (message_id, summary, change) VALUES (?, ?, ?) RETURNING *"
    return _proposal(db.query(sql, (message_id, summary, json.dumps(change)))[0])


def find_proposal(db: Database, proposal_id: int) -> Proposal | None:
    row = db.one("SELECT * FROM goal_proposals WHERE id = ?", (proposal_id,))
    return None if row is None else _proposal(row)


def proposals_of(db: Database, message_id: int) -> list[Proposal]:
    sql = "SELECT * FROM goal_proposals WHERE message_id = ? ORDER BY id"
    return [_proposal(row) for row in db.query(sql, (message_id,))]


def close_proposal(db: Database, proposal_id: int, confirmed: bool) -> Proposal:
    sql = "UPDATE goal_proposals SET status = ? WHERE id = ? RETURNING *"
    return _proposal(db.query(sql, ("confirmed" if confirmed else "declined", proposal_id))[0])


def _message(row: Row) -> ChatMessage:
    topics = frozenset(json.loads(row["topics"]))
    return ChatMessage(row["id"], row["at"], row["role"], row["text"], topics, row["failure"])


def _proposal(row: Row) -> Proposal:
    return Proposal(**{**row, "change": json.loads(row["change"])})
