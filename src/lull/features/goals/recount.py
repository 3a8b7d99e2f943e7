"""Which entries a negative amount takes back.

A negative amount corrects earlier entries: it is not work undone on the day that it was typed. So it counts as
nothing itself, and the entries that it corrects count for less. Charts, velocity and pace go by those counts.
"""

from collections.abc import Sequence
from datetime import tzinfo
from functools import partial

from lull.features.goals.pace import WEEK, period_around
from lull.features.goals.rollup import tidy
from lull.features.goals.store import Repeat, StoredEntry

EXACT_MATCH_WITHIN = 2 * WEEK
"""An older entry of the same amount is more likely a coincidence than the mistake."""


def recount(entries: Sequence[StoredEntry], repeat: Repeat | None, zone: tzinfo) -> dict[int, float]:
    """What each entry counts for, by id. `entries` are all of one goal's, in the order of logging."""
    counted = {entry.id: entry.amount for entry in entries}

    def likeliest_first(negative: StoredEntry, entry: StoredEntry) -> tuple[bool, bool, bool, float, int]:
        apart = abs(negative.at - entry.at)
        is_exact = tidy(counted[entry.id] + negative.amount) == 0 and apart <= EXACT_MATCH_WITHIN
        return apart > 0 and not negative.own, entry.id > negative.id, not is_exact, apart, -entry.id

    for negative in (entry for entry in entries if entry.earned and entry.amount < 0):
        candidates = [entry for entry in entries if counted[entry.id] > 0]
        if repeat:
            start, end = period_around(repeat, negative.at, zone)
            candidates = [entry for entry in candidates if entry.earned and start <= entry.at < end]
        owed, counted[negative.id] = -negative.amount, 0.0
        for entry in sorted(candidates, key=partial(likeliest_first, negative)):
            taken = min(owed, counted[entry.id])
            counted[entry.id], owed = tidy(counted[entry.id] - taken), tidy(owed - taken)
            if not owed:
                break
    return counted
