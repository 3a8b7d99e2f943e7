"""How many interruptions the day has left."""

from lull.core.days import ONE_DAY, instant_on, local_date
from lull.core.saved_state import SavedState
from lull.core.vocabulary import LONG_AGO, Mode
from lull.settings.schema import Settings


class Budget:
    def __init__(self, settings: Settings, saved: SavedState) -> None:
        self._settings = settings
        self._saved = saved
        self.refills_at = LONG_AGO

    @property
    def allowance(self) -> int:
        mode, budget = self._saved.mode, self._settings.budget
        return budget.balanced if mode == Mode.BALANCED else budget.active if mode == Mode.ACTIVE else 0

    @property
    def left(self) -> int:
        return max(0, self.allowance - self._saved.spent)

    def advance(self, now: float) -> None:
        if now < self.refills_at:
            return
        zone, starts = self._settings.zone, self._settings.budget.day_starts
        day = local_date(now, zone)
        if now < instant_on(day, zone, starts):
            day -= ONE_DAY
        self.refills_at = instant_on(day + ONE_DAY, zone, starts)
        # Going back one day is a flight west, which refills nothing. Going back further is a corrected clock.
        if self._saved.budget_day - day.toordinal() not in (0, 1):
            self._saved.budget_day, self._saved.spent = day.toordinal(), 0
