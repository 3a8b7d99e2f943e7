"""Sends what the rules let go to the screen or the phone, and takes in the channels' answers."""

from dataclasses import replace

from lull.core.context.state import Context
from lull.core.gate.channels import ChannelState, OpenChannels
from lull.core.gate.held import HeldMessages
from lull.core.gate.rules import ORDINARY, Action, GateInput, judge, open_break, state_hold, why_waiting
from lull.core.gate.send_queue import Bundle, SendQueue
from lull.core.step import Change, Delivery, Step
from lull.core.ticket import Ticket
from lull.core.vocabulary import LONG_AGO, NEVER, Mode, State, Status

PHONE_CONFIRMS_WITHIN = 120.0


class Dispatcher:
    def __init__(self, messages: HeldMessages, channels: OpenChannels, context: Context) -> None:
        self.messages = messages
        self.deadline = NEVER
        self._channels = channels
        self._context = context
        self._queues = (messages.to_screen, messages.to_phone)
        self._shown_unattended = {id for id in messages.paging if id not in messages.held}
        self._pages_shown_at: dict[str, float] = {}
        """The user may have just walked off, so a page counts as seen only once there is input after it."""

    def advance(self, moment: GateInput, step: Step) -> None:
        messages, now = self.messages, moment.now
        for delivery, overdue_at in self._awaited():
            if now >= overdue_at:
                self.fail(delivery.id, "The channel did not confirm it in time.", step)
        for queue in self._queues:
            queue.deadline = NEVER
            queue.backlog.wake(now, moment.time_present, moment.situation.state == State.IN_MEETING)
        messages.expire(step)
        if self._pages_shown_at:
            self._settle_pages_seen(step)

        screen, watched = self._channels.screen(now)
        self._track_exhausted_budget(moment, watched)
        if screen and (bundle := messages.to_screen.collect(moment, urgent_only=not watched)):
            self._send(messages.to_screen, screen, bundle, watched, step)
        if watched and moment.situation.desk:
            self._leave_phone_alone(step)
        elif messages.paging:
            self._page(replace(moment, for_phone=True), step)

        self.deadline = min(
            messages.expiries.first(),
            self._channels.next_retry(now),
            *(overdue_at for _, overdue_at in self._awaited()),
            *(min(queue.deadline, queue.backlog.wakings.first()) for queue in self._queues),
        )

    def show_everything(self, moment: GateInput, step: Step) -> None:
        screen, _ = self._channels.screen(moment.now)
        if screen and (bundle := self.messages.to_screen.collect_everything(moment)):
            self._send(self.messages.to_screen, screen, bundle, True, step)

    def confirm(self, delivery_id: str, step: Step) -> None:
        messages = self.messages
        if not (found := self._find(delivery_id)):
            return
        queue, delivery = found
        self._channels.worked(delivery.channel)
        messages.saved.spent += delivery.costs
        step.ledger_changed = True
        for ticket in queue.land(delivery, confirmed=True):
            if queue is messages.to_phone:
                self._reached_phone(ticket, delivery, step)
                continue
            if delivery.attended and ticket.paging and messages.traits(ticket).breaks_through:
                self._pages_shown_at[ticket.id] = delivery.at
            elif delivery.attended:
                messages.stop_paging(ticket)
            elif ticket.paging:
                self._shown_unattended.add(ticket.id)
            messages.close(ticket, Status.DELIVERED, delivery.reasons[ticket.id], step, delivery.id)

    def fail(self, delivery_id: str, cause: str, step: Step) -> None:
        if not (found := self._find(delivery_id)):
            return
        queue, delivery = found
        first_failure = self._channels.failed(delivery.channel, step.at)
        for ticket in queue.land(delivery, confirmed=False):
            self.messages.queue(ticket, queue)
            if first_failure and ticket.status == Status.HELD:
                step.changes.append(Change(ticket, Status.HELD, f"{cause} Lull will try again."))

    def abandon(self, channel: str, step: Step) -> None:
        for delivery, _ in self._awaited():
            if delivery.channel == channel:
                self.fail(delivery.id, "The channel closed before it confirmed.", step)

    def why_held(self, ticket: Ticket, moment: GateInput) -> str:
        queue = self.messages.to_screen
        if ticket.id in queue.carrying or ticket.id in self.messages.to_phone.carrying:
            return "It is on its way."
        lane = queue.backlog.lane_of(ticket.id)
        if lane is None:
            return self.messages.why_parked(ticket, moment.now)
        verdict = judge(lane, moment)
        if verdict.action != Action.GO:
            return why_waiting(verdict, ticket, lane.traits, moment)
        screen, watched = self._channels.screen(moment.now)
        if not (watched or lane.traits.is_urgent or moment.situation.desk or moment.situation.blind):
            return "It waits until you are at a desk."
        if screen is None or not (watched or lane.traits.is_urgent):
            return "No channel can show it: there is no unlocked desktop with pop-ups, and no open cockpit."
        return "There is at most one delivery a minute. It goes with the next."

    def _page(self, moment: GateInput, step: Step) -> None:
        phone = self._channels.phone(moment.now)
        if phone and (bundle := self.messages.to_phone.collect(moment)):
            self._send(self.messages.to_phone, phone, bundle, False, step)

    def _reached_phone(self, ticket: Ticket, delivery: Delivery, step: Step) -> None:
        messages = self.messages
        self._shown_unattended.discard(ticket.id)
        self._pages_shown_at.pop(ticket.id, None)
        if messages.traits(ticket).breaks_through:
            messages.queue(ticket, messages.to_phone, step.at + messages.settings.phone.repeat_every)
        else:
            messages.stop_paging(ticket)
        if ticket.status == Status.HELD:
            reason = f"Sent to your phone. {delivery.reasons[ticket.id]}"
            messages.close(ticket, Status.DELIVERED, reason, step, delivery.id)
        else:
            step.changes.append(Change(ticket, ticket.status, None))

    def _leave_phone_alone(self, step: Step) -> None:
        """Back at the desk, the user sees the pop-ups that stayed on screen."""
        while self._shown_unattended:
            ticket = self.messages.paging.get(self._shown_unattended.pop())
            if ticket and not self.messages.traits(ticket).breaks_through:
                self.messages.stop_repeating(ticket.id, step)

    def _settle_pages_seen(self, step: Step) -> None:
        input_at = max((device.input_at for device in self._context.presence.devices.values()), default=LONG_AGO)
        for id in [id for id, shown_at in self._pages_shown_at.items() if input_at > shown_at]:
            del self._pages_shown_at[id]
            self.messages.stop_repeating(id, step)

    def _track_exhausted_budget(self, moment: GateInput, watched: bool) -> None:
        saved = self.messages.saved
        if not moment.budget_left:
            saved.budget_exhausted |= moment.mode != Mode.FOCUS
        elif saved.budget_exhausted and watched and self.messages.to_screen.is_ready(moment):
            is_break = open_break(moment, LONG_AGO) is not None
            if is_break and not state_hold(ORDINARY, moment):
                saved.budget_exhausted = False
                self.messages.end_reprieve(moment.now)

    def _send(self, queue: SendQueue, channel: ChannelState, bundle: Bundle, watched: bool, step: Step) -> None:
        saved = self.messages.saved
        saved.deliveries += 1
        doing, until = self._context.latest_hold
        was_held = any(ticket.created_at < until for ticket in bundle.tickets)
        delivery = Delivery(
            f"{round(step.at * 1000):x}-{saved.deliveries}",
            channel.name,
            channel.device,
            step.at,
            bundle.tickets,
            bundle.reasons,
            while_you_were=doing if was_held else None,
            hide_text=step.situation.presenting,
            costs=bundle.costs,
            attended=watched and step.situation.desk is not None,
        )
        queue.send(delivery)
        step.deliveries.append(delivery)

    def _awaited(self) -> list[tuple[Delivery, float]]:
        """Each delivery in flight, and when it counts as failed."""
        limits = (self.messages.settings.gate.confirm_within, PHONE_CONFIRMS_WITHIN)
        return [
            (delivery, delivery.at + limit)
            for queue, limit in zip(self._queues, limits, strict=True)
            for delivery in queue.in_flight.values()
        ]

    def _find(self, delivery_id: str) -> tuple[SendQueue, Delivery] | None:
        for queue in self._queues:
            if delivery := queue.in_flight.get(delivery_id):
                return queue, delivery
        return None
