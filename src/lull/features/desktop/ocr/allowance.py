"""How many pictures a vision model has been sent."""

from collections.abc import Callable
from dataclasses import dataclass

from lull.errors import LullError
from lull.settings.fields import DAY


@dataclass
class PictureAllowance:
    """Counts pictures against `ocr.daily_calls`."""

    since: float = 0.0
    spent: int = 0
    keep: Callable[[tuple[float, int]], object] = lambda _: None
    """Stores `since` and `spent` after each change, so that a restart does not reset them."""

    def spend(self, daily: int, now: float) -> None:
        if abs(now - self.since) >= DAY:
            self.since, self.spent = now, 0
        if self.spent >= daily:
            raise LullError(f"The vision model has had its {daily} pictures for a day (ocr.daily_calls)")
        self.spent += 1
        self.keep((self.since, self.spent))
