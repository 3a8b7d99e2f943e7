"""Settings for finding seams in the work."""

from typing import Annotated

from pydantic import Field

from lull.settings.fields import DAY, Advanced, Interval, Section


class TimingSettings(Section):
    dial: Annotated[int, Field(ge=1, le=5)] = 3
    """From 1, sooner, to 5, quieter. At 4 and 5, urgency 3 may wait 1.5 and 3 times `gate.normal_wait`."""
    adapt: Advanced[bool] = True
    """Keep learning from whether your work went on after each switch of app."""
    quiet_for: Advanced[Interval] = 14 * DAY
    """How long "not useful" quiets a sender or topic."""
