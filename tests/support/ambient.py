"""A user's day, played through the real engine: a sensor that reports, a tab that reports, and time."""

from datetime import datetime
from zoneinfo import ZoneInfo

from lull.core.engine import Engine
from lull.core.events import Observed, Telemetry, Tick
from lull.settings.fields import MINUTE
from lull.settings.schema import Settings

MONDAY = "2026-03-02"

# Cells in and around Berlin, each over a kilometre from the next, and one in Munich.
FLAT, STATION, BRIDGE, OFFICE, MUNICH = "u33dc0", "u33dc4", "u33dch", "u33df2", "u281z7"
BESIDE_FLAT = "u33dc1"


class Day:
    def __init__(self, start="10:00", date=MONDAY, **settings):
        self.settings = Settings(**{"timezone": "Europe/Berlin", **settings})
        self.now = self.instant(f"{date} {start}")
        self.engine = Engine(self.settings, self.now)
        self.ambient = self.engine.ambient
        self.triggers = []
        self.tell(Tick())

    def instant(self, local):
        return datetime.fromisoformat(local).replace(tzinfo=ZoneInfo(self.settings.timezone)).timestamp()

    @property
    def context(self):
        return self.ambient.estimate(self.now)

    @property
    def state(self):
        return self.engine.situation.state

    def outcomes(self, kind):
        return [event.outcome for event in self.ambient.bridge.outcomes if event.kind == kind]

    def fired(self, kind):
        return [trigger for trigger in self.triggers if trigger.has(kind)]

    def tell(self, event):
        step = self.engine.step(event, self.now)
        if step.trigger:
            self.triggers.append(step.trigger)
        return step

    def tab(self, **signals):
        self.tell(Telemetry(**signals))

    def connect(self):
        self.ambient.start_session(self.now)
        self.tell(Tick())

    def correct(self, label):
        self.ambient.correct(self.ambient.settle_here(self.now), label)
        self.ambient.reconsider()

    def sensor(self, **signals):
        self.tell(Telemetry(from_sensor=True, device_class="desktop", **signals))

    def wait(self, seconds):
        """No input of any kind: the engine is woken only at its own deadlines."""
        end = self.now + seconds
        while self.engine.deadline <= end:
            assert self.engine.deadline > self.now
            self.now = self.engine.deadline
            self.tell(Tick())
        self.now = end
        self.tell(Tick())

    def work(self, seconds, app="Code", title="engine.py", every=30, **report):
        for _ in range(round(seconds / every)):
            self.tell(Observed(app=app, title=title, idle_seconds=0, **report))
            self.wait(every)

    def potter(self, seconds, every=MINUTE):
        """At the desk, and never in one app long enough for deep work."""
        for turn in range(round(seconds / every)):
            self.work(every, ("Mail", "Firefox", "Slack")[turn % 3], "inbox", every)

    def idle(self, seconds, **report):
        for idle in range(0, round(seconds), 30):
            self.tell(Observed(idle_seconds=idle, **report))
            self.wait(30)


async def report(live, **telemetry):
    answer = await live.api.post("/api/observer/telemetry", json=telemetry)
    assert answer.status_code == 200, answer.text


async def potter(live, minutes):
    """`Day.potter`, for a running Lull."""
    for turn in range(minutes):
        live.hub.tell(Observed(app=("Mail", "Firefox", "Slack")[turn % 3], idle_seconds=0))
        await live.wait("1m")


def on_disk(home):
    """Every byte that Lull has written."""
    return b"".join(path.read_bytes() for path in home.data_dir.rglob("*") if path.is_file())
