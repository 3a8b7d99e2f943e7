"""Before a meeting, preparation; during it, an alert if the user is elsewhere; after it, an offer to take a note."""

from collections.abc import Iterator, Sequence
from urllib.parse import urlencode
from zlib import crc32

from lull import limits
from lull.core.context.apps import is_browser, shows_meeting
from lull.core.days import local_date
from lull.core.draft import lulls_id
from lull.core.vocabulary import NEVER, CalendarEvent, EventKind, Mode, Situation
from lull.features.assistant.memory.store import Memory
from lull.features.planner.advice.day_plan import is_out_of_office, is_personal, meetings_on, title_of
from lull.features.planner.advice.facts import Advice, Facts
from lull.settings.fields import DAY, MINUTE
from lull.settings.schema import Settings
from lull.text import say_duration, shorten

MISSED_FOR_GOOD_AFTER = 30 * MINUTE
EVIDENCE_CHECKED_EVERY = 30.0
OFFERED_BEFORE_THE_END = MINUTE
"""So that the offer joins the bundle at the end of the meeting, and does not pop up by itself."""
OFFER_STANDS_FOR = 30 * MINUTE
OFFER_COOLDOWN = 6 * DAY
"""A daily meeting is asked about once a week."""
OFFERS_THAT_POP_UP = 2


def meeting_advice(facts: Facts) -> Iterator[Advice]:
    wanted = facts.settings.advice
    for meeting in _meetings(facts):
        if wanted.preparation and facts.mode == Mode.ACTIVE and 0 < meeting.start - facts.now <= wanted.prepare_before:
            yield _preparation(facts, meeting)
        if wanted.missed_meeting and _is_missed(facts, meeting):
            yield _missed(facts, meeting)
        if wanted.meeting_notes and _has_just_ended(facts, meeting) and not notes_on(facts, meeting):
            yield _offer_to_note(facts, meeting)


def next_meeting_moment(facts: Facts) -> float:
    """When time alone could next change what `meeting_advice` yields."""
    wanted, moments = facts.settings.advice, []
    for meeting in _meetings(facts):
        first, last = _when_missed(facts, meeting)
        moments += [meeting.start - wanted.prepare_before, meeting.start, first, meeting.end - OFFERED_BEFORE_THE_END]
        if first <= facts.now < last and facts.joined_at < meeting.start:
            moments.append(facts.now + EVIDENCE_CHECKED_EVERY)
    return min((moment for moment in moments if moment > facts.now), default=NEVER)


def is_joined(situation: Situation, settings: Settings) -> bool:
    """Whether anything hints that the user is in a call. When in doubt, they are."""
    in_front = shows_meeting(situation.app or "", situation.title or "", settings.states.meeting_apps)
    return situation.in_call or situation.presenting or in_front


def notes_on(facts: Facts, meeting: CalendarEvent) -> list[Memory]:
    title = title_of(meeting).casefold()
    return [n for n in facts.notes if n.at >= meeting.start and title in shorten(n.about or n.text, 2000).casefold()]


def say_notes(notes: Sequence[Memory]) -> str:
    return "; ".join(shorten(note.text, 200).rstrip(".") for note in notes)


def _meetings(facts: Facts) -> Iterator[CalendarEvent]:
    for event in facts.events:
        is_near = event.end > facts.now - OFFER_STANDS_FOR and event.start < facts.now + DAY
        if not is_near or event.kind != EventKind.MEETING or is_out_of_office(facts, (event.start, event.start + 1)):
            continue
        if not is_personal(event):
            yield event


def _preparation(facts: Facts, meeting: CalendarEvent) -> Advice:
    notes = facts.preparation.get(meeting.title)
    return Advice(
        _id("prepare", meeting),
        "meeting",
        "Meeting soon",
        f"{title_of(meeting)} starts at {facts.clock(meeting.start)}."
        + (f" Prep: {say_notes(notes)}." if notes else ""),
        urgency=4,
        reasoning=f"Active mode reminds you {say_duration(facts.settings.advice.prepare_before)} before a meeting.",
        until=meeting.start,
        url=_join_url(meeting),
    )


def _when_missed(facts: Facts, meeting: CalendarEvent) -> tuple[float, float]:
    first = meeting.start + facts.settings.advice.missed_after
    return first, min(meeting.end, first + MISSED_FOR_GOOD_AFTER)


def _is_missed(facts: Facts, meeting: CalendarEvent) -> bool:
    """Only if the user is seen doing something else. An empty desk or a blind sensor may well mean a meeting room."""
    situation, (first, last) = facts.situation, _when_missed(facts, meeting)
    if not first <= facts.now < last or (meeting.start, meeting.end) in facts.ended_early:
        return False
    if meeting.attendance == "optional" or facts.joined_at >= meeting.start or is_joined(situation, facts.settings):
        return False
    if not (situation.desk and situation.app and situation.input_at >= first):
        return False
    # A browser may be showing the call, unless its title says what it shows instead.
    return not is_browser(situation.app) or bool(situation.title and meeting.title not in situation.title)


def _missed(facts: Facts, meeting: CalendarEvent) -> Advice:
    return Advice(
        _missed_id(meeting),
        "meeting",
        "Missing a meeting?",
        f"{title_of(meeting)} started at {facts.clock(meeting.start)}, and you seem to be missing it.",
        urgency=5,
        reasoning="You are at the keyboard in another app, and there has been no sign of a call.",
        until=_when_missed(facts, meeting)[1],
        url=_join_url(meeting),
    )


def _has_just_ended(facts: Facts, meeting: CalendarEvent) -> bool:
    is_over = facts.now >= meeting.end - OFFERED_BEFORE_THE_END or (meeting.start, meeting.end) in facts.ended_early
    was_missed = _missed_id(meeting) in facts.given and facts.joined_at < meeting.start
    return is_over and meeting.start < facts.now and not was_missed


def _offer_to_note(facts: Facts, meeting: CalendarEvent) -> Advice:
    # Each pop-up costs a touchpoint, and a day of meetings must not use them all up.
    by_length = sorted(meetings_on(facts, local_date(meeting.start, facts.zone)), key=lambda m: m.start - m.end)
    title = title_of(meeting)
    return Advice(
        _id("note", meeting),
        "meeting",
        "Anything to note?",
        f"What came of {title}? Note it here or with `lull remember`, and it comes back before the next one.",
        urgency=2 if meeting in by_length[:OFFERS_THAT_POP_UP] else 1,
        reasoning="The meeting is ending, and you have noted nothing about it.",
        until=meeting.end + OFFER_STANDS_FOR,
        url=facts.cockpit and f"{facts.cockpit}/cockpit/memory?{urlencode({'about': title}, errors='replace')}",
        topic=f"note-{_digest(meeting)}",
        cooldown=OFFER_COOLDOWN,
    )


def _join_url(meeting: CalendarEvent) -> str | None:
    return meeting.join_url if len(meeting.join_url or "") <= limits.URL_CHARS else None


def _id(kind: str, meeting: CalendarEvent) -> str:
    return lulls_id(kind, round(meeting.start), _digest(meeting))


def _missed_id(meeting: CalendarEvent) -> str:
    """Without the title, so that renaming a meeting that is on raises no second alarm."""
    return lulls_id("missed", round(meeting.start))


def _digest(meeting: CalendarEvent) -> str:
    return f"{crc32(meeting.title.encode(errors='replace')):08x}"
