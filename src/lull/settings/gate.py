"""Settings for states, breaks and the gate."""

from datetime import time
from typing import Self

from pydantic import AwareDatetime, NonNegativeInt, PositiveInt, model_validator

from lull.settings.fields import DAY, HOUR, MINUTE, Advanced, Duration, Interval, Names, Section, TimeOfDay, Urgency


class StateSettings(Section):
    at_desk_for: Advanced[Interval] = 3 * MINUTE
    """You are at a desk for this long after your last input there. Input after that is a break."""
    away_after: Advanced[Interval] = 30 * MINUTE
    """No input for this long is an absence."""
    silent_after: Advanced[Interval] = 2 * MINUTE
    """A desktop that has not reported for this long counts as asleep."""
    transition: Advanced[Duration] = 5 * MINUTE
    """How long the break after a meeting, a focus block or an absence lasts."""
    deep_in_tool_after: Advanced[Duration] = 90.0
    """Time in an IDE or terminal that counts as deep work."""
    deep_in_any_app_after: Advanced[Duration] = 10 * MINUTE
    """Steady time in any other app that counts as deep work."""
    glance: Advanced[Duration] = 30.0
    """A look at another app that is shorter than this does not end deep work."""
    call_ends_after: Advanced[Duration] = MINUTE
    """A call ends once the microphone has been closed for this long."""
    longest_call: Advanced[Interval] = 4 * HOUR
    """A call with no meeting stops counting after this long."""
    work_apps: Names = ()
    """Apps in which you do deep work, besides the editors and terminals that Lull knows."""
    meeting_apps: Names = ()
    """Apps to treat as meeting apps, besides those that Lull knows."""


class GateSettings(Section):
    normal_wait: Duration = HOUR
    """The longest that urgency 3 waits for a break in Balanced mode, while the day's interruptions last."""
    active_wait: Advanced[Duration] = 5 * MINUTE
    """The longest that urgency 3 waits out deep work in Active mode, while the day's interruptions last."""
    urgent_wait: Advanced[Duration] = 10 * MINUTE
    """The longest that urgency 4 waits for a break in Balanced mode."""
    requested_wait: Advanced[Duration] = 5 * MINUTE
    """The longest that a result that you are waiting for is held for a break."""
    spacing: Advanced[Duration] = MINUTE
    """The least time between two pop-ups. Ordinary ones at breaks are also ten minutes apart."""
    expiry: Advanced[Interval] = DAY
    """When urgency 1 to 3 expires, unless the message says otherwise."""
    snooze: Interval = 15 * MINUTE
    """How long the Snooze button snoozes."""
    confirm_within: Advanced[Interval] = 30.0
    """A pop-up that is not confirmed as shown in this time is tried again."""
    flood: Advanced[PositiveInt] = 10
    """A sender with more messages than this in one pop-up is folded into one line."""


class BudgetSettings(Section):
    balanced: NonNegativeInt = 5
    """Interruptions a day in Balanced mode: pop-ups that cut in, or bring Lull's advice. One at a break is free."""
    active: Advanced[NonNegativeInt] = 15
    """Interruptions a day in Active mode: pop-ups that cut in, or bring Lull's advice."""
    day_starts: Advanced[TimeOfDay] = time(7)
    """When the day's count of interruptions starts again."""


class SenderRule(Section):
    min_urgency: Urgency = 1
    """Raise this sender's messages to this urgency."""
    max_urgency: Urgency = 5
    """Cap this sender's messages at this urgency."""
    muted_until: AwareDatetime | None = None
    """Hold this sender's messages until then, such as `2026-03-01T09:00:00+01:00`."""
    digest_only: bool = False
    """Deliver only with the briefing or the review."""
    during_focus: bool = False
    """Let this sender through focus blocks, though not through Focus mode."""

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.min_urgency > self.max_urgency:
            raise ValueError("min_urgency is above max_urgency")
        return self
