"""What the rating "not useful" has quieted. The gate asks only about urgency 2 and 3."""

from collections.abc import Iterable
from enum import StrEnum
from hashlib import blake2s
from typing import NamedTuple

from lull.core.draft import DEFAULT_SENDER, LULLS_IDS, is_from_app
from lull.settings.timing import TimingSettings

MOST_QUIETED = 200
KEYS_THAT_QUIET_A_SENDER = 3
_TEXT_KEY = "text:"


class Rating(StrEnum):
    HELPFUL = "helpful"
    NOT_NOW = "not_now"
    NOT_USEFUL = "not_useful"


class Subject(NamedTuple):
    """The messages that one rating speaks for."""

    sender: str
    key: str | None = None
    """None for all that the sender says."""

    @classmethod
    def of(cls, sender: str, key: str | None, id: str, title: str | None, content: str) -> "Subject":
        if key and not is_from_app(sender, key):  # A notification's key names only itself.
            return cls(sender, key)
        if id.startswith(LULLS_IDS):  # Lull's own advice has no key, but its id names its kind.
            return cls(sender, id.split("-")[1])
        if sender == DEFAULT_SENDER:  # Unrelated scripts share this name, so only the text tells them apart.
            return cls(sender, _TEXT_KEY + blake2s(ascii((title, content)).encode(), digest_size=6).hexdigest())
        return cls(sender)

    @property
    def is_one_text(self) -> bool:
        return self.sender == DEFAULT_SENDER and (self.key or "").startswith(_TEXT_KEY)


class SubjectRating(NamedTuple):
    subject: Subject
    rating: Rating
    at: float


class Feedback:
    """The subjects that are quiet for now."""

    def __init__(self, settings: TimingSettings) -> None:
        self.quieted: dict[Subject, float] = {}
        """When each was found not useful, oldest first."""
        self.reconfigure(settings)

    def reconfigure(self, settings: TimingSettings) -> None:
        self._quiet_for = settings.quiet_for

    def quiets(self, about: Subject, now: float) -> str | None:
        """The reason, if it is quiet."""
        for subject in (Subject(about.sender), about):
            if subject in self.quieted and now < self.quieted[subject] + self._quiet_for:
                what = "sender" if subject.key is None else "same text" if subject.is_one_text else "topic"
                return f"You found this {what} not useful, so for now it counts as urgency 1."
        return None

    def in_force(self, now: float) -> dict[Subject, float]:
        """What is quiet now, and until when."""
        ends = ((subject, since + self._quiet_for) for subject, since in self.quieted.items())
        return {subject: until for subject, until in ends if now < until}

    def quiet(self, subject: Subject, now: float) -> Subject:
        """Quiet the subject, or its whole sender once several of its keys are quiet. Returns which it was."""
        others = [other for other in self.in_force(now) if other != subject]
        siblings = sum(other.sender == subject.sender for other in others)
        if siblings + 1 >= KEYS_THAT_QUIET_A_SENDER and subject.sender != DEFAULT_SENDER:
            subject = Subject(subject.sender)
        kept = [other for other in others if other != subject][1 - MOST_QUIETED :]
        self.quieted = {other: self.quieted[other] for other in kept} | {subject: now}
        return subject

    def replay(self, sender: str, ratings: Iterable[SubjectRating]) -> None:
        """Work out a sender's quiet afresh from the ratings of its messages, oldest first."""
        of_others = [(subject, at) for subject, at in self.quieted.items() if subject.sender != sender]
        self.quieted = {}
        for subject, rating, at in ratings:
            if rating == Rating.NOT_USEFUL:
                self.quiet(subject, at)
            elif rating == Rating.HELPFUL:
                self.quieted.pop(subject, None)
                self.quieted.pop(Subject(sender), None)
        self.quieted = dict(sorted([*of_others, *self.quieted.items()], key=lambda item: item[1])[-MOST_QUIETED:])
