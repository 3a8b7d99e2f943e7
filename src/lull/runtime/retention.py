"""The time by which old records are pruned. It follows a sudden jump of the clock only once the jump has lasted.

A clock that is wrong by years looks the same as a long absence. Either way Lull prunes as if the jump had not
happened, until it has run for three more days with the new time. A clock that is set back cancels the jump.
"""

from dataclasses import astuple, dataclass

from lull.core.vocabulary import LONG_AGO
from lull.runtime.clock import Clock
from lull.settings.fields import DAY, HOUR
from lull.settings.retention import SHORTEST
from lull.store.database import Database
from lull.store.values import read_value, write_value

JUMP = DAY
"""A longer gap counts as a jump of the clock. A night's suspend does not."""
BELIEVED_AFTER = 3 * DAY
_STORED_AS = "retention_clock"
_LAST_RECORD = """SELECT max(coalesce((SELECT max(created_at) FROM messages), 0),
                             coalesce((SELECT max(start_ms) FROM spans WHERE track = 'state') / 1000.0, 0),
                             coalesce((SELECT max(at) FROM chat_messages), 0),
                             coalesce((SELECT max(at) FROM job_runs), 0))"""


@dataclass
class _Jump:
    length: float
    running_time_left: float = BELIEVED_AFTER


class RetentionClock:
    def __init__(self, db: Database, clock: Clock) -> None:
        self._db, self._clock = db, clock
        # Lull 0.1.0 stored no reading, so its newest record stands in.
        last, jumps = read_value(db, _STORED_AS) or (db.value(_LAST_RECORD) or clock.now(), [])
        self._read_at: float = last
        self._jumps = [_Jump(*jump) for jump in jumps]
        self._follow(longest_step=0)

    def now(self) -> float:
        self._follow(longest_step=max(HOUR, self._clock.longest_gap))
        return self._read_at - sum(jump.length for jump in self._jumps)

    def horizon(self, retention: float) -> float:
        """What is older may be pruned. A retention under the floor is taken for a typo, and prunes nothing."""
        return self.now() - retention if retention >= SHORTEST else LONG_AGO

    def save(self) -> None:
        self.now()
        write_value(self._db, _STORED_AS, [self._read_at, [astuple(jump) for jump in self._jumps]])

    def _follow(self, longest_step: float) -> None:
        """A step up to `longest_step` is time that Lull has run."""
        now = self._clock.now()
        step, self._read_at = now - self._read_at, now
        if step < 0:
            for jump in sorted(self._jumps, key=lambda jump: -jump.length):
                undone = min(jump.length, -step)
                jump.length, step = jump.length - undone, step + undone
        elif step <= longest_step:
            for jump in self._jumps:
                jump.running_time_left -= step
        elif step > JUMP:
            self._jumps.append(_Jump(step))
        self._jumps = [jump for jump in self._jumps if jump.length > 0 and jump.running_time_left > 0]
