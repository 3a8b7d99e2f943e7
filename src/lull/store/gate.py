"""The gate's own records: its saved state, and each delivery that it sent."""

from dataclasses import fields

from lull.core.saved_state import SavedState
from lull.core.step import Delivery
from lull.core.vocabulary import Mode
from lull.store.database import Database
from lull.store.values import read_value, write_value

_STORED_AS = {"budget_exhausted": "starved", "time_present": "present_clock"}
_KEYS = {field.name: _STORED_AS.get(field.name, field.name) for field in fields(SavedState)}
"""Each field's key in the stored JSON, which is a released format."""


def load_saved_state(db: Database) -> SavedState:
    stored = read_value(db, "ledger") or {}
    saved = SavedState(**{name: stored[key] for name, key in _KEYS.items() if key in stored})
    saved.mode = Mode(saved.mode)
    saved.ended_meetings = [(start, end) for start, end in saved.ended_meetings]
    return saved


def store_saved_state(db: Database, saved: SavedState) -> None:
    write_value(db, "ledger", {key: getattr(saved, name) for name, key in _KEYS.items()})


def record_delivery(db: Database, delivery: Delivery) -> None:
    row = (delivery.id, delivery.at, delivery.channel, delivery.device, delivery.headline)
    db.execute("INSERT INTO deliveries VALUES (?, ?, ?, ?, ?)", row)


def went_to(db: Database, delivery_id: str | None, device: str) -> bool:
    return db.one("SELECT 1 FROM deliveries WHERE id = ? AND device = ?", (delivery_id, device)) is not None


def forget_deliveries(db: Database, start: float, end: float) -> None:
    db.execute("DELETE FROM deliveries WHERE at >= ? AND at < ?", (start, end))
