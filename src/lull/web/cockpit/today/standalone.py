"""A replay's timeline as one HTML file that loads nothing."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import date, tzinfo

from markupsafe import Markup

from lull.core.days import ONE_DAY, local_date
from lull.core.vocabulary import EventKind, Span, State, Status
from lull.replay.player import Replay, ReplayedMessage
from lull.store.traffic import AT_ONCE, Passage, Traffic
from lull.web.cockpit.assets import STYLES
from lull.web.cockpit.templating import environment
from lull.web.cockpit.today.panels import MESSAGES_DRAWN
from lull.web.cockpit.today.timeline import Day, Timeline, bounds, within

_SHEETS = ("base", "tokens", "components", "today")


def replay_page(replay: Replay) -> str:
    zone, end = replay.settings.zone, replay.recording.end
    states = _by_day(replay.states, zone)
    apps = _by_day(replay.apps, zone)
    meetings = _by_day((Span(e.start, e.end, e.title) for e in replay.meetings if e.kind == EventKind.MEETING), zone)
    sent = [message for message in replay.messages if message.history]
    passages: dict[date, list[Passage]] = defaultdict(list)
    arrived: dict[date, list[ReplayedMessage]] = defaultdict(list)
    for message in sent:
        passage = _passage(message)
        arrived[local_date(message.created_at, zone)].append(message)
        for day in _days(max(passage.arrived_at, replay.recording.start), passage.ended_at or end, zone):
            passages[day].append(passage)

    popups = Counter(local_date(delivery.at, zone) for delivery in replay.deliveries)
    days = [
        (
            Timeline(Day(day, zone, spans, meetings[day], apps[day], passages[day][-MESSAGES_DRAWN:], end)),
            _traffic(arrived[day], popups[day]),
        )
        for day, spans in states.items()
        if arrived[day] or popups[day] or any(span.name != State.AWAY for span in spans)
    ]
    shared = {"settings": replay.settings, "now": end}
    return (
        environment()
        .get_template("today/standalone.html")
        .render(
            **shared,
            ui=environment().get_template("shared/ui.html").make_module(shared),
            style=Markup("\n".join(STYLES[sheet].read_text("utf-8") for sheet in _SHEETS)),
            days=days,
            total=Traffic.total(traffic for _, traffic in days),
            most_drawn=MESSAGES_DRAWN,
        )
    )


def _days(start: float, end: float, zone: tzinfo) -> Iterator[date]:
    day, last = local_date(start, zone), local_date(end, zone)
    while day <= last:
        yield day
        day += ONE_DAY


def _by_day(spans: Iterable[Span], zone: tzinfo) -> dict[date, list[Span]]:
    days: dict[date, list[Span]] = defaultdict(list)
    for span in spans:
        for day in _days(span.start, span.end, zone):
            days[day] += within([span], *bounds(day, zone))
    return days


def _passage(message: ReplayedMessage) -> Passage:
    ended_at = None if message.status == Status.HELD else message.history[-1][0]
    text = message.draft.title or message.draft.content
    sender = message.ticket.sender if message.ticket else ""
    return Passage(sender, text, message.status, message.reason, message.created_at, ended_at)


def _traffic(messages: list[ReplayedMessage], popups: int) -> Traffic:
    at_once = sum(
        message.delivered_at is not None and message.delivered_at - message.created_at < AT_ONCE for message in messages
    )
    return Traffic(len(messages), len(messages) - at_once, popups)
