"""What the user has picked for a day. It is stored by key, with no title."""

from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import NamedTuple

from lull.store.database import Database
from lull.store.values import delete_value, read_value, write_value

MOST_PICKS = 3
OFFERED_AGAIN_FOR = timedelta(days=7)

_NAME = "picks"


class FocusBlock(NamedTuple):
    """A focus block for one goal, task or thing that waits."""

    key: str
    start: float
    end: float
    has_begun: bool = False


@dataclass
class Picks:
    day: date
    chosen: dict[str, float] = field(default_factory=dict)
    """The seconds that each is expected to take, in the order of picking."""
    left: dict[str, float] = field(default_factory=dict)
    """Those of the last day that had any, until they are picked again or turned down."""
    block: FocusBlock | None = None


def load_picks(db: Database, today: date) -> Picks:
    if not (stored := read_value(db, _NAME)):
        return Picks(today)
    day = date.fromisoformat(stored["day"])
    if day >= today:  # Later, after flying west.
        return Picks(day, stored["chosen"], stored["left"], stored["block"] and FocusBlock(*stored["block"]))
    return Picks(today, left=(stored["chosen"] or stored["left"]) if today - day <= OFFERED_AGAIN_FOR else {})


def save_picks(db: Database, picks: Picks) -> None:
    write_value(db, _NAME, {**vars(picks), "day": str(picks.day)})


def picked_on(db: Database) -> date | None:
    return date.fromisoformat(stored["day"]) if (stored := read_value(db, _NAME)) else None


def delete_picks(db: Database) -> None:
    delete_value(db, _NAME)
