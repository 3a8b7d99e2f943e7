"""Waiting messages, grouped into lanes that the rules treat alike.

There are only a few lanes however much is held, so no step has to look at every message.
"""

from collections import Counter
from typing import NamedTuple

from lull.core.gate.deadlines import Deadlines
from lull.core.ticket import PromptKind, Ticket


class LaneKey(NamedTuple):
    """All that the rules need to know of a message, apart from how long it has waited."""

    urgency: int
    requested: bool = False
    scheduled: bool = False
    reminder: bool = False
    at_break: bool = False
    has_max_wait: bool = False
    breaks_through: bool = False
    digest_only: bool = False
    during_focus: bool = False
    from_lull: bool = False
    prompt: PromptKind | None = None
    tried: bool = False

    @property
    def is_alarm(self) -> bool:
        return self.urgency == 5 or self.breaks_through

    @property
    def is_urgent(self) -> bool:
        return self.urgency >= 4 or self.breaks_through

    @property
    def needs_no_budget(self) -> bool:
        return self.is_urgent or self.requested or self.scheduled or self.reminder

    @property
    def is_advice(self) -> bool:
        """Lull's own, and unasked. Urgency 1 is left out, as it never causes a pop-up."""
        return self.from_lull and self.urgency > 1 and not self.needs_no_budget


class Lane:
    """The waiting messages that share a key."""

    def __init__(self, key: LaneKey) -> None:
        self.key = key
        self.tickets: dict[str, Ticket] = {}
        self.senders: Counter[str] = Counter()
        self.arrivals = Deadlines()
        self.max_waits = Deadlines()

    def add(self, ticket: Ticket) -> None:
        self.tickets[ticket.id] = ticket
        self.senders[ticket.sender] += 1
        self.arrivals.set(ticket.id, ticket.waiting_since)
        if ticket.max_wait is not None:
            self.max_waits.set(ticket.id, ticket.waiting_since + ticket.max_wait)

    def remove(self, id: str) -> None:
        sender = self.tickets.pop(id).sender
        self.senders[sender] -= 1
        if not self.senders[sender]:
            del self.senders[sender]
        self.arrivals.discard(id)
        self.max_waits.discard(id)


class Lanes:
    """Every lane, and the parked messages, which the rules do not see until they wake."""

    def __init__(self) -> None:
        self.by_key: dict[LaneKey, Lane] = {}
        self._lane_of: dict[str, Lane] = {}
        self._parked: dict[str, tuple[Ticket, LaneKey]] = {}
        self._after_meeting: dict[str, tuple[Ticket, LaneKey]] = {}
        self.wake_times = Deadlines()

    def lane_of(self, id: str) -> Lane | None:
        return self._lane_of.get(id)

    def add(self, ticket: Ticket, key: LaneKey) -> None:
        lane = self.by_key.get(key) or self.by_key.setdefault(key, Lane(key))
        lane.add(ticket)
        self._lane_of[ticket.id] = lane

    def park(self, ticket: Ticket, key: LaneKey, until: float | None) -> None:
        """Keep it out of the lanes until a time or, with None, until the meeting is over."""
        if until is None:
            self._after_meeting[ticket.id] = (ticket, key)
        else:
            self._parked[ticket.id] = (ticket, key)
            self.wake_times.set(ticket.id, until)

    def wake(self, now: float, time_present: float, in_meeting: bool) -> None:
        for id in self.wake_times.pop_due(now):
            ticket, key = self._parked.pop(id)
            # A delayed message starts waiting now. `time_present` lags its estimate if the user was away meanwhile.
            ticket.waiting_since = min(ticket.waiting_since, time_present)
            if ticket.after_meeting:  # Its sender's mute has ended, but the meeting may not have.
                self.park(ticket, key, None)
            else:
                self.add(ticket, key)
        while self._after_meeting and not in_meeting:
            self.add(*self._after_meeting.popitem()[1])

    def remove(self, id: str) -> None:
        if lane := self._lane_of.pop(id, None):
            lane.remove(id)
            if not lane.tickets:
                del self.by_key[lane.key]
        self._parked.pop(id, None)
        self._after_meeting.pop(id, None)
        self.wake_times.discard(id)

    def take_oldest(self, lane: Lane) -> Ticket:
        ticket = next(iter(lane.tickets.values()))
        self.remove(ticket.id)
        return ticket

    def take(self, lane: Lane) -> list[Ticket]:
        del self.by_key[lane.key]
        for id in lane.tickets:
            del self._lane_of[id]
        return list(lane.tickets.values())
