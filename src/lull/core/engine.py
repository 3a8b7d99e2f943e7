"""The core's only entry point: an event and the time go in, and decisions come out as data."""

from collections.abc import Iterable, Sequence
from itertools import islice

from lull.core import edits, events, requests
from lull.core.ambient.model import AmbientModel
from lull.core.clock_changes import CLOCK_JITTER, SetBack, follow_jump, follow_set_back
from lull.core.context.state import BREAK_STAYS_OPEN, Context
from lull.core.gate.budget import Budget
from lull.core.gate.channels import OpenChannels
from lull.core.gate.dispatch import Dispatcher
from lull.core.gate.feedback import Feedback
from lull.core.gate.held import HeldMessages
from lull.core.gate.lifecycle import MessageEvent
from lull.core.gate.rules import ORDINARY, GateInput, at_once, open_break, state_hold
from lull.core.saved_state import SavedState
from lull.core.step import Change, Step
from lull.core.ticket import Ticket
from lull.core.timing.detector import Seam, SeamDetector
from lull.core.vocabulary import LONG_AGO, NEVER, Mode, Situation, State, Status
from lull.settings.schema import Settings

SEAM_STAYS_OPEN = 10.0

Sensed = (
    events.Tick
    | events.ClockJumped
    | events.Observed
    | events.SensorFailed
    | events.Telemetry
    | events.CalendarRead
    | events.Committed
    | events.Prompted
    | requests.AwaitBreak
)
Declared = requests.ChooseMode | requests.DeclareBlock | requests.EndMeeting | requests.ResumeMeeting
AboutMessages = (
    requests.Submit
    | requests.Withdraw
    | requests.MarkRead
    | requests.HoldAgain
    | requests.Dismiss
    | requests.Snooze
    | requests.Undismiss
    | requests.ApplyRules
    | requests.ShowEverything
)
FromChannels = requests.OpenChannel | requests.CloseChannel | requests.Confirm | requests.Fail
Event = Sensed | Declared | AboutMessages | FromChannels


