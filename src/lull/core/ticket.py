"""What the gate knows of a message. Its text stays in the store."""

from dataclasses import dataclass
from hashlib import blake2b
from typing import Literal

from lull.core.draft import LULL, TEST_KEY, Draft
from lull.core.vocabulary import Status

ReportKind = Literal["briefing", "review"]
PromptKind = Literal["blocked", "approval"]
"""An agent has stopped until the user answers: in its terminal, or by the message's own buttons."""


@dataclass(slots=True)
class Ticket:
    """A message without its text. gate/lifecycle.py says how its status changes."""

    id: str
    sender: str
    urgency: int
    key: str | None
    fingerprint: int
    created_at: float
    waiting_since: float
    """A value of `SavedState.time_present`, which stands still while the user is away."""
    expires_at: float | None = None
    own_expiry: bool = False
    """The sender set `expires_at`, so neither a mute nor a spent budget postpones it."""
    max_wait: float | None = None
    requested: bool = False
    scheduled: ReportKind | None = None
    reminder: bool = False
    """The user chose its time, by snoozing it or by asking to be reminded."""
    not_before: float | None = None
    after_meeting: bool = False
    at_break: bool = False
    count: int = 1
    status: Status = Status.HELD
    paging: bool = False
    """Still to be sent to the phone. A pop-up on an unattended desktop does not clear this: see gate/paging.py."""
    timer_began: float | None = None
    """When the wait until `not_before` began, if it was given as a length. None for a time that was named."""
    urgency_before_rule: int | None = None
    """Kept so that lifting the sender's floor or cap restores it. None if no rule has changed it."""
    rule: str | None = None
    """The rule on text that applies to it. These are the user's own words, so no reason may quote them."""
    rule_urgency: int | None = None
    digest_only: bool = False
    """This and `rule_urgency` are what that rule says."""
    prompt: PromptKind | None = None
    tried: bool = False
    """An unconfirmed channel has taken it. It stays held, and no such channel is given it again."""

    @property
    def is_test(self) -> bool:
        return self.sender == LULL and self.key == TEST_KEY

    def awaits_its_time(self, now: float) -> bool:
        """Whether it is to come at a time that the user or its sender chose."""
        return self.reminder or self.after_meeting or (self.not_before or now) > now


def fingerprint(draft: Draft) -> int:
    """Equal for drafts that say the same thing."""
    said = repr((draft.key, draft.title, draft.content, draft.id if draft.choices else None))
    return int.from_bytes(blake2b(said.encode(), digest_size=8).digest(), signed=True)
