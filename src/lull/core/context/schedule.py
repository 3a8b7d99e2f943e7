"""What the calendar and the clock say about the present."""

from collections.abc import Iterator, Sequence
from zlib import crc32

from lull.core.days import ONE_DAY, instant_on, local_date
from lull.core.saved_state import SavedState
from lull.core.vocabulary import LONG_AGO, NEVER, CalendarEvent, EventKind
from lull.settings.schema import Settings

CHANGEOVER_SECONDS = 60.0


def meeting_id(meeting: CalendarEvent) -> str:
    return f"{meeting.start:.0f}-{crc32(ascii((meeting.title, float(meeting.end))).encode()):08x}"


class Schedule:
    """`consult` fills the attributes below `events`, which hold until `deadline`."""

    def __init__(self, settings: Settings, saved: SavedState) -> None:
        self.settings = settings
        self.saved = saved
        self.events: tuple[CalendarEvent, ...] = ()
        self.meetings: list[CalendarEvent] = []
        self.last_meeting_end = LONG_AGO
        self.changing_over = False
        self.focus: CalendarEvent | None = None
        self.rest: str | None = None
        self.deadline = LONG_AGO

    def invalidate(self) -> None:
        self.deadline = LONG_AGO

    def booked_at(self, now: float) -> list[CalendarEvent]:
        """The meetings that the calendar has for this moment, ended early or not. The latest to start is first."""
        booked = (e for e in self.events if e.kind == EventKind.MEETING and e.start <= now < e.end)
        return sorted(booked, key=lambda meeting: -meeting.start)

    def ended_early(self, event: CalendarEvent) -> bool:
        has_its_times = event.kind == EventKind.MEETING and (event.start, event.end) in self.saved.ended_meetings
        return has_its_times and meeting_id(event) not in self.saved.meetings_still_on

    def set_ended(self, chosen: Sequence[CalendarEvent], has_ended: bool, now: float) -> None:
        booked = self.booked_at(now)
        ended = [m for m in booked if (has_ended if m in chosen else self.ended_early(m))]
        self.saved.ended_meetings = times = [(m.start, m.end) for m in ended]
        self.saved.meetings_still_on = [meeting_id(m) for m in booked if m not in ended and (m.start, m.end) in times]
        self.invalidate()
        self.consult(now)

    def consult(self, now: float) -> None:
        if now < self.deadline:
            return
        events = [e for e in self.events if e.kind != EventKind.FREE and e.end > e.start]
        meetings = [e for e in events if e.kind == EventKind.MEETING and not self.ended_early(e)]
        current = {e.kind: e for e in events if e.start <= now < e.end}
        quiet_hours = list(self._quiet_hours(now))

        self.meetings = sorted((m for m in meetings if m.start <= now < m.end), key=lambda m: -m.start)
        self.last_meeting_end = last_end = max((m.end for m in meetings if m.end <= now), default=LONG_AGO)
        self.changing_over = now < last_end + CHANGEOVER_SECONDS and all(m.start >= last_end for m in self.meetings)
        self.focus = current.get(EventKind.FOCUS)
        self.rest = None
        if any(start <= now < end for start, end in quiet_hours):
            self.rest = f"These are your quiet hours, {self.settings.quiet_hours}."
        elif EventKind.AWAY in current:
            self.rest = "Your calendar says that you are out of office."

        stretches = [*quiet_hours, *((e.start, e.end) for e in events), (now, last_end + CHANGEOVER_SECONDS)]
        self.deadline = min((edge for stretch in stretches for edge in stretch if edge > now), default=NEVER)

    def next_free(self, start: float, limit: float) -> float:
        """The first moment from `start` with no meeting, focus time, absence or quiet hours. Looks up to `limit`."""
        busy = [(e.start, e.end) for e in self.events if e.kind != EventKind.FREE and not self.ended_early(e)]
        for day in range(int(start), int(limit), 86400):
            busy += self._quiet_hours(day)
        free_at = start
        for begins, ends in sorted(busy):
            if begins > free_at:
                break
            free_at = max(free_at, ends)
        return free_at

    def _quiet_hours(self, now: float) -> Iterator[tuple[float, float]]:
        hours, zone = self.settings.quiet_hours, self.settings.zone
        if hours is None:
            return
        today = local_date(now, zone)
        for day in (today - ONE_DAY, today, today + ONE_DAY):
            last_day = day + ONE_DAY if hours.end < hours.start else day
            yield instant_on(day, zone, hours.start), instant_on(last_day, zone, hours.end)
