"""Years of heavy use, written through the store's own functions: 1,500 switches and 100 messages a day."""

import random
import time
from contextlib import closing
from itertools import pairwise
from pathlib import Path

from lull.core.activity import Track
from lull.core.draft import Draft
from lull.core.engine import Engine, Event
from lull.core.requests import ChannelKind, Confirm, OpenChannel, Submit
from lull.core.vocabulary import Span
from lull.settings.schema import Settings
from lull.store.database import Database
from lull.store.gate import record_deliveries
from lull.store.messages import record_step
from lull.store.search import index_some
from lull.store.spans import save_spans

DAY, WORKDAY = 86400, 10 * 3600
SWITCHES, MESSAGES, STATES = 1500, 100, 80
APPS = ["Code", "Firefox", "Slack", "gnome-terminal", "Thunderbird", "jetbrains-idea", "Google-chrome", "Obsidian"]
SENDERS = ["claude-code", "codex", "ci", "cron", "deploy", "run", "monitor"]
WORDS = "build deploy test finished failed passed branch review merge service cache index release staging".split()  # noqa: SIM905
CONFIG = 'timezone = "UTC"\nquiet_hours = ""\nretention = { activity = "3660d", messages = "3660d" }\n'


def write_history(home: Path, days: int, held: int = 0) -> None:
    home.mkdir()
    (home / "config.toml").write_text(CONFIG)
    luck, now = random.Random(1), time.time()
    first = now - WORKDAY - (days - 1) * DAY
    engine = Engine(Settings(quiet_hours=None, budget={"balanced": MESSAGES}, gate={"spacing": "10m"}), first)
    engine.step(OpenChannel("desktop", "local", ChannelKind.DESKTOP), first)

    def tell(event: Event, at: float) -> None:
        record_step(db, step := engine.step(event, at))
        record_deliveries(db, step)
        for delivery in step.deliveries:
            tell(Confirm(delivery.id), at)

    def send(at: float, urgency: int) -> None:
        text = f"{' '.join(luck.choices(WORDS, k=10)).capitalize()} in {luck.randbytes(4).hex()}"
        tell(Submit(luck.randbytes(6).hex(), Draft(content=text, sender=luck.choice(SENDERS), urgency=urgency)), at)

    def moments(start: float, number: int) -> list[float]:
        return sorted(start + luck.random() * WORKDAY for _ in range(number))

    with closing(Database(home / "lull.db")) as db, db.transaction():
        for start in (first + day * DAY for day in range(days)):
            apps = [(Track.APP, Span(a, b, luck.choice(APPS))) for a, b in pairwise(moments(start, SWITCHES + 1))]
            states = ["deep_work", "available", "in_meeting", "transitioning"]
            spans = [(Track.STATE, Span(a, b, luck.choice(states))) for a, b in pairwise(moments(start, STATES))]
            save_spans(db, apps + spans)
            for at in moments(start, MESSAGES):
                send(at, luck.choice([2, 3, 3, 3, 4]))
        for _ in range(held):
            send(now, 1)
        while index_some(db):
            pass
