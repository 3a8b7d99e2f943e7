"""Messages and their histories."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from operator import attrgetter
from typing import Any, NamedTuple

from lull.core.draft import default_intervention
from lull.core.matching import Wording
from lull.core.step import Step
from lull.core.ticket import Ticket
from lull.core.vocabulary import Status
from lull.store.database import Database, Row
from lull.store.rows import Rows
from lull.store.unread import mark_replaced, mark_seen

_TICKET_COLUMNS = [field.name for field in fields(Ticket)]
_BODY_COLUMNS = ["title", "content", "url", "reasoning"]
_INSERTED = [*_TICKET_COLUMNS, *_BODY_COLUMNS, "intervention_type", "choices", "history", "unread"]
_INSERT = f"INSERT INTO messages ({', '.join(_INSERTED)}) VALUES ({', '.join('?' * len(_INSERTED))})"
_MUTABLE = ["count", "expires_at", "own_expiry", "reminder", "not_before", "after_meeting", "paging"]
_MUTABLE += ["urgency", "urgency_before_rule", "timer_began", "rule", "rule_urgency", "digest_only", "tried"]
_UPDATE = f"UPDATE messages SET {', '.join(f'{column} = ?' for column in _MUTABLE)}"
_REPEAT_CHARS = 500
_CUT_REPEAT = f"""
    UPDATE messages SET
        content = iif(length(content) > {_REPEAT_CHARS}, substr(content, 1, {_REPEAT_CHARS}) || '…', content),
        reasoning = iif(
            length(reasoning) > {_REPEAT_CHARS} AND reasoning = (SELECT reasoning FROM messages WHERE id = :kept),
            substr(reasoning, 1, {_REPEAT_CHARS}) || '…',
            reasoning
        )
    WHERE id = :dropped AND max(length(content), coalesce(length(reasoning), 0)) > {_REPEAT_CHARS}
