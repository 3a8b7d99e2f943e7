"""Settings for states, breaks and the gate."""

from datetime import time
from typing import Self

from pydantic import AwareDatetime, NonNegativeInt, PositiveInt, model_validator

from lull.settings.fields import DAY, HOUR, MINUTE, Duration, Interval, Names, Section, TimeOfDay, Urgency


class StateSettings(Section):
    at_desk_for: Interval = 3 * MINUTE
    """You are at a desk for this long after your last input there. Input after that is a break."""
    away_after: Interval = 30 * MINUTE
    """No input for this long is an absence."""
    silent_after: Interval = 2 * MINUTE
    """A sensor that has not reported for this long is silent."""
    transition: Duration = 5 * MINUTE
    """How long `transitioning` lasts."""
    deep_in_tool_after: Duration = 90.0
    """Time in an IDE or terminal that counts as deep work."""
    deep_in_any_app_after: Duration = 10 * MINUTE
    """Steady time in any other app that counts as deep work."""
    glance: Duration = 30.0
    """A look at another app that is shorter than this does not end deep work."""
    call_ends_after: Duration = MINUTE
    """A call ends once the microphone has been closed for this long."""
    longest_call: Interval = 4 * HOUR
    """A call with no meeting stops counting after this long."""
    work_apps: Names = ()
    """Apps to treat as IDEs, besides those that Lull knows."""
    meeting_apps: Names = ()
    """Apps to treat as meeting apps, besides those that Lull knows."""


class GateSettings(Section):
    normal_wait: Duration = HOUR
    """The longest that urgency 3 waits for a break in Balanced, while the budget lasts."""
    active_wait: Duration = 5 * MINUTE
    """The longest that urgency 3 waits out deep work in Active, while the budget lasts."""
    urgent_wait: Duration = 10 * MINUTE
    """The longest that urgency 4 waits for a break in Balanced."""
    requested_wait: Duration = 5 * MINUTE
    """The longest that a requested message waits for a break."""
    spacing: Duration = MINUTE
    """The least time between two deliveries. Ordinary bundles at breaks are ten minutes apart as well."""
    expiry: Interval = DAY
    """When urgency 1 to 3 expires, unless the message says otherwise."""
    snooze: Interval = 15 * MINUTE
    """How long the Snooze button snoozes."""
    confirm_within: Interval = 30.0
    """A delivery that no channel confirms in this time has failed."""
    flood: PositiveInt = 10
    """A sender with more messages than this in one bundle is folded into one line."""


class BudgetSettings(Section):
    balanced: NonNegativeInt = 5
    """Touchpoints a day in Balanced: pop-ups that cut in, or hold Lull's own advice. A bundle at a break is free."""
    active: NonNegativeInt = 15
    """Touchpoints a day in Active."""
    day_starts: TimeOfDay = time(7)
    """When the budget refills."""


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
    """Let this sender through declared focus blocks."""

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.min_urgency > self.max_urgency:
            raise ValueError("min_urgency is above max_urgency")
        return self
