"""What timing has learned, the user's verdicts, and how well each message was timed."""

from collections.abc import Mapping
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from lull.core.draft import Name
from lull.core.gate.feedback import Rating, Subject
from lull.core.timing.detector import Learned
from lull.core.timing.habits import MOST_APPS_IN_A_HABIT, MOST_HABITS, Habits, Move, NextApps, SwitchStats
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
    moves: list[tuple[Name, Name, bool, _Sum, _Sum]] = Field(max_length=MOST_HABITS)
    drift: float = Field(ge=-MOST_DRIFT, le=MOST_DRIFT)
    reluctance: float = Field(ge=0, le=MOST_RELUCTANCE)
    watched: float = Field(ge=0)

    @classmethod
    def of(cls, learned: Learned) -> "Learning":
        habits, pace = learned.habits, learned.pace
        return cls(
            sequels=[(app, sequel.lessons, sequel.shares) for app, sequel in habits.sequels.items()],
            moves=[(*move, record.lessons, record.total) for move, record in habits.moves.items()],
            drift=pace.drift,
            reluctance=pace.reluctance,
            watched=pace.watched,
        )

    def as_learned(self) -> Learned:
        sequels = {app: NextApps(lessons, shares) for app, lessons, shares in self.sequels}
        moves = {Move(*row[:3]): SwitchStats(*row[3:]) for row in self.moves}
        return Learned(Habits(sequels, moves), Pace(self.drift, self.reluctance, self.watched))


def load_learned(db: Database) -> Learned:
    stored = read_value(db, "timing")
    return Learning.model_validate(stored).as_learned() if stored else Learned()


def save_learned(db: Database, learned: Learned) -> None:
    write_value(db, "timing", Learning.of(learned).model_dump())


def load_quieted(db: Database) -> dict[Subject, float]:
    return {Subject(sender, key): since for sender, key, since in read_value(db, "quieted") or ()}


def save_quieted(db: Database, quieted: Mapping[Subject, float]) -> None:
    write_value(db, "quieted", [(*topic, since) for topic, since in quieted.items()])


def find_verdict(db: Database, message_id: str) -> Rating | None:
    verdict = db.value("SELECT verdict FROM verdicts WHERE message_id = ?", (message_id,))
    return Rating(verdict) if verdict else None


def delivery_was_rated(db: Database, delivery_id: str, verdict: Rating) -> bool:
    sql = "SELECT 1 FROM messages JOIN verdicts ON message_id = id WHERE delivery_id = ? AND verdict = ? LIMIT 1"
    return db.one(sql, (delivery_id, verdict)) is not None


def save_verdict(db: Database, message_id: str, verdict: Rating) -> None:
    db.execute("INSERT OR REPLACE INTO verdicts VALUES (?, ?)", (message_id, verdict))


def forget_verdicts(db: Database) -> None:
    db.execute("DELETE FROM verdicts")


def save_outcomes(db: Database, outcomes: list[tuple[str, float, DeliveryScore]]) -> None:
    """Each is a message's id, when it was delivered, and how that went. One that is gone is passed over."""
    rows = [(delivered_at, *outcome, id) for id, delivered_at, outcome in outcomes]
    db.execute_many("INSERT OR IGNORE INTO outcomes SELECT id, ?, ?, ?, ? FROM messages WHERE id = ?", rows)


def figures_between(db: Database, start: float, end: float) -> Figures | None:
    sql = """SELECT count(*), avg(cut_in), avg(cut_in_at_once), avg(wait) FROM outcomes
             WHERE delivered_at >= ? AND delivered_at < ?"""
    figures = Figures(*db.query(sql, (start, end))[0])
    return figures if figures.messages else None
