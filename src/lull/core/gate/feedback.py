"""What "not useful" has quieted. The gate asks only about urgency 2 and 3."""

from enum import StrEnum
from typing import NamedTuple

from lull.core.draft import LULLS_IDS
from lull.settings.timing import TimingSettings

MOST_QUIETED = 200
TOPICS_THAT_QUIET_A_SENDER = 3


class Rating(StrEnum):
    HELPFUL = "helpful"
    NOT_NOW = "not_now"
    NOT_USEFUL = "not_useful"


class Subject(NamedTuple):
    sender: str
    key: str | None = None
    """None for all that the sender says."""

    @classmethod
    def of(cls, sender: str, key: str | None, id: str) -> "Subject":
        """Lull's own advice has no key, but its id tells its kind."""
        kind = id.split("-")[1] if id.startswith(LULLS_IDS) else None
        return cls(sender, key or kind)


class Feedback:
    def __init__(self, settings: TimingSettings) -> None:
        self.quieted: dict[Subject, float] = {}
        """When each was found not useful, oldest first."""
        self.reconfigure(settings)

    def reconfigure(self, settings: TimingSettings) -> None:
        self._quiet_for = settings.quiet_for

    def quiets(self, about: Subject, now: float) -> str | None:
        for topic in (Subject(about.sender), about):
            if topic in self.quieted and now < self.quieted[topic] + self._quiet_for:
                what = "this sender" if topic.key is None else "this topic"
                return f"You found {what} not useful, so for now it counts as urgency 1."
        return None

    def in_force(self, now: float) -> dict[Subject, float]:
        """What is quiet now, and until when."""
        ends = ((topic, since + self._quiet_for) for topic, since in self.quieted.items())
        return {topic: until for topic, until in ends if now < until}

    def quiet(self, topic: Subject, now: float) -> Subject:
        """Quiet the topic, or its sender once several of its topics are. Returns which it was."""
        others = [other for other in self.in_force(now) if other != topic]
        siblings = sum(other.sender == topic.sender for other in others)
        if siblings + 1 >= TOPICS_THAT_QUIET_A_SENDER:
            topic = Subject(topic.sender)
        kept = [other for other in others if other != topic][1 - MOST_QUIETED :]
        self.quieted = {other: self.quieted[other] for other in kept} | {topic: now}
        return topic

    def lift(self, topic: Subject) -> bool:
        return self.quieted.pop(topic, None) is not None
