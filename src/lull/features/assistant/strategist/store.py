"""What the strategist has said lately, so that it does not say it again."""

import json
from dataclasses import dataclass

from lull.settings.llm import PrivateKind
from lull.store.database import Database


@dataclass(frozen=True, slots=True)
class GivenAdvice:
    at: float
    subject: str
    content: str
    topics: frozenset[PrivateKind]


def add_advice(db: Database, advice: GivenAdvice) -> None:
    row = (advice.at, advice.subject, advice.content, json.dumps(sorted(advice.topics)))
    db.execute("INSERT INTO given_advice VALUES (?, ?, ?, ?)", row)


def advice_since(db: Database, since: float) -> list[GivenAdvice]:
    rows = db.query("SELECT * FROM given_advice WHERE at > ? ORDER BY at", (since,))
    return [GivenAdvice(**{**row, "topics": frozenset(json.loads(row["topics"]))}) for row in rows]


def forget_advice(db: Database, start: float, end: float) -> None:
    db.execute("DELETE FROM given_advice WHERE at >= ? AND at < ?", (start, end))
