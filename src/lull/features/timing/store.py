"""What timing has learned, the user's ratings, and how well each message was timed."""

from collections.abc import Iterable, Mapping
from math import inf, nextafter
from typing import Annotated, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from lull.core.draft import Name
from lull.core.gate.feedback import Rating, Subject
from lull.core.timing.detector import Learned
from lull.core.timing.habits import (
    MOST_APPS_IN_A_HABIT,
    MOST_HABITS,
    MOST_NOT_NOWS,
    Habits,
    Move,
    NextApps,
    NotNow,
    SwitchStats,
)
from lull.core.timing.pace import MOST_DRIFT, MOST_RELUCTANCE, Pace
from lull.core.timing.scoring import DeliveryScore, Figures
from lull.store.database import Database
from lull.store.values import read_value, write_value

_Sum = Annotated[float, Field(ge=0, le=50)]
_Shares = Annotated[dict[Name, _Sum], Field(max_length=MOST_APPS_IN_A_HABIT)]


class Learning(BaseModel):
    """The part of what is learned that outlives the process. It names apps, and never a window."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)

    sequels: list[tuple[Name, _Sum, _Shares]] = Field(max_length=MOST_HABITS)
    """`Habits.next_apps`, by its released name."""
    moves: list[tuple[Name, Name, bool, _Sum, _Sum]] = Field(max_length=MOST_HABITS)
    not_nows: list[tuple[float, tuple[Name, Name, bool], _Sum, _Sum]] = Field([], max_length=MOST_NOT_NOWS)
    drift: float = Field(ge=-MOST_DRIFT, le=MOST_DRIFT)
    reluctance: float = Field(ge=0, le=MOST_RELUCTANCE)
    watched: float = Field(ge=0)

    @classmethod
    def of(cls, learned: Learned) -> "Learning":
        habits, pace = learned.habits, learned.pace
        return cls(
            sequels=[(app, habit.lessons, habit.shares) for app, habit in habits.next_apps.items()],
            moves=[(*move, record.lessons, record.total) for move, record in habits.moves.items()],
            not_nows=[(at, move, later.lessons, later.total) for at, move, later in habits.not_nows],
            drift=pace.drift,
            reluctance=pace.reluctance,
            watched=pace.watched,
        )

    def as_learned(self) -> Learned:
        next_apps = {app: NextApps(lessons, shares) for app, lessons, shares in self.sequels}
        moves = {Move(*row[:3]): SwitchStats(*row[3:]) for row in self.moves}
        not_nows = [NotNow(at, Move(*move), SwitchStats(*later)) for at, move, *later in self.not_nows]
        return Learned(Habits(next_apps, moves, not_nows=not_nows), Pace(self.drift, self.reluctance, self.watched))


def load_learned(db: Database) -> Learned:
    stored = read_value(db, "timing")
    return Learning.model_validate(stored).as_learned() if stored else Learned()


def save_learned(db: Database, learned: Learned) -> None:
    write_value(db, "timing", Learning.of(learned).model_dump())


def load_quieted(db: Database) -> dict[Subject, float]:
    return {Subject(sender, key): since for sender, key, since in read_value(db, "quieted") or ()}


def save_quieted(db: Database, quieted: Mapping[Subject, float]) -> None:
    write_value(db, "quieted", [(*subject, since) for subject, since in quieted.items()])


class StoredRating(NamedTuple):
    message_id: str
    rating: Rating
    at: float
    subject: Subject
    text: str


def find_rating(db: Database, message_id: str) -> Rating | None:
    rating = db.value("SELECT verdict FROM verdicts WHERE message_id = ?", (message_id,))
    return Rating(rating) if rating else None


def save_rating(db: Database, message_id: str, rating: Rating, now: float, popup_at: float | None) -> None:
    """Ratings are replayed by time, so it goes after the others even if the clock has not moved."""
    latest = db.value("SELECT max(rated_at) FROM verdicts WHERE rated_at BETWEEN :now AND :now + 1", {"now": now})
    sql = "INSERT OR REPLACE INTO verdicts VALUES (?, ?, ?, ?)"
    db.execute(sql, (message_id, rating, now if latest is None else nextafter(latest, inf), popup_at))


def delete_ratings(db: Database, message_ids: Iterable[str]) -> None:
    db.execute_many("DELETE FROM verdicts WHERE message_id = ?", [(id,) for id in message_ids])


def delete_all_ratings(db: Database) -> None:
    db.execute("DELETE FROM verdicts")


def popup_ratings(db: Database) -> list[tuple[float, Rating]]:
    """Oldest first. A bundle is one pop-up, however many of its messages are rated."""
    sql = "SELECT popup_at, verdict FROM verdicts WHERE popup_at IS NOT NULL GROUP BY 1, 2 ORDER BY min(rated_at)"
    return [(at, Rating(rating)) for at, rating in db.query(sql)]


def ratings_of_sender(db: Database, sender: str, since: float) -> list[StoredRating]:
    """Oldest first."""
    return _ratings(db, "sender = ? AND rated_at >= ? ORDER BY rated_at", sender, since)


def latest_ratings(db: Database, limit: int) -> list[StoredRating]:
    return _ratings(db, "rated_at > 0 ORDER BY rated_at DESC LIMIT ?", limit)


def _ratings(db: Database, where: str, *parameters: str | float) -> list[StoredRating]:
    columns = "id, verdict, rated_at, sender, key, title, content"
    rows = db.query(f"SELECT {columns} FROM verdicts CROSS JOIN messages ON id = message_id WHERE {where}", parameters)
    return [
        StoredRating(id, Rating(rating), at, Subject.of(sender, key, id, title, content), title or content)
        for id, rating, at, sender, key, title, content in rows
    ]


def save_outcomes(db: Database, outcomes: list[tuple[str, float, DeliveryScore]]) -> None:
    """Each is a message's id, when it was delivered, and how that went. One that is gone is passed over."""
    rows = [(delivered_at, *outcome, id) for id, delivered_at, outcome in outcomes]
    db.execute_many("INSERT OR IGNORE INTO outcomes SELECT id, ?, ?, ?, ? FROM messages WHERE id = ?", rows)


def figures_between(db: Database, start: float, end: float) -> Figures | None:
    sql = """SELECT count(*), avg(cut_in), avg(cut_in_at_once), avg(wait) FROM outcomes
             WHERE delivered_at >= ? AND delivered_at < ?"""
    figures = Figures(*db.query(sql, (start, end))[0])
    return figures if figures.messages else None