class Engine:
    """Works out the user's state and decides what to deliver. It does no I/O and reads no clock.

    Call `step` with each event, and with a Tick when `deadline` comes. Store what a step returns before sending its
    deliveries, and answer each delivery with Confirm or Fail.
    """

    def __init__(self, settings: Settings, now: float) -> None:
        self.settings = settings
        self.saved = SavedState()
        self.context = Context(settings, self.saved)
        self.seams = SeamDetector(settings.timing)
        self.feedback = Feedback(settings.timing)
        self.ambient = AmbientModel(settings)
        self.now = self.deadline = now
        self.latest_set_back: SetBack | None = None
        self._was_stopped = False
        self._break_awaited_until = self._seam_open_until = LONG_AGO
        self._channels = OpenChannels(self.context.presence)
        self._rebuild_gate(())

    @property
    def situation(self) -> Situation:
        return self.context.situation

    @property
    def ledger(self) -> SavedState:
        """The released name of `saved`."""
        return self.saved

    @property
    def held(self) -> dict[str, Ticket]:
        return self._messages.held

    @property
    def is_break(self) -> bool:
        inputs = self._gate_input(None)
        is_eager = bool((self.situation.desk or self.situation.blind) and at_once(ORDINARY, inputs))
        is_open = is_eager or self.now < self._seam_open_until or open_break(inputs, LONG_AGO) is not None
        return is_open and not state_hold(ORDINARY, inputs)

    def restore(self, saved: SavedState, tickets: Iterable[Ticket]) -> None:
        """Replace the gate's state with the stored one. What was in flight passes the gate again."""
        self.saved = saved
        self.context.reconfigure(self.settings, saved)
        self._rebuild_gate(tickets)
        self._was_stopped = saved.last_step_at > 0

    def undo(self, steps: Sequence[Step], saved: SavedState, stored: Iterable[Ticket]) -> None:
        """Take back steps that could not be stored. `stored` has the store's tickets for their `changed_ids`."""
        self.saved = self._messages.saved = saved
        self.context.reconfigure(self.settings, saved)
        self.budget = Budget(self.settings, saved)
        for step in steps:
            for id in step.changed_ids:
                self._messages.discard(id)
        for step in steps:
            for delivery in step.deliveries:
                self._dispatcher.take_back(delivery.id, self.now)
        for ticket in stored:
            self._messages.restore(ticket)

    def reconfigure(self, settings: Settings) -> None:
        self.settings = settings
        self.context.reconfigure(settings, self.saved)
        self.seams.reconfigure(settings.timing)
        self.feedback.reconfigure(settings.timing)
        self.ambient.reconfigure(settings)
        self.budget = Budget(settings, self.saved)
        self._messages.reconfigure(settings)

    def edit(self, edit: edits.Edit, now: float) -> None:
        """Change what has been learned. Follow it with a Tick if it may change a decision."""
        if isinstance(edit, edits.AmbientUpkeep):
            edits.maintain_ambient(self.ambient, edit, now)
        elif isinstance(edit, edits.AmbientCorrection):
            edits.correct_ambient(self.ambient, edit, now)
        elif isinstance(edit, edits.TimingEdit):
            edits.edit_timing(self.seams, edit)
        else:
            edits.edit_feedback(self.feedback, edit)

    def sample_held(self, most: int) -> list[Ticket]:
        """The newest `most` overall and of each lane, so that thousands of others cannot hide an urgent one."""
        groups = [self.held, *(lane.tickets for lane in self._messages.to_screen.lanes.by_key.values())]
        latest = {ticket.id: ticket for group in groups for ticket in islice(reversed(group.values()), most)}
        return list(latest.values())

    def why_held(self, id: str) -> str | None:
        ticket = self.held.get(id)
        return self._dispatcher.why_held(ticket, self._gate_input(None)) if ticket else None

    def step(self, event: Event, now: float) -> Step:
        corrected = self._follow_clock(event, now)
        self._pass_time(event, now)
        if isinstance(event, Sensed):
            self._sense(event, now)
        elif isinstance(event, Declared):
            self._declare(event, now)

        step = Step(now, self.context.assess(now), ledger_changed=isinstance(event, Declared))
        if corrected is not None:
            step.changes += [Change(ticket, ticket.status, None) for ticket in corrected]
            step.ledger_changed = True
        seam = self._follow_work(step)
        self.budget.advance(now)
        self._dispatcher.cadence.follow(step.situation, self.saved.mode, self.saved.time_present)

        if isinstance(event, FromChannels):
            self._handle_channel(event, step)
        arrival = self._handle_message(event, step) if isinstance(event, AboutMessages) else None
        gate_deadline = self._run_gate(seam, step)
        if arrival and arrival[0].status == Status.HELD:
            ticket, note = arrival
            step.changes.append(Change(ticket, Status.HELD, f"{note}{self.why_held(ticket.id)}"))

        self.deadline = min(
            self.context.deadline, self.seams.next_look, self.ambient.deadline, self.budget.refills_at, gate_deadline
        )
        return step

    def _follow_clock(self, event: Event, now: float) -> list[Ticket] | None:
        """If the clock was set back, move the timers that began while it was ahead, and return their tickets."""
        saved, jumped = self.saved, isinstance(event, events.ClockJumped)
        before = event.before if isinstance(event, events.ClockJumped) else saved.last_step_at
        set_back = corrected = None
        if now < before - CLOCK_JITTER:
            set_back = follow_set_back(saved, before, now)
        elif jumped or self._was_stopped:
            set_back = follow_jump(saved, before, now)
        self._was_stopped = False
        if set_back:
            self.latest_set_back = set_back
            if saved.block_until and set_back.affects(saved.block_began):
                saved.block_began -= set_back.by
                saved.block_until -= set_back.by
            corrected = [ticket for ticket in self._messages.open_tickets() if set_back.correct(ticket)]
        if jumped or corrected:
            old = self._dispatcher
            self._rebuild_gate(self._messages.open_tickets())
            self._dispatcher.adopt_in_flight(old, now)
        return corrected

    def _pass_time(self, event: Event, now: float) -> None:
        if self.situation.state != State.AWAY and not isinstance(event, events.ClockJumped):
            self.saved.time_present += max(0.0, now - self.now)
        self.now = self.saved.last_step_at = now

    def _sense(self, event: Sensed, now: float) -> None:
        context = self.context
        match event:
            case events.Observed():
                context.presence.observe(event, now)
            case events.SensorFailed():
                context.presence.lose_sensor(event.device)
            case events.Telemetry():
                context.presence.notice_tab(event, now)
                self.ambient.report(event, now)
            case events.CalendarRead():
                context.schedule.events = event.events
                context.schedule.invalidate()
            case events.Committed():
                context.open_break("You made a commit.", now)
            case events.Prompted():
                context.open_break("You sent an agent a prompt.", now)
            case requests.AwaitBreak():
                self._break_awaited_until = now + BREAK_STAYS_OPEN
            case events.ClockJumped():
                context.start_afresh(now > event.before, now)
                self.seams.leave(min(now, event.before))
                self._channels.end_backoffs()

    def _declare(self, event: Declared, now: float) -> None:
        match event:
            case requests.ChooseMode():
                if self.saved.mode == Mode.FOCUS != event.mode:
                    self.context.open_break("You left Focus mode.", now)
                self.saved.mode = event.mode
            case requests.DeclareBlock():
                self.saved.block_began = now
                self.saved.block_until = now + event.duration if event.duration else 0.0
            case requests.EndMeeting():
                self.context.end_meeting(event.id, now)
            case requests.ResumeMeeting():
                self.context.resume_meeting(event.id, now)

    def _follow_work(self, step: Step) -> Seam | None:
        now, situation = step.at, step.situation
        step.trigger = self.ambient.follow(situation, now)
        if step.trigger and step.trigger.is_break:
            self.context.open_break(step.trigger.break_reason, now)
        if situation.app is None:
            self.seams.leave(now)
        else:
            self.seams.see(now, situation.app, situation.title)
        if now < self.seams.next_look:
            return None
        seam = self.seams.look(now, bool(self.held) or now < self._break_awaited_until)
        if seam and seam.opens(0.0, self.settings.gate.normal_wait, 3):
            self._seam_open_until = now + SEAM_STAYS_OPEN
        return seam

    def _handle_channel(self, event: FromChannels, step: Step) -> None:
        match event:
            case requests.OpenChannel():
                self._channels.open(event.channel, event.device, event.kind, event.unconfirmed)
                if event.kind == requests.ChannelKind.PHONE:
                    self._messages.set_phone(True, step)
            case requests.CloseChannel():
                self._dispatcher.close_channel(event.channel, step)
                self._messages.set_phone(self._channels.has_phone, step)
            case requests.Confirm():
                self._dispatcher.confirm(event.delivery_id, step)
            case requests.Fail():
                self._dispatcher.fail(event.delivery_id, event.cause, step)

    def _handle_message(self, event: AboutMessages, step: Step) -> tuple[Ticket, str] | None:
        messages = self._messages
        match event:
            case requests.Submit():
                return messages.admit(event, step)
            case requests.Withdraw():
                messages.end(event.id, MessageEvent.WITHDRAWN, event.reason, step)
            case requests.MarkRead():
                messages.end(event.id, MessageEvent.READ, event.reason, step)
            case requests.HoldAgain():
                messages.hold_again(event.ticket, step)
            case requests.Dismiss():
                messages.end(event.id, MessageEvent.DISMISSED, requests.DISMISSED, step)
            case requests.Snooze():
                messages.snooze(event, step)
            case requests.Undismiss():
                messages.undismiss(event.ticket, step)
            case requests.ApplyRules():
                messages.apply_text_rules(event.matches, step)
            case requests.ShowEverything():
                self._dispatcher.show_everything(self._gate_input(None), step)
        return None

    def _run_gate(self, seam: Seam | None, step: Step) -> float:
        if not (self.held or self._messages.pager.tickets):
            self.saved.budget_exhausted = False
            return NEVER
        self._dispatcher.advance(self._gate_input(seam), step)
        return self._dispatcher.deadline

    def _gate_input(self, seam: Seam | None) -> GateInput:
        saved, context = self.saved, self.context
        return GateInput(
            self.now,
            saved.time_present,
            context.situation,
            saved.mode,
            self.budget.left,
            context.latest_break,
            seam,
            self.settings.gate,
            self.seams.notch,
            self._dispatcher.cadence,
            self._messages.pager.has_phone,
        )

    def _rebuild_gate(self, tickets: Iterable[Ticket]) -> None:
        self.budget = Budget(self.settings, self.saved)
        self._messages: HeldMessages = HeldMessages(self.settings, self.saved, self.feedback, self._channels.has_phone)
        for ticket in tickets:
            self._messages.restore(ticket)
        self._dispatcher: Dispatcher = Dispatcher(self._messages, self._channels, self.context)
