"""A replay's result, as JSON and as text."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from lull.core.days import iso, local_date
from lull.core.draft import DEFAULT_SENDER
from lull.core.timing.scoring import is_timed, summarise
from lull.core.vocabulary import Status
from lull.replay.arrivals import CHAT, MAIL
from lull.replay.figures import count_interruptions, measure_waits
from lull.replay.player import Replay, ReplayedMessage
from lull.text import count, say_duration, shorten
from lull.times.instants import moment_at

LISTED = 12
BAR_WIDTH = 30
_NEVER_DUE = (Status.DROPPED, Status.WITHDRAWN)


def as_json(replay: Replay) -> dict[str, Any]:
    zone = replay.settings.zone
    return {
        "messages": [
            {
                "id": message.id,
                "content": message.draft.content,
                "title": message.draft.title,
                "urgency": (message.ticket or message.draft).urgency,
                "sender": message.draft.sender or DEFAULT_SENDER,
                "key": message.draft.key,
                "count": message.ticket.count if message.ticket else 1,
                "status": message.status,
                "reason": message.reason,
                "created_at": iso(message.created_at, zone),
                "delivered_at": None if message.delivered_at is None else iso(message.delivered_at, zone),
                "history": [{"at": iso(at, zone), "status": to, "reason": why} for at, to, why in message.history],
            }
            for message in replay.messages
        ],
        "states": [{"start": iso(s.start, zone), "end": iso(s.end, zone), "state": s.name} for s in replay.states],
    }


def as_lines(replay: Replay, sampled: bool) -> Iterator[str]:
    yield from _extent(replay)
    yield ""
    yield from _states(replay)
    yield ""
    yield from _messages(replay, sampled)
    yield from _figures(replay)


def _figures(replay: Replay) -> Iterator[str]:
    scorer = replay.recording.scorer()
    sent = [message for message in replay.messages if message.ticket]
    timed = [m for m in sent if m.ticket and is_timed(m.ticket) and m.status not in _NEVER_DUE]
    waits = measure_waits(scorer, ((m.created_at, m.delivered_at) for m in timed)) if scorer.time_at_desk else None
    if waits is None:
        return
    with_lull = count_interruptions(scorer, (delivery.at for delivery in replay.deliveries))
    at_once = count_interruptions(scorer, (message.created_at for message in sent))
    wait = say_duration(waits.mean) if waits.late < 1 else "-"
    yield ""
    yield f"{'':12}Pop-ups an hour   Cut-ins an hour   Late   Mean wait"
    yield f"  {'With Lull':10}{with_lull.popups:15.1f}{with_lull.cut_ins:18.2f}{waits.late:7.0%}   {wait}"
    yield f"  {'At once':10}{at_once.popups:15.1f}{at_once.cut_ins:18.2f}{0:7.0%}   none"
    yield "A pop-up cut in if the five minutes after it were much like the five before."
    if figures := summarise(replay.outcomes()):
        share = f"{figures.cut_in:.0%} came in such a pop-up, against {figures.cut_in_at_once:.0%} at once"
        yield f"Of {count(figures.messages, 'delivered message')} of urgency 3 or more, {share}."
    yield "Waits are of urgency 3 or more, in time at the desk, and include meetings and quiet hours."
    yield "A message not seen within two such hours is late, and is left out of the mean."


def _extent(replay: Replay) -> Iterator[str]:
    recording, zone = replay.recording, replay.settings.zone
    attended = recording.attended()
    days = len({local_date(span.start, zone) for span in attended})
    at_desk = sum(span.end - span.start for span in attended)
    yield f"{_when(replay, recording.start)} to {_when(replay, recording.end)} ({zone.key})"
    yield f"{say_hours(at_desk)} at the desk, on {count(days, 'day')}"


def _states(replay: Replay) -> Iterator[str]:
    seconds: dict[str, float] = {}
    for span in replay.states:
        seconds[span.name] = seconds.get(span.name, 0.0) + span.end - span.start
    # Time away gets no bar, as nights would dwarf the rest.
    longest = max((spent for state, spent in seconds.items() if state != "away"), default=1.0)
    for state, spent in sorted(seconds.items(), key=lambda item: (item[0] == "away", -item[1])):
        bar = "" if state == "away" else "#" * round(BAR_WIDTH * spent / longest)
        yield f"  {state.replace('_', ' '):14}{say_hours(spent):>13}  {bar}".rstrip()


def _messages(replay: Replay, sampled: bool) -> Iterator[str]:
    messages = replay.messages
    if not messages:
        yield "No messages."
        return
    tally = Counter(message.status for message in messages)
    ends = ", ".join(f"{tally[status]:,} {status}" for status in Status if tally[status])
    kind = "sample message" if sampled else "message"
    yield f"{count(len(messages), kind)}: {ends}, in {count(len(replay.deliveries), 'pop-up')}"
    for message in messages[:LISTED]:
        yield f"  {_when(replay, message.created_at)}  {shorten(message.draft.title or message.draft.content, 60)}"
        yield f"      {_end(message)}: {message.reason}"
    if len(messages) > LISTED:
        yield f"  ...and {len(messages) - LISTED:,} more" + ("" if sampled else ", which --json lists")
    if sampled:
        yield f"They are a busy day's: {CHAT.per_hour} chats and {MAIL.per_hour} mails an hour."
        yield "Play your own with --messages FILE."


def _end(message: ReplayedMessage) -> str:
    if message.delivered_at is None:
        return message.status
    waited = message.delivered_at - message.created_at
    return f"delivered after {say_duration(waited)}" if waited >= 1 else "delivered at once"


def _when(replay: Replay, instant: float) -> str:
    return f"{moment_at(instant, replay.settings.zone):%a %Y-%m-%d %H:%M}"


def say_hours(seconds: float) -> str:
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours:,} h {minutes:02} min" if hours else f"{minutes} min"
