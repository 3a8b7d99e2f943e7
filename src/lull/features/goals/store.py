"""Goals, the progress that was logged on them, and which block which."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from datetime import date
from typing import Any, Literal, NamedTuple

from lull.store.database import Database, Row

Level = Literal["vision", "annual", "quarterly", "monthly", "weekly", "daily"]
Repeat = Literal["daily", "weekly", "monthly"]
GoalStatus = Literal["active", "paused", "done", "dropped"]

_DATES = ("start_date", "due_date")


@dataclass(frozen=True, slots=True)
class Goal:
    title: str
    level: Level
    created_at: float
    id: int = 0
    parent_id: int | None = None
    start_date: date | None = None
    due_date: date | None = None
    target: float | None = None
    """Without one, progress is a percentage."""
    unit: str = ""
    repeat: Repeat | None = None
    status: GoalStatus = "active"
    """As the user set it. A goal that reached its target is done whatever this says."""
    logged: float = 0.0
    rolled: float | None = None
    """What its sub-goals contribute, if any do. It is kept, so that reading a goal never walks the tree."""
    advanced_at: float | None = None
    closed_at: float | None = None


class ProgressEntry(NamedTuple):
    """Progress as it counts, after corrections."""

    at: float
    amount: float
    earned: bool
    """It is work done at that time. False for a starting value, or the effect of rearranging the tree."""


class StoredEntry(NamedTuple):
    """Progress as it was logged."""

    id: int
    at: float
    amount: float
    earned: bool
    own: bool
    """The user logged it on this goal, and may change it. Other entries follow from sub-goals."""
    counted: float
    """What is left of it once negative entries have taken theirs back."""


def insert_goal(db: Database, goal: Goal) -> int:
    values = _values(goal) | {"id": None}
    sql = f"INSERT INTO goals ({', '.join(values)}) VALUES ({', '.join(f':{name}' for name in values)})"
    return db.execute(sql, values).lastrowid or 0


def update_goal(db: Database, goal: Goal) -> None:
    values = _values(goal)
    changes = ", ".join(f"{name} = :{name}" for name in values if name != "id")
    db.execute(f"UPDATE goals SET {changes} WHERE id = :id", values)


def delete_goal(db: Database, goal: Goal) -> None:
    """Its sub-goals move up to its parent."""
    db.execute("UPDATE goals SET parent_id = ? WHERE parent_id = ?", (goal.parent_id, goal.id))
    db.execute("DELETE FROM goals WHERE id = ?", (goal.id,))


def find_goal(db: Database, id: int) -> Goal | None:
    return next(iter(_goals(db, "id = ?", id)), None)


def children_of(db: Database, id: int) -> list[Goal]:
    return _goals(db, "parent_id = ?", id)


def open_goals(db: Database) -> list[Goal]:
    return _goals(db, "closed_at IS NULL")


def count_open_goals(db: Database) -> int:
    return int(db.value("SELECT count(*) FROM goals WHERE closed_at IS NULL"))


def goals_closed_between(db: Database, start: float, end: float, limit: int) -> list[Goal]:
    """The latest first."""
    return _goals(db, "closed_at >= ? AND closed_at < ? ORDER BY closed_at DESC LIMIT ?", start, end, limit)


def add_entry(db: Database, goal_id: int, entry: ProgressEntry, own: bool = False, id: int | None = None) -> None:
    db.execute("INSERT INTO goal_progress VALUES (?, ?, ?, ?, ?, ?, ?)", (id, goal_id, *entry, own, entry.amount))


def delete_entry(db: Database, id: int) -> None:
    db.execute("DELETE FROM goal_progress WHERE id = ?", (id,))


def find_entry(db: Database, goal_id: int, id: int) -> StoredEntry | None:
    return next(iter(_stored(db, "goal_id = ? AND id = ?", goal_id, id)), None)


def stored_entries(db: Database, goal_id: int) -> list[StoredEntry]:
    """In the order of logging."""
    return _stored(db, "goal_id = ? ORDER BY id", goal_id)


def history(db: Database, goal_id: int, limit: int) -> list[StoredEntry]:
    """The goal's own entries, and those of sub-goals that still count. The latest first."""
    where = "goal_id = ? AND (own OR earned AND counted > 0) ORDER BY at DESC, id DESC LIMIT ?"
    return _stored(db, where, goal_id, limit)


def count_own_entries(db: Database, goal_id: int) -> int:
    return int(db.value("SELECT count(*) FROM goal_progress WHERE goal_id = ? AND own", (goal_id,)))


