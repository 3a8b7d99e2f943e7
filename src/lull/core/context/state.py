"""The user's state, and the breaks that its changes open."""

from typing import NamedTuple

from lull.core.context.apps import shows_meeting
from lull.core.context.presence import Device, Presence
from lull.core.context.schedule import Schedule, meeting_id
from lull.core.context.work import Streak
from lull.core.days import say_time
from lull.core.saved_state import SavedState
from lull.core.vocabulary import LONG_AGO, NEVER, Situation, State
from lull.settings.schema import Settings

BREAK_STAYS_OPEN = 61.0
"""Just over the minimum gap between deliveries, so that waiting out that gap cannot miss the break."""
CALL_SLACK = 600.0
"""How far a call may start before its meeting, or run over into the next one."""
MEETING_ENDED = "Your meeting has just ended."


class Break(NamedTuple):
    reason: str
    until: float
    time_present: float
    """When it opened, on the clock of waiting. It releases only messages that had arrived by then."""


class Context:
    """Works out the user's `Situation` from the devices, the calendar and the clock, and notes each break."""

    def __init__(self, settings: Settings, saved: SavedState) -> None:
        self.settings = settings
        self.saved = saved
        self.presence = Presence(settings.states)
        self.schedule = Schedule(settings, saved)
        self.situation = Situation(State.AVAILABLE, "Lull is starting.", blind=True)
        self.latest_break = Break("", LONG_AGO, LONG_AGO)
        self.latest_hold = ("", LONG_AGO)
        """The last state that held messages, worded to follow "while you were", and when it was last seen."""
        self.deadline = NEVER
        self._streak = Streak(settings.states)
        self._transition = ("", LONG_AGO)
        self._caller: Device | None = None
        self._dismissed_call = NEVER

    def reconfigure(self, settings: Settings, saved: SavedState) -> None:
        self.settings = self.schedule.settings = settings
        self.saved = self.schedule.saved = saved
        self.presence.settings = self._streak.settings = settings.states
        self.schedule.invalidate()

    def open_break(self, reason: str, now: float) -> None:
        self.latest_break = Break(reason, now + BREAK_STAYS_OPEN, self.saved.time_present)

    def end_meeting(self, id: str | None, now: float) -> None:
        """Without an id, the meeting that the state names. The call goes with the last meeting that is on."""
        schedule = self.schedule
        schedule.consult(now)
        chosen = [m for m in schedule.meetings if meeting_id(m) == id] if id else schedule.meetings[:1]
        schedule.set_ended(chosen, True, now)
        if self._caller and not schedule.meetings:
            self._dismissed_call = self._caller.call_since

    def resume_meeting(self, id: str | None, now: float) -> None:
        """Without an id, every meeting that was ended early and is still booked. The call counts again too."""
        self.schedule.set_ended([m for m in self.schedule.booked_at(now) if id in (None, meeting_id(m))], False, now)
        self._dismissed_call = NEVER

    @property
    def has_dismissed_call(self) -> bool:
        """The microphone is still open in a call that the user said had ended."""
        return self.presence.caller is not None and self.presence.caller.call_since == self._dismissed_call

    def is_running_over(self, now: float) -> bool:
        """Whether the live call still belongs to the meeting before the one that is on."""
        if not (self._caller and self.schedule.meetings):
            return False
        start = self.schedule.meetings[0].start
        return self._caller.call_since < start - CALL_SLACK and now < start + CALL_SLACK

    def start_afresh(self, slept: bool, now: float) -> None:
        """After a gap in the clock, nothing that was seen before it can be trusted."""
        self.presence.forget_reports()
        self.schedule.invalidate()
        self._streak.follow(None, now)
        self._transition = ("", LONG_AGO)
        self.latest_break = Break("", LONG_AGO, LONG_AGO)
        if slept:
            self.situation = Situation(State.AWAY, "Your computer was asleep.")

    def assess(self, now: float) -> Situation:
        presence, schedule, before = self.presence, self.schedule, self.situation
        presence.survey(now)
        schedule.consult(now)
        self.deadline = presence.deadline
        if presence.caller or self._caller:
            self._follow_call(now)
        desk = presence.desk
        app = desk.app if desk else None
        deep_work = self._streak.follow(app, now, desk.listed_work_app if desk else None)
        block = self._block(now)
        meeting = schedule.meetings[0] if schedule.meetings else None
        live = self._caller is not None or presence.presenting

        state, cause = self._choose_state(now, block, deep_work)
        self.situation = situation = Situation(
            state,
            cause,
            desk=desk.name if desk else None,
            input_at=desk.input_at if desk else LONG_AGO,
            blind=presence.blind,
            app=app,
            title=desk.title if desk else None,
            meeting=meeting,
            in_call=self._caller is not None,
            presenting=presence.presenting,
            between_meetings=schedule.changing_over and not live,
            in_block=block is not None,
            quiet=schedule.rest is not None,
            absorbed=deep_work is not None,
        )
        if before.quiet and not situation.quiet:
            self.open_break("Your quiet hours ended, or your time out of office.", now)
        if desk and before.desk is None and not before.blind:
            self.open_break("You came back to the desk.", now)
        if before.state in _WHILE_YOU_WERE:
            self.latest_hold = (_WHILE_YOU_WERE[before.state], now)
        self.deadline = min(self.deadline, schedule.deadline, self._streak.deadline)
        return situation

    def _choose_state(self, now: float, block: str | None, deep_work: str | None) -> tuple[State, str]:
        """The states in order of priority."""
        if meeting := self._meeting(now):
            return State.IN_MEETING, meeting
        if block:
            return State.DEEP_WORK, block
        if self.presence.absence:
            return State.AWAY, self.presence.absence
        if ending := _what_ended(self.situation):
            self._transition = (ending, now + self.settings.states.transition)
        if self.schedule.rest:
            return State.WINDING_DOWN, self.schedule.rest
        ending, until = self._transition
        if now >= until:  # The calendar also knows of a meeting that ended while Lull was not running.
            ending, until = MEETING_ENDED, self.schedule.last_meeting_end + self.settings.states.transition
        if now < until:
            self.deadline = min(self.deadline, until)
            return State.TRANSITIONING, ending
        if deep_work:
            return State.DEEP_WORK, deep_work
        return State.AVAILABLE, self._availability()

    def _meeting(self, now: float) -> str | None:
        if self.schedule.meetings:
            meeting = self.schedule.meetings[0]
            return f"You are in “{meeting.title or 'a meeting'}” until {self._say(meeting.end, now)}."
        if self.presence.presenting:
            return "You are presenting."
        return "You are on a call." if self._caller else None

    def _block(self, now: float) -> str | None:
        if now < self.saved.block_until:
            self.deadline = min(self.deadline, self.saved.block_until)
            return f"You are in a focus block until {self._say(self.saved.block_until, now)}."
        if self.schedule.focus:
            return f"Your calendar has focus time until {self._say(self.schedule.focus.end, now)}."
        return "Your desktop is set to do not disturb." if self.presence.do_not_disturb else None

    def _availability(self) -> str:
        if self.presence.blind:
            return "Lull cannot see the desktop, and knows of no meeting."
        if self.presence.desk:
            return "You are at the desk, and not settled into one thing."
        return "You have stepped away from the keyboard."

    def _follow_call(self, now: float) -> None:
        previous, caller = self._caller, self.presence.caller
        if caller:
            limit = caller.call_since + self.settings.states.longest_call
            has_meeting = any(m.start - CALL_SLACK <= caller.call_since for m in self.schedule.meetings)
            if caller.call_since == self._dismissed_call or (now >= limit and not has_meeting):
                caller = None
            elif now < limit:
                self.deadline = min(self.deadline, limit)
        self._caller = caller
        if previous and not caller and LONG_AGO < previous.call_until <= now:
            self._end_meeting_of(previous, now)

    def _end_meeting_of(self, caller: Device, now: float) -> None:
        if shows_meeting(caller.app or "", caller.title or "", self.settings.states.meeting_apps):
            return
        began, hung_up = caller.call_since, caller.call_until - self.settings.states.call_ends_after
        was_this_call = [
            m
            for m in self.schedule.meetings
            if m.start < hung_up and (began >= m.start - CALL_SLACK or hung_up >= m.start + CALL_SLACK)
        ]
        self.schedule.set_ended(was_this_call, True, now)

    def _say(self, instant: float, now: float) -> str:
        return say_time(instant, now, self.settings.zone)


_WHILE_YOU_WERE = {
    State.IN_MEETING: "in a meeting",
    State.DEEP_WORK: "focused",
    State.AWAY: "away",
    State.WINDING_DOWN: "winding down",
}


def _what_ended(before: Situation) -> str | None:
    if before.state == State.IN_MEETING:
        return MEETING_ENDED
    if before.in_block:
        return "Your focus block has just ended."
    return "You have just come back." if before.state == State.AWAY else None
