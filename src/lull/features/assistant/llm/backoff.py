"""Backing off from a failing server. The back-off is stored, so that a restart does not end it."""

from dataclasses import asdict, dataclass

from lull.features.assistant.llm.failures import ModelError, ModelRefused
from lull.settings.fields import DAY, HOUR
from lull.store.database import Database
from lull.store.values import delete_value, read_value, write_value

FIRST_WAIT = 30.0
GROWTH = 4
LONGEST_WAIT = 2 * HOUR

_NAME = "model_pause"


@dataclass(frozen=True, slots=True)
class Backoff:
    """The last failure, and how long calls wait because of it."""

    setup: str
    """A digest of the address, models and key that failed. Change any of them, and the back-off ends."""
    cause: str
    failures: int
    until: float | None
    """None after a refused key or an empty account, which waiting does not mend."""
    holds_user: bool
    """Whether calls that the user asks for wait too, as they do when the server is overloaded."""
    began: float = 0.0

    def holds(self, now: float, background: bool) -> bool:
        # A wait that has yet to begin, or is longer than any that is ever set, means that the clock was put back.
        waiting = self.until is None or (self.began <= now and 0 < self.until - now <= DAY)
        return waiting and (background or self.holds_user)


def after_failure(error: ModelError, setup: str, earlier: Backoff | None, now: float) -> Backoff:
    failures = earlier.failures + 1 if earlier else 1
    status, retry_after = (error.status, error.retry_after) if isinstance(error, ModelRefused) else (0, None)
    # A 402 with Retry-After is OpenRouter's limit on calls in flight, which passes.
    if status == 401 or (status == 402 and retry_after is None):
        return Backoff(setup, str(error), failures, until=None, holds_user=True)
    wait = max(min(FIRST_WAIT * GROWTH ** min(failures - 1, 8), LONGEST_WAIT), min(retry_after or 0, DAY))
    return Backoff(setup, str(error), failures, now + wait, holds_user=status in (402, 429) or status >= 500, began=now)


def read_backoff(db: Database, setup: str) -> Backoff | None:
    backoff = stored_backoff(db)
    return backoff if backoff and backoff.setup == setup else None


def stored_backoff(db: Database) -> Backoff | None:
    """Even one whose set-up has changed since."""
    stored = read_value(db, _NAME)
    return Backoff(**stored) if stored else None


def write_backoff(db: Database, backoff: Backoff | None) -> None:
    if backoff:
        write_value(db, _NAME, asdict(backoff))
    else:
        delete_value(db, _NAME)
