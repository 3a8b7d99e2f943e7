"""Sends what the rules let go to the screen or the phone, and takes in the channels' answers."""

from dataclasses import replace

from lull.core.context.state import Context
from lull.core.gate.cadence import Cadence
from lull.core.gate.channels import ChannelState, OpenChannels
from lull.core.gate.held import TEST_TRIED, TRIED, HeldMessages
from lull.core.gate.rules import ORDINARY, Action, GateInput, judge, open_break, state_hold, why_waiting
from lull.core.gate.send_queue import Bundle, SendQueue
from lull.core.gate.senders import lane_key
from lull.core.step import Change, Delivery, Step
from lull.core.ticket import Ticket
from lull.core.vocabulary import LONG_AGO, NEVER, Mode, State, Status

PHONE_CONFIRMS_WITHIN = 120.0
RETRY_UNSAVED_AFTER = 1.0


class Dispatcher:
    """Makes deliveries of held messages, and follows each until its channel confirms it or fails."""

    def __init__(self, messages: HeldMessages, channels: OpenChannels, context: Context) -> None:
        self.messages = messages
        self.cadence = Cadence()
        self.deadline = NEVER
        self._channels = channels
        self._context = context
        self._pager = messages.pager
        self._queues = (messages.to_screen, messages.pager.queue)
        self._paused_until = LONG_AGO

    def advance(self, inputs: GateInput, step: Step) -> None:
        """One pass of the gate, in the order that its stages must run."""
        self._fail_overdue(step)
        self.messages.apply_sender_rules(step)
        self._wake_parked(inputs)
        self.messages.expire(step)
        self._end_pages_seen(step)
        screen, watched = self._channels.screen(inputs.now)
        self._track_exhausted_budget(inputs, watched)
        if inputs.now >= self._paused_until:
            self._send_test(inputs, step)
            if not watched:
                self._try_unconfirmed(inputs, step, has_screen=screen is not None)
            self._send_to_screen(screen, watched, inputs, step)
            self._send_to_phone(watched, inputs, step)
        self.deadline = self._next_deadline(inputs.now)

    def show_everything(self, inputs: GateInput, step: Step) -> None:
        screen, watched = self._channels.screen(inputs.now)
        unconfirmed, is_at_desk = self._channels.screen(inputs.now, unconfirmed=True)
        if not watched and (is_at_desk or not screen):
            screen = unconfirmed
        if screen and (bundle := self.messages.to_screen.collect_everything(inputs)):
            self._send(self.messages.to_screen, screen, bundle, True, step)

    def confirm(self, delivery_id: str, step: Step) -> None:
        messages = self.messages
        if not (found := self._find(delivery_id)):
            return
        queue, delivery = found
        self._channels.worked(delivery.channel)
        has_ordinary = not all(lane_key(ticket, messages.settings).needs_no_budget for ticket in delivery.tickets)
        self.cadence.count_popup(len(delivery.tickets), has_ordinary, messages.saved.time_present)
        if self._channels.is_unconfirmed(delivery.channel):
            queue.last_try = delivery.at
            for ticket in queue.finish(delivery, confirmed=False):
                messages.mark_tried(ticket, delivery.id, step)
            return
        messages.saved.spent += delivery.costs
        step.confirmed = delivery.id
        step.ledger_changed = True
        for ticket in queue.finish(delivery, confirmed=True):
            if queue is self._pager.queue:
                self._reached_phone(ticket, delivery, step)
            else:
                self._pager.shown(ticket, delivery)
                messages.mark_delivered(ticket, delivery.reasons[ticket.id], delivery.id, step)

    def fail(self, delivery_id: str, cause: str, step: Step) -> None:
        if not (found := self._find(delivery_id)):
            return
        queue, delivery = found
        self._channels.failed(delivery.channel, step.at)
        for ticket in queue.finish(delivery, confirmed=False):
            queue.add(ticket)
            self.messages.record_failure(ticket, cause, step)

    def close_channel(self, channel: str, step: Step) -> None:
        for delivery, _ in self._in_flight():
            if delivery.channel == channel:
                self.fail(delivery.id, "The channel closed before it confirmed.", step)
        self._channels.close(channel, step.at)

    def take_back(self, delivery_id: str, now: float) -> None:
        """The delivery could not be stored, so it was never sent. Its channel is not at fault."""
        if found := self._find(delivery_id):
            queue, delivery = found
            for ticket in queue.finish(delivery, confirmed=False):
                queue.add(ticket)
            # Or every step would bundle all that is held again, for as long as the disk is full.
            self._paused_until = now + RETRY_UNSAVED_AFTER

    def adopt_in_flight(self, old: "Dispatcher", now: float) -> None:
        for queue, old_queue in zip(self._queues, old._queues, strict=True):
            queue.adopt_in_flight(old_queue, now)

    def why_held(self, ticket: Ticket, inputs: GateInput) -> str:
        queue = self.messages.to_screen
        if ticket.id in queue.delivery_of or ticket.id in self._pager.queue.delivery_of:
            return "It is on its way."
        if ticket.tried and ticket.is_test:
            return TEST_TRIED
        lane = queue.lanes.lane_of(ticket.id)
        if lane is None:
            return self.messages.why_parked(ticket, inputs.now)
        screen, watched = self._channels.screen(inputs.now)
        if not watched and ticket.tried:
            return TRIED
        if not watched and (unconfirmed := self._channels.screen(inputs.now, unconfirmed=True))[0]:
            screen, watched = unconfirmed
        ruling = judge(lane, inputs)
        if ruling.action != Action.GO:
            return why_waiting(ruling, ticket, lane.key, inputs)
        if not (watched or lane.key.is_urgent or inputs.situation.desk or inputs.situation.blind):
            return "It waits until you are at a desk."
        if screen is None or not (watched or lane.key.is_urgent):
            return "No channel can show it: there is no unlocked desktop with pop-ups, and no open cockpit."
        return "There is at most one delivery a minute. It goes with the next."

    def _fail_overdue(self, step: Step) -> None:
        for delivery, overdue_at in self._in_flight():
            if step.at >= overdue_at:
                self.fail(delivery.id, "The channel did not confirm it in time.", step)

    def _wake_parked(self, inputs: GateInput) -> None:
        for queue in self._queues:
            queue.deadline = NEVER
            queue.lanes.wake(inputs.now, inputs.time_present, inputs.situation.state == State.IN_MEETING)

    def _end_pages_seen(self, step: Step) -> None:
        if self._pager.tickets:
            devices = self._context.presence.devices.values()
            self._pager.saw_input(max((device.input_at for device in devices), default=LONG_AGO), step)

    def _send_test(self, inputs: GateInput, step: Step) -> None:
        """To an unconfirmed screen at the desk it goes at once and alone, so that the answer is about that screen.

        To any other it goes when the rules say, but without the spacing, as the user may be trying again.
        """
        if not (test := self.messages.due_test()):
            return
        screen, watched = self._channels.screen(step.at, unconfirmed=True)
        lane = self.messages.to_screen.lanes.lane_of(test.id)
        if not watched and lane and judge(lane, inputs).action == Action.GO:
            screen, watched = self._channels.screen(step.at)
        if screen and watched:
            if test.paging:
                self._pager.stop_and_record(test, step)
            self.messages.to_screen.remove(test.id)
            bundle = Bundle([test], {test.id: "You asked for a test."}, costs=False)
            self._send(self.messages.to_screen, screen, bundle, watched, step)

    def _try_unconfirmed(self, inputs: GateInput, step: Step, has_screen: bool) -> None:
        """No screen that counts is in front of the user, so one that may be showing nothing gets each message once."""
        queue = self.messages.to_screen
        screen, watched = self._channels.screen(inputs.now, unconfirmed=True)
        if screen is None or (has_screen and not watched):
            return
        if bundle := queue.collect(inputs, urgent_only=not watched, untried_only=True):
            self._send(queue, screen, bundle, watched, step)

    def _send_to_screen(self, screen: ChannelState | None, watched: bool, inputs: GateInput, step: Step) -> None:
        if screen and (bundle := self.messages.to_screen.collect(inputs, urgent_only=not watched)):
            self._send(self.messages.to_screen, screen, bundle, watched, step)

    def _send_to_phone(self, screen_is_watched: bool, inputs: GateInput, step: Step) -> None:
        pager = self._pager
        if not pager.tickets:
            return
        if screen_is_watched and inputs.situation.desk:
            pager.back_at_desk(step)
            return
        phone = self._channels.phone(inputs.now)
        if phone and (bundle := pager.queue.collect(replace(inputs, for_phone=True))):
            self._send(pager.queue, phone, bundle, False, step)

    def _next_deadline(self, now: float) -> float:
        return min(
            self.messages.expiries.first(),
            self._channels.next_retry(now),
            *(overdue_at for _, overdue_at in self._in_flight()),
            *(min(queue.deadline, queue.lanes.wake_times.first()) for queue in self._queues),
        )

    def _reached_phone(self, ticket: Ticket, delivery: Delivery, step: Step) -> None:
        self._pager.sent_to_phone(ticket, step.at)
        if ticket.status == Status.HELD:
            self.messages.mark_delivered(
                ticket, f"Sent to your phone. {delivery.reasons[ticket.id]}", delivery.id, step
            )
        else:
            step.changes.append(Change(ticket, ticket.status, None))

    def _track_exhausted_budget(self, inputs: GateInput, watched: bool) -> None:
        """Messages that need budget do not expire between its running out and the first break after the refill."""
        saved = self.messages.saved
        if not inputs.budget_left:
            saved.budget_exhausted |= inputs.mode != Mode.FOCUS
        elif saved.budget_exhausted and watched and self.messages.to_screen.is_ready(inputs):
            is_free = open_break(inputs, LONG_AGO) and not self.cadence.is_too_soon(0.0, inputs.time_present)
            is_break = is_free or inputs.situation.blind
            if is_break and not state_hold(ORDINARY, inputs):
                saved.budget_exhausted = False
                self.messages.resume_expiries(inputs.now)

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

    def _in_flight(self) -> list[tuple[Delivery, float]]:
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
