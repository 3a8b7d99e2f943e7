"""The gate's own records: its saved state, and each delivery that it sent."""

from dataclasses import fields

from lull.core.saved_state import SavedState
from lull.core.step import Step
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
    saved.clock_gaps = [(start, length) for start, length in saved.clock_gaps]
    return saved


def store_saved_state(db: Database, saved: SavedState) -> None:
    write_value(db, "ledger", {key: getattr(saved, name) for name, key in _KEYS.items()})


def record_deliveries(db: Database, step: Step) -> None:
    """Those that the step sent or saw confirmed. Call it after the step's messages are recorded."""
    for delivery in step.deliveries:
        row = (delivery.id, delivery.at, delivery.channel, delivery.device, delivery.headline)
        db.execute("INSERT INTO deliveries (id, at, channel, device, headline) VALUES (?, ?, ?, ?, ?)", row)
    if step.confirmed:
        shown = (step.at, step.confirmed)
        db.execute("UPDATE deliveries SET confirmed_at = ? WHERE id = ?", shown)
        db.execute("UPDATE messages SET first_shown_at = ? WHERE delivery_id = ? AND first_shown_at IS NULL", shown)


def went_to(db: Database, delivery_id: str | None, device: str) -> bool:
    return db.one("SELECT 1 FROM deliveries WHERE id = ? AND device = ?", (delivery_id, device)) is not None
