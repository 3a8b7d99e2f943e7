"""Bundles a backlog into deliveries, keeps them a minute apart, and tracks them until they are confirmed."""

from typing import NamedTuple

from lull.core.gate.lanes import Lane, Lanes
from lull.core.gate.rules import Action, GateInput, Ruling, judge, why_sent
from lull.core.step import Delivery
from lull.core.ticket import Ticket
from lull.core.vocabulary import LONG_AGO, NEVER, State


class Bundle(NamedTuple):
    tickets: list[Ticket]
    reasons: dict[str, str]
    costs: bool


class SendQueue:
    def __init__(self) -> None:
        self.backlog = Lanes()
        self.in_flight: dict[str, Delivery] = {}
        self.carrying: dict[str, str] = {}
        """The delivery that each message in flight is in."""
        self.last_delivery = LONG_AGO
        self.deadline = NEVER
        self._last_alarm: dict[str, float] = {}

    def is_ready(self, moment: GateInput) -> bool:
        return not self.in_flight and moment.now >= self.last_delivery + moment.settings.spacing

    def collect(self, moment: GateInput, urgent_only: bool = False) -> Bundle | None:
        """Take what should go now, with all that may ride along. Sets `deadline` for what stays."""
        lanes = [lane for lane in self.backlog.lanes.values() if lane.traits.is_urgent or not urgent_only]
        verdicts = [(lane, judge(lane, moment)) for lane in lanes]
        leaders = [(lane, verdict) for lane, verdict in verdicts if verdict.action == Action.GO]
        if not leaders:
            if moment.situation.state != State.AWAY:
                due = min((verdict.due for _, verdict in verdicts), default=NEVER)
                self.deadline = moment.now + due - moment.time_present
            return None
        if not self.is_ready(moment) and not any(self._has_new_alarm(lane, moment) for lane, _ in leaders):
            self.deadline = NEVER if self.in_flight else self.last_delivery + moment.settings.spacing
            return None

        staying = (
            {Action.HOLD} if any(lane.traits.scheduled for lane, _ in leaders) else {Action.HOLD, Action.JOIN_REPORT}
        )
        return self._take([(lane, verdict) for lane, verdict in verdicts if verdict.action not in staying], moment)

    def collect_everything(self, moment: GateInput) -> Bundle | None:
        if not self.backlog.lanes:
            return None
        asked = Ruling(Action.GO, "You asked to see everything.")
        return self._take([(lane, asked) for lane in self.backlog.lanes.values()], moment)._replace(costs=False)

    def send(self, delivery: Delivery) -> None:
        self.in_flight[delivery.id] = delivery
        self.carrying.update((ticket.id, delivery.id) for ticket in delivery.tickets)

    def land(self, delivery: Delivery, confirmed: bool) -> list[Ticket]:
        """The delivery's messages, less those that ended on the way."""
        del self.in_flight[delivery.id]
        tickets = [ticket for ticket in delivery.tickets if self.carrying.get(ticket.id) == delivery.id]
        for ticket in tickets:
            del self.carrying[ticket.id]
            if not confirmed and self._last_alarm.get(ticket.sender) == delivery.at:
                del self._last_alarm[ticket.sender]
        if confirmed:
            self.last_delivery = max(self.last_delivery, delivery.at)
        return tickets

    def remove(self, id: str) -> None:
        self.backlog.remove(id)
        self.carrying.pop(id, None)

    def _has_new_alarm(self, lane: Lane, moment: GateInput) -> bool:
        a_minute_ago = moment.now - moment.settings.spacing
        return lane.traits.is_alarm and any(self._last_alarm.get(s, LONG_AGO) <= a_minute_ago for s in lane.senders)

    def _take(self, verdicts: list[tuple[Lane, Ruling]], moment: GateInput) -> Bundle:
        lanes = [lane for lane, _ in verdicts]
        reasons = {
            ticket.id: why_sent(verdict, ticket, lane.traits, moment)
            for lane, verdict in verdicts
            for ticket in lane.tickets.values()
        }
        a_minute_ago = moment.now - moment.settings.spacing
        self._last_alarm = {sender: at for sender, at in self._last_alarm.items() if at > a_minute_ago}
        self._last_alarm.update((s, moment.now) for lane in lanes if lane.traits.is_alarm for s in lane.senders)
        tickets = [ticket for lane in lanes for ticket in self.backlog.empty(lane)]
        tickets.sort(key=lambda ticket: (-ticket.urgency, ticket.scheduled is None, ticket.created_at))
        return Bundle(tickets, reasons, costs=not any(lane.traits.is_free for lane in lanes))
