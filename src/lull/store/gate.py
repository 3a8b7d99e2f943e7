"""The gate's own records: its ledger, and each delivery that it sent."""

from dataclasses import fields

from lull.core.saved_state import Ledger
from lull.core.step import Delivery
from lull.core.vocabulary import Mode
from lull.store.database import Database
from lull.store.values import read_value, write_value


def load_ledger(db: Database) -> Ledger:
    ledger = Ledger(**(read_value(db, "ledger") or {}))
    ledger.mode = Mode(ledger.mode)
    ledger.ended_meetings = [(start, end) for start, end in ledger.ended_meetings]
    return ledger


def save_ledger(db: Database, ledger: Ledger) -> None:
    write_value(db, "ledger", {field.name: getattr(ledger, field.name) for field in fields(ledger)})


def record_delivery(db: Database, delivery: Delivery) -> None:
    row = (delivery.id, delivery.at, delivery.channel, delivery.device, delivery.headline)
    db.execute("INSERT INTO deliveries VALUES (?, ?, ?, ?, ?)", row)


def went_to(db: Database, delivery_id: str | None, device: str) -> bool:
    return db.one("SELECT 1 FROM deliveries WHERE id = ? AND device = ?", (delivery_id, device)) is not None


def forget_deliveries(db: Database, start: float, end: float) -> None:
    db.execute("DELETE FROM deliveries WHERE at >= ? AND at < ?", (start, end))
