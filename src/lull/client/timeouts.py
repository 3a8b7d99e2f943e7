"""A time limit for blocking work in a short-lived process."""

import threading
from collections.abc import Callable


def run_within(seconds: float, work: Callable[[], object], otherwise: Exception) -> None:
    """A socket's timeout bounds neither a look-up of a name nor an answer that trickles."""
    outcome: list[Exception | None] = []

    def attempt() -> None:
        try:
            work()
        except Exception as error:  # noqa: BLE001
            outcome.append(error)
        else:
            outcome.append(None)

    thread = threading.Thread(target=attempt, daemon=True)
    thread.start()
    thread.join(seconds)
    if failure := (outcome[0] if outcome else otherwise):
        raise failure
