"""Settings for ambient inference and the event bridge."""

from datetime import time
from typing import Annotated

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from lull.settings.fields import HOUR, MINUTE, Advanced, DailyHours, Duration, Hours, Interval, Section

Share = Annotated[float, Field(ge=0, le=1)]


class AmbientSettings(Section):
    rushed_under: Advanced[Duration] = 10.0
    """Less than this between interactions is a rushed tempo."""
    reflective_over: Advanced[Interval] = 5 * MINUTE
    """More than this between interactions is a reflective tempo."""

    window_memory: Advanced[Interval] = 5 * MINUTE
    """Attention is judged by the windows that were in front within this time."""
    steady_windows: Advanced[PositiveInt] = 5
    """Up to this many different windows are one sustained topic."""
    scattered_windows: Advanced[PositiveInt] = 14
    """This many different windows, in enough different apps, are distraction."""
    scattered_apps: Advanced[PositiveInt] = 4
    """How many different apps are enough for that."""

    high_energy_hours: Advanced[DailyHours] = Hours(time(8), time(12))
    """When energy is taken to be high, until your own rhythm is learned."""
    low_energy_hours: Advanced[DailyHours] = Hours(time(22), time(6))
    """When energy is taken to be low, until your own rhythm is learned."""
    rhythm_days: Advanced[PositiveInt] = 7
    """Your hourly counts shape energy once they cover this many days."""
    rhythm_interactions: Advanced[PositiveInt] = 1000
    """They must also hold this many interactions."""
    high_energy_share: Advanced[Share] = 0.65
    """An hour with this share of your busiest hour's interactions has high energy."""
    low_energy_share: Advanced[Share] = 0.2
    """An hour with less than this share has low energy."""
    tired_after: Interval = 4 * HOUR
    """Energy drops a level after this long without a rest."""
    rest: Interval = 10 * MINUTE
    """This long with no input and no meeting is a rest."""
    propose_pause: bool = True
    """In Active mode, propose a pause after a long stretch."""

    hop_metres: Advanced[NonNegativeFloat] = 500
    """Two hops longer than this are commuting."""
    far_hop_metres: Advanced[PositiveFloat] = 50_000
    """One hop longer than this is traveling."""
    hops_within: Advanced[Interval] = 30 * MINUTE
    """The two hops of a commute are at most this far apart."""
    commuting_lasts: Advanced[Interval] = 10 * MINUTE
    """Commuting ends this long after the last hop."""
    traveling_lasts: Advanced[Interval] = HOUR
    """Traveling ends this long after the last long hop."""
    low_battery: Advanced[Share] = 0.2
    """A battery under this level is low."""

    observe_every: Advanced[Interval] = 15 * MINUTE
    """This much time at a place is one observation of it."""
    learn_after: Advanced[PositiveInt] = 20
    """With this many observations, what is learned of a place overrides the guess."""
    shortest_night: Advanced[Interval] = 5 * HOUR
    """An absence that begins and ends at one place is a night there from this length, at any hour."""
    longest_night: Advanced[Interval] = 12 * HOUR
    """A longer absence is no night: the computer may have been left behind."""
    working_day: Advanced[Interval] = 3 * HOUR
    """This much use in one stay is a working day."""
    resume_after: Advanced[Interval] = 30 * MINUTE
    """Input after this long without any resumes the session."""


class BridgeSettings(Section):
    stabilisation: Advanced[Duration] = 90.0
    """A change must hold for this long to count."""
    min_confidence: Advanced[Share] = 0.6
    """A change that Lull is less sure of, from 0 to 1, is ignored."""
    aggregation: Advanced[Duration] = MINUTE
    """Changes within this time of the first are acted on together."""
    place_cooldown: Advanced[Duration] = 45 * MINUTE
    """The least time between two changes of place that Lull acts on."""
    attention_cooldown: Advanced[Duration] = 30 * MINUTE
    """The same for a shift of attention."""
    energy_cooldown: Advanced[Duration] = 2 * HOUR
    """The same for a change of energy, and for a long stretch."""
    resume_cooldown: Advanced[Duration] = 15 * MINUTE
    """The same for a session's start, and for its resumption."""