"""
_FLAGS = ("requested", "own_expiry", "reminder", "after_meeting", "at_break", "paging", "digest_only", "tried")

_ticket_values = attrgetter(*_TICKET_COLUMNS)
_body_values = attrgetter(*_BODY_COLUMNS)
_mutable_values = attrgetter(*_MUTABLE)


class Entry(NamedTuple):
    at: float
    status: Status
    reason: str


@dataclass(slots=True)
class Message:
    seq: int
    id: str
    sender: str
    key: str | None
    title: str | None
    content: str
    url: str | None
    intervention_type: str
    reasoning: str | None
    choices: list[str]
    answer: str | None
    urgency: int
    requested: bool
    scheduled: str | None
    count: int
    status: Status
    created_at: float
    expires_at: float | None
    delivered_at: float | None
    delivery_id: str | None
    read_at: float | None
    unread: bool
    rule: str | None
    prompt: str | None
    tried: bool
    history: list[Entry]

    @classmethod
    def from_row(cls, row: Row) -> "Message":
        values: dict[str, Any] = {name: row[name] for name in cls.__dataclass_fields__}
        values["choices"] = json.loads(row["choices"] or "[]")
        values |= {flag: bool(row[flag]) for flag in ("requested", "unread", "tried")}
        values["status"] = Status(row["status"])
        values["history"] = [Entry(at, Status(status), why) for at, status, why in json.loads(row["history"])]
        return cls(**values)


def record_step(db: Database, step: Step) -> None:
    for ticket, draft in step.accepted:
        if ticket.key is not None and ticket.status != Status.DROPPED:
            mark_replaced(db, ids_with_key(db, ticket.sender, ticket.key))
        intervention = draft.intervention_type or default_intervention(ticket.urgency)
        choices = json.dumps(draft.choices) if draft.choices else None
        db.execute(_INSERT, (*_ticket_values(ticket), *_body_values(draft), intervention, choices, "[]", True))
    for ticket, status, reason, delivery_id in step.changes:
        if reason is None:
            # A clock that was set back changes created_at, and that change has no reason.
            db.execute(
                f"{_UPDATE}, created_at = ? WHERE id = ?", (*_mutable_values(ticket), ticket.created_at, ticket.id)
            )
            continue
        delivered_at = step.at if status == Status.DELIVERED else None
        entry = json.dumps([round(step.at, 3), status, reason])
        db.execute(
            f"{_UPDATE}, status = ?, delivered_at = ?, delivery_id = ?,"
            " history = json_insert(history, '$[#]', json(?)) WHERE id = ?",
            (*_mutable_values(ticket), status, delivered_at, delivery_id, entry, ticket.id),
        )
        if status in (Status.DROPPED, Status.WITHDRAWN):
            mark_seen(db, [ticket.id])
    for repeat in step.repeats:
        db.execute(_CUT_REPEAT, repeat._asdict())


def find_message(db: Database, id: str) -> Message | None:
    row = db.one("SELECT * FROM messages WHERE id = ?", (id,))
    return None if row is None else Message.from_row(row)


def list_messages(
    db: Database,
    limit: int,
    status: Status | None = None,
    sender: str | None = None,
    before: int | None = None,
    unread: bool | None = None,
) -> list[Message]:
    """Newest first, from just below the sequence number `before`."""
    filters = {"status = ?": status, "sender = ?": sender, "seq < ?": before}
    given = {clause: value for clause, value in filters.items() if value is not None}
    # Not a parameter, which would keep SQLite from using the partial index.
    where = " AND ".join([{None: "1", True: "unread", False: "NOT unread"}[unread], *given])
    rows = db.query(f"SELECT * FROM messages WHERE {where} ORDER BY seq DESC LIMIT ?", (*given.values(), limit))
    return [Message.from_row(row) for row in rows]


def wordings(db: Database, ids: Iterable[str]) -> Iterator[tuple[str, Wording]]:
    """For rules to be matched against. They are read one at a time, as each may be 64 KB."""
    for id in ids:
        if row := db.one("SELECT sender, title, content, scheduled, reminder FROM messages WHERE id = ?", (id,)):
            sender, title, content, scheduled, reminder = row
            yield id, Wording(sender, title, content, scheduled is not None, bool(reminder))


def ids_since(db: Database, start: float, limit: int) -> list[str]:
    """Newest first."""
    sql = "SELECT id FROM messages WHERE created_at >= ? ORDER BY created_at DESC, seq DESC LIMIT ?"
    return [row[0] for row in db.query(sql, (start, limit))]


def ids_with_key(db: Database, sender: str, key: str, limit: int = 20) -> list[str]:
    sql = "SELECT id FROM messages INDEXED BY messages_by_key WHERE sender = ? AND key = ? ORDER BY seq DESC LIMIT ?"
    return [row[0] for row in db.query(sql, (sender, key, limit))]


def latest_with_key(db: Database, sender: str, key: str, after: float, until: float) -> Message | None:
    where = "sender = ? AND key = ? AND created_at > ? AND created_at <= ?"
    sql = f"SELECT * FROM messages INDEXED BY messages_by_key_and_time WHERE {where} ORDER BY created_at DESC LIMIT 1"
    row = db.one(sql, (sender, key, after, until))
    return None if row is None else Message.from_row(row)


def ids_in_delivery(db: Database, delivery_id: str) -> list[str]:
    return [row[0] for row in db.query("SELECT id FROM messages WHERE delivery_id = ?", (delivery_id,))]


def set_read(db: Database, ids: Sequence[str], at: float | None) -> None:
    db.execute_many("UPDATE messages SET read_at = ? WHERE id = ?", [(at, id) for id in ids])


def set_answer(db: Database, id: str, answer: str) -> None:
    db.execute("UPDATE messages SET answer = ? WHERE id = ?", (answer, id))


def close_questions(db: Database, ids: Sequence[str]) -> None:
    sql = "UPDATE messages SET choices = NULL WHERE id = ? AND choices IS NOT NULL AND answer IS NULL"
    db.execute_many(sql, [(id,) for id in ids])


def set_title(db: Database, id: str, title: str) -> None:
    db.execute("UPDATE messages SET title = ? WHERE id = ?", (title, id))


def set_content(db: Database, id: str, content: str) -> None:
    db.execute("UPDATE messages SET content = ? WHERE id = ?", (content, id))


def find_ticket(db: Database, id: str) -> Ticket | None:
    return next(iter(_tickets(db, "id = ?", id)), None)


def open_tickets(db: Database) -> list[Ticket]:
    """Those that the core still has work to do on."""
    return _tickets(db, "status = 'held'") + [t for t in _tickets(db, "paging") if t.status != Status.HELD]


def ended_messages(db: Database, before: float) -> Rows:
    """By their last change, so that one which was held for long is not pruned as soon as it is shown."""
    ended = "+status != 'held' AND NOT paging AND json_extract(history, '$[#-1][0]') < ?"
    return Rows(db, "messages", f"created_at < ? AND {ended}", (before, before))


def find_open_tickets(db: Database, ids: Iterable[str]) -> list[Ticket]:
    tickets = _tickets(db, "id IN (SELECT value FROM json_each(?)) ORDER BY seq", json.dumps(list(ids)))
    return [ticket for ticket in tickets if ticket.status == Status.HELD or ticket.paging]


def prune_messages(db: Database, before: float, limit: int) -> int:
    """Remove up to `limit` messages that ended before then."""
    old = ended_messages(db, before)
    sql = f"DELETE FROM messages WHERE seq IN (SELECT seq FROM messages WHERE {old.where} LIMIT ?)"
    return db.execute(sql, (*old.parameters, limit)).rowcount


def _tickets(db: Database, where: str, *parameters: str) -> list[Ticket]:
    tickets = []
    for row in db.query(f"SELECT {', '.join(_TICKET_COLUMNS)} FROM messages WHERE {where}", parameters):
        values: dict[str, Any] = {**row, **{flag: bool(row[flag]) for flag in _FLAGS}, "status": Status(row["status"])}
        tickets.append(Ticket(**values))
    return tickets
