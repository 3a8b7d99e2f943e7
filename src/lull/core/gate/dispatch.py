"""Sends what the rules let go to the screen or the phone, and takes in the channels' answers."""

from dataclasses import replace

from lull.core.context.state import Context
from lull.core.gate.channels import Outlet, Outlets
from lull.core.gate.held import Holdings
from lull.core.gate.rules import ORDINARY, Action, Moment, judge, open_break, state_hold, why_waiting
from lull.core.gate.send_queue import Bundle, Courier
from lull.core.step import Change, Delivery, Step
from lull.core.ticket import Ticket
from lull.core.vocabulary import LONG_AGO, NEVER, Mode, State, Status

PHONE_CONFIRMS_WITHIN = 120.0


class Dispatcher:
    def __init__(self, holdings: Holdings, outlets: Outlets, context: Context) -> None:
        self.holdings = holdings
        self.deadline = NEVER
        self._outlets = outlets
        self._context = context
        self._couriers = (holdings.to_screen, holdings.to_phone)
        self._shown_unattended = {id for id in holdings.paging if id not in holdings.held}
        self._pages_shown_at: dict[str, float] = {}
        """The user may have just walked off, so a page counts as seen only once there is input after it."""

    def advance(self, moment: Moment, step: Step) -> None:
        holdings, now = self.holdings, moment.now
        for delivery, overdue_at in self._awaited():
            if now >= overdue_at:
                self.fail(delivery.id, "The channel did not confirm it in time.", step)
        for courier in self._couriers:
            courier.deadline = NEVER
            courier.backlog.wake(now, moment.present_clock, moment.situation.state == State.IN_MEETING)
        holdings.expire(step)
        if self._pages_shown_at:
            self._settle_pages_seen(step)

        screen, watched = self._outlets.screen(now)
        self._track_starvation(moment, watched)
        if screen and (bundle := holdings.to_screen.collect(moment, urgent_only=not watched)):
            self._send(holdings.to_screen, screen, bundle, watched, step)
        if watched and moment.situation.desk:
            self._leave_phone_alone(step)
        elif holdings.paging:
            self._page(replace(moment, for_phone=True), step)

        self.deadline = min(
            holdings.expiries.first(),
            self._outlets.next_retry(now),
            *(overdue_at for _, overdue_at in self._awaited()),
            *(min(courier.deadline, courier.backlog.wakings.first()) for courier in self._couriers),
        )

    def show_everything(self, moment: Moment, step: Step) -> None:
        screen, _ = self._outlets.screen(moment.now)
        if screen and (bundle := self.holdings.to_screen.collect_everything(moment)):
            self._send(self.holdings.to_screen, screen, bundle, True, step)

    def confirm(self, delivery_id: str, step: Step) -> None:
        holdings = self.holdings
        if not (found := self._find(delivery_id)):
            return
        courier, delivery = found
        self._outlets.worked(delivery.channel)
        holdings.ledger.spent += delivery.costs
        step.ledger_changed = True
        for ticket in courier.land(delivery, confirmed=True):
            if courier is holdings.to_phone:
                self._reached_phone(ticket, delivery, step)
                continue
            if delivery.attended and ticket.paging and holdings.traits(ticket).breaks_through:
                self._pages_shown_at[ticket.id] = delivery.at
            elif delivery.attended:
                holdings.stop_paging(ticket)
            elif ticket.paging:
                self._shown_unattended.add(ticket.id)
            holdings.close(ticket, Status.DELIVERED, delivery.reasons[ticket.id], step, delivery.id)

    def fail(self, delivery_id: str, cause: str, step: Step) -> None:
        if not (found := self._find(delivery_id)):
            return
        courier, delivery = found
        first_failure = self._outlets.failed(delivery.channel, step.at)
        for ticket in courier.land(delivery, confirmed=False):
            self.holdings.queue(ticket, courier)
            if first_failure and ticket.status == Status.HELD:
                step.changes.append(Change(ticket, Status.HELD, f"{cause} Lull will try again."))

    def abandon(self, channel: str, step: Step) -> None:
        for delivery, _ in self._awaited():
            if delivery.channel == channel:
                self.fail(delivery.id, "The channel closed before it confirmed.", step)

    def why_held(self, ticket: Ticket, moment: Moment) -> str:
        courier = self.holdings.to_screen
        if ticket.id in courier.carrying or ticket.id in self.holdings.to_phone.carrying:
            return "It is on its way."
        lane = courier.backlog.lane_of(ticket.id)
        if lane is None:
            return self.holdings.why_parked(ticket, moment.now)
        verdict = judge(lane, moment)
        if verdict.action != Action.GO:
            return why_waiting(verdict, ticket, lane.traits, moment)
        screen, watched = self._outlets.screen(moment.now)
        if not (watched or lane.traits.is_urgent or moment.situation.desk or moment.situation.blind):
            return "It waits until you are at a desk."
        if screen is None or not (watched or lane.traits.is_urgent):
            return "No channel can show it: there is no unlocked desktop with pop-ups, and no open cockpit."
        return "There is at most one delivery a minute. It goes with the next."

    def _page(self, moment: Moment, step: Step) -> None:
        phone = self._outlets.phone(moment.now)
        if phone and (bundle := self.holdings.to_phone.collect(moment)):
            self._send(self.holdings.to_phone, phone, bundle, False, step)

    def _reached_phone(self, ticket: Ticket, delivery: Delivery, step: Step) -> None:
        holdings = self.holdings
        self._shown_unattended.discard(ticket.id)
        self._pages_shown_at.pop(ticket.id, None)
        if holdings.traits(ticket).breaks_through:
            holdings.queue(ticket, holdings.to_phone, step.at + holdings.settings.phone.repeat_every)
        else:
            holdings.stop_paging(ticket)
        if ticket.status == Status.HELD:
            reason = f"Sent to your phone. {delivery.reasons[ticket.id]}"
            holdings.close(ticket, Status.DELIVERED, reason, step, delivery.id)
        else:
            step.changes.append(Change(ticket, ticket.status, None))

    def _leave_phone_alone(self, step: Step) -> None:
        """Back at the desk, the user sees the pop-ups that stayed on screen."""
        while self._shown_unattended:
            ticket = self.holdings.paging.get(self._shown_unattended.pop())
            if ticket and not self.holdings.traits(ticket).breaks_through:
                self.holdings.stop_repeating(ticket.id, step)

    def _settle_pages_seen(self, step: Step) -> None:
        input_at = max((device.input_at for device in self._context.presence.devices.values()), default=LONG_AGO)
        for id in [id for id, shown_at in self._pages_shown_at.items() if input_at > shown_at]:
            del self._pages_shown_at[id]
            self.holdings.stop_repeating(id, step)

    def _track_starvation(self, moment: Moment, watched: bool) -> None:
        ledger = self.holdings.ledger
        if not moment.budget_left:
            ledger.starved |= moment.mode != Mode.FOCUS
        elif ledger.starved and watched and self.holdings.to_screen.is_ready(moment):
            is_break = open_break(moment, LONG_AGO) is not None
            if is_break and not state_hold(ORDINARY, moment):
                ledger.starved = False
                self.holdings.end_reprieve(moment.now)

    def _send(self, courier: Courier, outlet: Outlet, bundle: Bundle, watched: bool, step: Step) -> None:
        ledger = self.holdings.ledger
        ledger.deliveries += 1
        doing, until = self._context.latest_hold
        was_held = any(ticket.created_at < until for ticket in bundle.tickets)
        delivery = Delivery(
            f"{round(step.at * 1000):x}-{ledger.deliveries}",
            outlet.name,
            outlet.device,
            step.at,
            bundle.tickets,
            bundle.reasons,
            while_you_were=doing if was_held else None,
            hide_text=step.situation.presenting,
            costs=bundle.costs,
            attended=watched and step.situation.desk is not None,
        )
        courier.send(delivery)
        step.deliveries.append(delivery)

    def _awaited(self) -> list[tuple[Delivery, float]]:
        """Each delivery in flight, and when it counts as failed."""
        limits = (self.holdings.settings.gate.confirm_within, PHONE_CONFIRMS_WITHIN)
        return [
            (delivery, delivery.at + limit)
            for courier, limit in zip(self._couriers, limits, strict=True)
            for delivery in courier.in_flight.values()
        ]

    def _find(self, delivery_id: str) -> tuple[Courier, Delivery] | None:
        for courier in self._couriers:
            if delivery := courier.in_flight.get(delivery_id):
                return courier, delivery
        return None
