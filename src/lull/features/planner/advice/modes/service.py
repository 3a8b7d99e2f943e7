"""Carries out the mode suggestions that the user accepts, each on its day."""

from collections.abc import Callable
from datetime import date

from lull.core.days import ONE_DAY, instant_on, local_date
from lull.core.requests import ChooseMode
from lull.core.vocabulary import LONG_AGO, NEVER, Mode
from lull.features.planner.advice.modes.suggestions import Switch
from lull.features.planner.advice.store import advice_in
from lull.runtime.hub import Hub
from lull.runtime.inbox import Inbox
from lull.runtime.topics import Topic
from lull.store.messages import Message
from lull.store.values import read_value, write_value

DECLINES_KEPT = 8


class ModeService:
    """Switches to an accepted mode when its day begins, and back when it ends."""

    def __init__(self, hub: Hub, inbox: Inbox) -> None:
        self._hub = hub
        self.on_change: list[Callable[[], None]] = []
        kept = read_value(hub.db, "mode_plan") or {}
        self.declined: list[str] = kept.get("declined", [])
        self.chosen_at = LONG_AGO
        self._coming: Switch | None = kept.get("coming") and Switch.from_topic(kept["coming"])
        self._running: Switch | None = kept.get("running") and Switch.from_topic(kept["running"])
        self._usual = Mode(kept.get("usual", Mode.BALANCED))
        """The mode to go back to after the running switch."""
        self._known = hub.engine.mode
        inbox.on_answer.append(self._hear)

    @property
    def tomorrow(self) -> Mode:
        if self._coming:
            return self._coming.mode
        return self._usual if self._running else self._hub.engine.mode

    @property
    def next_moment(self) -> float:
        return min(self._begins(self._coming), self._ends(self._running))

    def follow(self) -> None:
        """Begin and end what is due."""
        now = self._hub.now()
        if self._hub.engine.mode != self._known:
            self._known, self.chosen_at = self._hub.engine.mode, now
            if self._running:  # The user's own choice stays.
                self._running = None
                self._save()
        if now >= self.next_moment:
            if now >= self._ends(self._running):
                self._switch(Switch(self._usual))
            if self._coming and now >= self._begins(self._coming):
                coming, self._coming = self._coming, None
                if now < self._ends(coming):
                    self._switch(coming)
            self._save()

    def _hear(self, message: Message) -> None:
        given = advice_in(self._hub.db, message.id)
        if not given or given.rule != "mode":
            return
        self.follow()
        switch, today = Switch.from_topic(given.topic), local_date(self._hub.now(), self._hub.settings.zone)
        if message.answer != message.choices[0]:
            self.declined = [*self.declined, given.topic][-DECLINES_KEPT:]
            self._coming = None if self._coming == switch else self._coming
        elif switch.day and switch.day > today:
            self._coming = switch
        else:
            self._switch(switch)
        self._save()
        self._hub.announce(Topic.MODES)
        for listener in self.on_change:
            listener()

    def _switch(self, switch: Switch) -> None:
        if not self._running:
            self._usual = self._known
        self._running, self._known = switch if switch.day else None, switch.mode
        self._hub.tell(ChooseMode(switch.mode))
        self._hub.commit()

    def _begins(self, switch: Switch | None) -> float:
        return self._start_of(switch.day) if switch and switch.day else NEVER

    def _ends(self, switch: Switch | None) -> float:
        return self._start_of(switch.day + ONE_DAY) if switch and switch.day else NEVER

    def _start_of(self, day: date) -> float:
        return instant_on(day, self._hub.settings.zone, self._hub.settings.budget.day_starts)

    def _save(self) -> None:
        switches = {"coming": self._coming and self._coming.topic, "running": self._running and self._running.topic}
        write_value(self._hub.db, "mode_plan", {**switches, "usual": self._usual, "declined": self.declined})