def entries_since(db: Database, id: int, start: float, limit: int = -1) -> list[ProgressEntry]:
    """The latest first."""
    sql = "SELECT at, counted, earned FROM goal_progress WHERE goal_id = ? AND at >= ? AND counted"
    rows = db.query(f"{sql} ORDER BY at DESC, id DESC LIMIT ?", (id, start, limit))
    return [ProgressEntry(at, amount, bool(earned)) for at, amount, earned in rows]


def logged_between(db: Database, goal_id: int, start: float, end: float) -> float:
    sql = "SELECT total(amount) FROM goal_progress WHERE goal_id = ? AND at >= ? AND at < ? AND earned"
    return float(db.value(sql, (goal_id, start, end)))


def earned_between(db: Database, start: float, end: float) -> dict[int, float]:
    """By goal."""
    sql = "SELECT goal_id, sum(counted) FROM goal_progress INDEXED BY goal_progress_by_time"
    rows = db.query(f"{sql} WHERE at >= ? AND at < ? AND earned AND counted GROUP BY goal_id", (start, end))
    return {id: round(amount, 6) for id, amount in rows}


def set_counted(db: Database, counted: Mapping[int, float]) -> None:
    sql = "UPDATE goal_progress SET counted = :counted WHERE id = :id AND counted != :counted"
    db.execute_many(sql, [{"id": id, "counted": amount} for id, amount in counted.items()])


def scale_entries(db: Database, goal_id: int, factor: float) -> None:
    sql = "UPDATE goal_progress SET amount = amount * :factor, counted = counted * :factor WHERE goal_id = :id"
    db.execute(sql, {"id": goal_id, "factor": factor})


def drop_cancelled_entries(db: Database, goal_id: int) -> None:
    """Delete what a removed entry leaves behind: its copy, and the opposite amount at the same time."""
    copies = "goal_id = :id AND earned AND NOT own"
    cancelled = f"SELECT at FROM goal_progress WHERE {copies} GROUP BY at HAVING abs(sum(amount)) < 1e-9"
    db.execute(f"DELETE FROM goal_progress WHERE {copies} AND at IN ({cancelled})", {"id": goal_id})


def goals_to_recount(db: Database) -> list[int]:
    return [row[0] for row in db.query("SELECT DISTINCT goal_id FROM goal_progress WHERE earned AND counted < 0")]


def set_blocked(db: Database, blocker: int, blocked: Iterable[int]) -> None:
    db.execute("DELETE FROM goal_blocks WHERE blocker = ?", (blocker,))
    db.execute_many("INSERT OR IGNORE INTO goal_blocks VALUES (?, ?)", [(blocker, id) for id in blocked])


def blocked_by(db: Database, blocker: int) -> list[int]:
    return [row[0] for row in db.query("SELECT blocked FROM goal_blocks WHERE blocker = ?", (blocker,))]


def open_blockers_of(db: Database, id: int) -> list[int]:
    sql = "SELECT blocker FROM goal_blocks CROSS JOIN goals ON id = blocker WHERE blocked = ? AND closed_at IS NULL"
    return [row[0] for row in db.query(sql, (id,))]


def blocks_itself(db: Database, id: int) -> bool:
    sql = """WITH RECURSIVE waiting(id) AS (
                 SELECT blocked FROM goal_blocks WHERE blocker = :id
                 UNION SELECT blocked FROM goal_blocks JOIN waiting ON blocker = waiting.id)
             SELECT 1 FROM waiting WHERE id = :id"""
    return db.one(sql, {"id": id}) is not None


def levels_below(db: Database, id: int) -> int:
    sql = """WITH RECURSIVE below(id, depth) AS (
                 SELECT ?, 0 UNION ALL SELECT goals.id, depth + 1 FROM goals JOIN below ON parent_id = below.id)
             SELECT max(depth) FROM below"""
    return int(db.value(sql, (id,)))


def _values(goal: Goal) -> dict[str, Any]:
    return asdict(goal) | {name: (day := getattr(goal, name)) and day.isoformat() for name in _DATES}


def _stored(db: Database, where: str, *parameters: float) -> list[StoredEntry]:
    rows = db.query(f"SELECT id, at, amount, earned, own, counted FROM goal_progress WHERE {where}", parameters)
    return [StoredEntry(id, at, amount, bool(earned), bool(own), left) for id, at, amount, earned, own, left in rows]


def _goals(db: Database, where: str, *parameters: float) -> list[Goal]:
    return [_goal(row) for row in db.query(f"SELECT * FROM goals WHERE {where}", parameters)]


def _goal(row: Row) -> Goal:
    values: dict[str, Any] = {**row, **{name: row[name] and date.fromisoformat(row[name]) for name in _DATES}}
    return Goal(**values)
