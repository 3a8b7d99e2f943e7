"""Bundles waiting messages into deliveries, keeps them a minute apart, and tracks them until they are confirmed."""

from collections.abc import Iterable
from typing import NamedTuple

from lull.core.gate.deadlines import Deadlines
from lull.core.gate.lanes import Lane, Lanes
from lull.core.gate.rules import Action, GateInput, Ruling, costs_touchpoint, judge, why_sent
from lull.core.gate.senders import lane_key, muted_until
from lull.core.step import Delivery
from lull.core.ticket import Ticket
from lull.core.vocabulary import LONG_AGO, NEVER, State
from lull.settings.schema import Settings

PROMPT_SPACING = 3.0
"""A blocked agent does not wait out the minute between deliveries."""


class Bundle(NamedTuple):
    tickets: list[Ticket]
    reasons: dict[str, str]
    costs: bool


class SendQueue:
    """The messages bound for the screen, or those for the phone. Each is parked, in a lane, or in flight."""

    def __init__(self, settings: Settings, expiries: Deadlines) -> None:
        self.settings = settings
        self.lanes = Lanes()
        self.in_flight: dict[str, Delivery] = {}
        self.delivery_of: dict[str, str] = {}
        """For each message in flight, the id of its delivery."""
        self.last_delivery = LONG_AGO
        self.last_try = LONG_AGO
        """When an unconfirmed channel last took a pop-up."""
        self.deadline = NEVER
        self._last_alarm: dict[str, float] = {}
        self._expiries = expiries

    def add(self, ticket: Ticket, not_before: float = LONG_AGO) -> None:
        key = lane_key(ticket, self.settings)
        until = max(not_before, ticket.not_before or LONG_AGO, muted_until(ticket, self.settings))
        if until > LONG_AGO or ticket.after_meeting:
            self.lanes.park(ticket, key, until if until > LONG_AGO else None)
        else:
            self.lanes.add(ticket, key)
        # Set each time, because an expiry that comes while the message is in flight is skipped.
        if ticket.expires_at is not None:
            self._expiries.set(ticket.id, ticket.expires_at)

    def reconfigure(self, settings: Settings, tickets: Iterable[Ticket]) -> None:
        """Sort the tickets into lanes again, as the rules for their senders may have changed."""
        self.settings = settings
        for ticket in tickets:
            self.requeue(ticket)

    def requeue(self, ticket: Ticket) -> None:
        if ticket.id not in self.delivery_of:
            self.remove(ticket.id)
            self.add(ticket)

    def is_ready(self, inputs: GateInput) -> bool:
        return not self.in_flight and inputs.now >= self.last_delivery + inputs.settings.spacing

    def collect(self, inputs: GateInput, urgent_only: bool = False, untried_only: bool = False) -> Bundle | None:
        """Take what should go now, with all that may ride along. Brings `deadline` forward for what stays."""
        lanes = [lane for lane in self.lanes.by_key.values() if lane.key.is_urgent or not urgent_only]
        rulings = [(lane, judge(lane, inputs)) for lane in lanes if not (untried_only and lane.key.tried)]
        due_now = [(lane, ruling) for lane, ruling in rulings if ruling.action == Action.GO]
        if not due_now:
            if inputs.situation.state != State.AWAY:
                due = min((ruling.due for _, ruling in rulings), default=NEVER)
                due = min(due, inputs.cadence.next_bundle(inputs.time_present))  # A break may still be open then.
                self.deadline = min(self.deadline, inputs.now + due - inputs.time_present)
            return None
        ready = [(lane, ruling) for lane, ruling in due_now if self._may_send(lane, inputs)]
        if not ready:
            # A prompt that is not due yet may go before the lanes that are.
            waits = [self._ready_at(lane, inputs) for lane, _ in due_now]
            waits += [
                inputs.now + ruling.due - inputs.time_present
                for lane, ruling in rulings
                if lane.key.prompt and ruling.action != Action.GO and inputs.situation.state != State.AWAY
            ]
            self.deadline = NEVER if self.in_flight else min(self.deadline, *waits)
            return None
        if all(lane.key.prompt == "approval" for lane, _ in ready):
            return self._take_alone(*ready[0], inputs)

        rulings = [(lane, ruling) for lane, ruling in rulings if lane.key.prompt != "approval"]
        left_behind = (
            {Action.HOLD} if any(lane.key.scheduled for lane, _ in due_now) else {Action.HOLD, Action.JOIN_REPORT}
        )
        return self._take([(lane, ruling) for lane, ruling in rulings if ruling.action not in left_behind], inputs)

    def collect_everything(self, inputs: GateInput) -> Bundle | None:
        if not self.lanes.by_key:
            return None
        asked = Ruling(Action.GO, "You asked to see everything.")
        return self._take([(lane, asked) for lane in self.lanes.by_key.values()], inputs)._replace(costs=False)

    def send(self, delivery: Delivery) -> None:
        self.in_flight[delivery.id] = delivery
        self.delivery_of.update((ticket.id, delivery.id) for ticket in delivery.tickets)

    def adopt_in_flight(self, old: "SendQueue", now: float) -> None:
        """Go on waiting for the old queue's deliveries, as if they had been sent now."""
        self.in_flight, self.delivery_of = old.in_flight, old.delivery_of
        for delivery in self.in_flight.values():
            delivery.at = now
        for id in self.delivery_of:
            self.lanes.remove(id)

    def finish(self, delivery: Delivery, confirmed: bool) -> list[Ticket]:
        """Stop tracking the delivery. Returns its messages, less those that ended while it was in flight."""
        del self.in_flight[delivery.id]
        tickets = [ticket for ticket in delivery.tickets if self.delivery_of.get(ticket.id) == delivery.id]
        for ticket in tickets:
            del self.delivery_of[ticket.id]
            if not confirmed and self._last_alarm.get(ticket.sender) == delivery.at:
                del self._last_alarm[ticket.sender]
        if confirmed:
            self.last_delivery = max(self.last_delivery, delivery.at)
        return tickets

    def remove(self, id: str) -> None:
        self.lanes.remove(id)
        self.delivery_of.pop(id, None)

    def _ready_at(self, lane: Lane, inputs: GateInput) -> float:
        spacing = inputs.settings.spacing
        last = self.last_delivery if lane.key.tried else max(self.last_delivery, self.last_try)
        return last + (min(spacing, PROMPT_SPACING) if lane.key.prompt and lane.key.is_urgent else spacing)

    def _may_send(self, lane: Lane, inputs: GateInput) -> bool:
        is_ready = not self.in_flight and inputs.now >= self._ready_at(lane, inputs)
        return is_ready or (lane.key.prompt != "approval" and self._has_new_alarm(lane, inputs))

    def _take_alone(self, lane: Lane, ruling: Ruling, inputs: GateInput) -> Bundle:
        """A request to approve has a delivery of its own, so that its buttons stand under its whole command."""
        ticket = self.lanes.take_oldest(lane)
        return Bundle([ticket], {ticket.id: why_sent(ruling, ticket, lane.key, inputs)}, costs=False)

    def _has_new_alarm(self, lane: Lane, inputs: GateInput) -> bool:
        a_minute_ago = inputs.now - inputs.settings.spacing
        return lane.key.is_alarm and any(self._last_alarm.get(s, LONG_AGO) <= a_minute_ago for s in lane.senders)

    def _take(self, rulings: list[tuple[Lane, Ruling]], inputs: GateInput) -> Bundle:
        lanes = [lane for lane, _ in rulings]
        reasons = {
            ticket.id: why_sent(ruling, ticket, lane.key, inputs)
            for lane, ruling in rulings
            for ticket in lane.tickets.values()
        }
        a_minute_ago = inputs.now - inputs.settings.spacing
        self._last_alarm = {sender: at for sender, at in self._last_alarm.items() if at > a_minute_ago}
        self._last_alarm.update((s, inputs.now) for lane in lanes if lane.key.is_alarm for s in lane.senders)
        tickets = [ticket for lane in lanes for ticket in self.lanes.take(lane)]
        tickets.sort(key=lambda ticket: (-ticket.urgency, ticket.scheduled is None, ticket.created_at))
        return Bundle(tickets, reasons, costs=costs_touchpoint(rulings))
