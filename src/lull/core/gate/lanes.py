"""Waiting messages, grouped into lanes that the rules treat alike.

There are only a few lanes however much is held, so no step has to look at every message.
"""

from collections import Counter
from typing import NamedTuple

from lull.core.gate.deadlines import Deadlines
from lull.core.ticket import Ticket


class LaneKey(NamedTuple):
    urgency: int
    requested: bool = False
    scheduled: bool = False
    reminder: bool = False
    at_break: bool = False
    own_wait: bool = False
    breaks_through: bool = False
    digest_only: bool = False
    during_focus: bool = False

    @property
    def is_alarm(self) -> bool:
        return self.urgency == 5 or self.breaks_through

    @property
    def is_urgent(self) -> bool:
        return self.urgency >= 4 or self.breaks_through

    @property
    def is_free(self) -> bool:
        return self.is_urgent or self.requested or self.scheduled or self.reminder


class Lane:
    def __init__(self, traits: LaneKey) -> None:
        self.traits = traits
        self.tickets: dict[str, Ticket] = {}
        self.senders: Counter[str] = Counter()
        self.arrivals = Deadlines()
        self.own_limits = Deadlines()

    def add(self, ticket: Ticket) -> None:
        self.tickets[ticket.id] = ticket
        self.senders[ticket.sender] += 1
        self.arrivals.set(ticket.id, ticket.waiting_since)
        if ticket.max_wait is not None:
            self.own_limits.set(ticket.id, ticket.waiting_since + ticket.max_wait)

    def remove(self, id: str) -> None:
        sender = self.tickets.pop(id).sender
        self.senders[sender] -= 1
        if not self.senders[sender]:
            del self.senders[sender]
        self.arrivals.discard(id)
        self.own_limits.discard(id)


class Lanes:
    def __init__(self) -> None:
        self.lanes: dict[LaneKey, Lane] = {}
        self._lane_of: dict[str, Lane] = {}
        self._parked: dict[str, tuple[Ticket, LaneKey]] = {}
        self._after_meeting: dict[str, tuple[Ticket, LaneKey]] = {}
        self.wakings = Deadlines()

    def lane_of(self, id: str) -> Lane | None:
        return self._lane_of.get(id)

    def add(self, ticket: Ticket, traits: LaneKey) -> None:
        lane = self.lanes.get(traits) or self.lanes.setdefault(traits, Lane(traits))
        lane.add(ticket)
        self._lane_of[ticket.id] = lane

    def park(self, ticket: Ticket, traits: LaneKey, until: float | None) -> None:
        """Keep it out of the lanes until a time or, with None, until the meeting is over."""
        if until is None:
            self._after_meeting[ticket.id] = (ticket, traits)
        else:
            self._parked[ticket.id] = (ticket, traits)
            self.wakings.set(ticket.id, until)

    def wake(self, now: float, time_present: float, in_meeting: bool) -> None:
        for id in self.wakings.pop_due(now):
            ticket, traits = self._parked.pop(id)
            # A delayed message waits from its time on, which comes sooner on this clock if the user was away.
            ticket.waiting_since = min(ticket.waiting_since, time_present)
            self.add(ticket, traits)
        while self._after_meeting and not in_meeting:
            self.add(*self._after_meeting.popitem()[1])

    def remove(self, id: str) -> None:
        if lane := self._lane_of.pop(id, None):
            lane.remove(id)
            if not lane.tickets:
                del self.lanes[lane.traits]
        self._parked.pop(id, None)
        self._after_meeting.pop(id, None)
        self.wakings.discard(id)

    def empty(self, lane: Lane) -> list[Ticket]:
        del self.lanes[lane.traits]
        for id in lane.tickets:
            del self._lane_of[id]
        return list(lane.tickets.values())
