"""What senders, the user and channels ask of the core. core/events.py has what sensors tell it."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum

from lull.core.draft import Draft
from lull.core.matching import RuleMatch
from lull.core.ticket import PromptKind, ReportKind, Ticket
from lull.core.vocabulary import Mode

WITHDRAWN = "Its sender withdrew it."
READ = "You read it in the inbox."
DISMISSED = "You dismissed it."


@dataclass(slots=True)
class Submit:
    id: str
    draft: Draft
    scheduled: ReportKind | None = None
    not_before: float | None = None
    """With this or `after_meeting`, the message is a reminder, unless it is `delayed`."""
    after_meeting: bool = False
    at_break: bool = False
    """Waits for a break even in Active mode."""
    sent_at: float | None = None
    """When it was sent, for a message that was kept in an outbox meanwhile."""
    delayed: bool = False
    """The sender chose `not_before`. Unlike a reminder, it then waits for a break like any other message."""
    is_timer: bool = False
    """`not_before` was given as a length ("in 20m"), which it keeps if the clock is set back."""
    replaced_by: str | None = None
    """A message with its key that was sent later and accepted first. The engine itself knows only the held ones."""
    prompt: PromptKind | None = None


@dataclass(slots=True)
class Withdraw:
    id: str
    reason: str = WITHDRAWN


@dataclass(slots=True)
class MarkRead:
    id: str
    reason: str = READ


@dataclass(slots=True)
class HoldAgain:
    """Takes back the MarkRead of a held message."""

    ticket: Ticket


@dataclass(slots=True)
class Dismiss:
    id: str


@dataclass(slots=True)
class Snooze:
    ticket: Ticket
    """Read from the store, because the engine keeps no ticket of a delivered message."""
    until: float | None
    """None for the end of the meeting."""
    is_timer: bool = True
    """False if the user named the time, which then stays if the clock is set back."""


@dataclass(slots=True)
class Undismiss:
    ticket: Ticket


@dataclass(slots=True)
class ApplyRules:
    """The rules on text may have changed. The engine keeps no text, so the caller matches the held messages again."""

    matches: Mapping[str, RuleMatch | None]


@dataclass(slots=True)
class ShowEverything:
    pass


@dataclass(slots=True)
class ChooseMode:
    mode: Mode


@dataclass(slots=True)
class DeclareBlock:
    duration: float
    """Zero ends the block."""


@dataclass(slots=True)
class EndMeeting:
    id: str | None = None
    """None for the meeting or call that the state names."""


@dataclass(slots=True)
class ResumeMeeting:
    """Takes back `EndMeeting`."""

    id: str | None = None
    """None for all that was ended early and is still on."""


@dataclass(slots=True)
class AwaitBreak:
    """A script waits for a break, so seams are looked for in the next minute even if nothing is held."""


class ChannelKind(IntEnum):
    """Of a device's channels, the first in this order gets the delivery."""

    CLIENT_IN_FRONT = 0
    DESKTOP = 1
    CLIENT = 2
    PHONE = 3


@dataclass(slots=True)
class OpenChannel:
    channel: str
    device: str
    kind: ChannelKind
    unconfirmed: bool = False
    """It cannot tell whether it shows anything, and the user has not said so. Its Confirm delivers nothing."""


@dataclass(slots=True)
class CloseChannel:
    channel: str


@dataclass(slots=True)
class Confirm:
    delivery_id: str


@dataclass(slots=True)
class Fail:
    delivery_id: str
    cause: str
