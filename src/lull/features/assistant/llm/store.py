"""Every call to a language model: its cost for a year, and its text for a few days."""

from dataclasses import dataclass

from lull.store.database import Database


@dataclass(frozen=True, slots=True)
class Call:
    id: int
    at: float
    purpose: str
    background: bool
    model: str
    url: str
    tokens_in: int
    tokens_out: int
    estimated: bool
    outcome: str
    request: str | None
    """The body as it was sent, or None once it has been forgotten."""
    reply: str | None


@dataclass(frozen=True, slots=True)
class Usage:
    purpose: str
    calls: int
    tokens_in: int
    tokens_out: int


def begin_call(
    db: Database, at: float, *, purpose: str, background: bool, model: str, url: str, request: str | None, tokens: int
) -> int:
    with db.transaction():
        call_id: int = db.value(
            "INSERT INTO model_calls (at, purpose, background, model, url, tokens_in)"
            " VALUES (?, ?, ?, ?, ?, ?) RETURNING id",
            (at, purpose, background, model, url, tokens),
        )
        if request:
            db.execute("INSERT INTO model_texts (call_id, at, request) VALUES (?, ?, ?)", (call_id, at, request))
    return call_id


def end_call(db: Database, call_id: int, outcome: str, reply: str, tokens_in: int | None, tokens_out: int) -> None:
    """Without `tokens_in`, the estimate that the call began with stands."""
    with db.transaction():
        db.execute(
            "UPDATE model_calls SET outcome = ?, tokens_in = coalesce(?, tokens_in), tokens_out = ?, estimated = ?"
            " WHERE id = ?",
            (outcome, tokens_in, tokens_out, tokens_in is None, call_id),
        )
        db.execute("UPDATE model_texts SET reply = ? WHERE call_id = ?", (reply, call_id))


def count_calls(db: Database, since: float) -> int:
    return int(db.value("SELECT count(*) FROM model_calls WHERE at >= ?", (since,)))


def count_background_calls(db: Database, since: float, purpose: str | None) -> int:
    sql = "SELECT count(*) FROM model_calls WHERE at >= ? AND background AND purpose = coalesce(?, purpose)"
    return int(db.value(sql, (since, purpose)))


def usage_since(db: Database, since: float) -> list[Usage]:
    rows = db.query(
        "SELECT purpose, count(*), sum(tokens_in), sum(tokens_out) FROM model_calls WHERE at >= ?"
        " GROUP BY purpose ORDER BY count(*) DESC",
        (since,),
    )
    return [Usage(*row) for row in rows]


def list_calls(db: Database, limit: int, before: int | None = None) -> list[Call]:
    rows = db.query(
        "SELECT c.*, request, reply FROM model_calls c LEFT JOIN model_texts ON call_id = id"
        " WHERE id < coalesce(?, 1e18) ORDER BY id DESC LIMIT ?",
        (before, limit),
    )
    return [Call(**{**row, "background": bool(row["background"]), "estimated": bool(row["estimated"])}) for row in rows]


def forget_texts(db: Database, start: float, end: float) -> None:
    db.execute("DELETE FROM model_texts WHERE at >= ? AND at < ?", (start, end))


def prune_calls(db: Database, before: float) -> None:
    db.execute("DELETE FROM model_calls WHERE at < ?", (before,))
