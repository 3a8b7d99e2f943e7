"""Plans for forgetting messages and the timeline."""

import json
from collections.abc import Iterator
from functools import partial

from lull.core.activity import Track
from lull.core.draft import APP_SENDER, DEFAULT_SENDER, LULL, STRATEGIST
from lull.core.requests import Withdraw
from lull.core.vocabulary import Span
from lull.markdown import plain
from lull.runtime.delivery import DeliveryService
from lull.runtime.forgotten import (
    Erasure,
    ForgottenApp,
    ForgottenPeriod,
    ForgottenQuotes,
    Kept,
    Plan,
    app_quotes,
    counted,
    meeting_quote,
    quoted_in,
    whole_days,
)
from lull.runtime.hub import Hub
from lull.runtime.quotes import Quote
from lull.settings.fields import MINUTE
from lull.store import spans
from lull.store.database import Database, Row
from lull.store.rows import Rows
from lull.text import shorten

QUOTED_CHARS = 1000
"""A report reads this much of a message. Less would end inside a long link, and so read differently as Markdown."""
_BEFORE_A_SENDER = ("sent by", "notification from", "notifications from", "question in", "questions in")
_PENDING_REMINDER = "status = 'held' AND reminder"


def of_messages(hub: Hub, delivery: DeliveryService, period: ForgottenPeriod) -> Plan:
    going = _messages_in(hub.db, period)
    rows = going.select(f"id, sender, title, substr(content, 1, {QUOTED_CHARS}) AS content, created_at")
    held = going.only("status = 'held'").size()

    def erase() -> None:
        # The engine lets go of just these, so that other pop-ups in flight are not sent again.
        for (id,) in going.only("status = 'held' OR paging").select("id"):
            hub.tell(Withdraw(id, "You made Lull forget it."))
        hub.commit()
        hub.db.execute_many("DELETE FROM messages WHERE id = ?", [(row["id"],) for row in rows])
        Rows.between(hub.db, "deliveries", "at", period.start, period.end).delete()
        for row in rows:
            delivery.retract(row["id"])

    quotes = [] if period.is_everything else [quote for row in rows for quote in _message_quotes(row)]
    if quotes:
        quotes += _sender_quotes(hub.db, rows, period)
    yield Erasure(counted(len(rows), "message", f"({held:,} still held)" if held else ""), erase, quotes)
    arrived = Rows.between(hub.db, "messages", "created_at", period.start, period.end)
    yield Kept(counted(arrived.size() - len(rows), "pending reminder", "that you set or snoozed"))


def of_timeline(hub: Hub, period: ForgottenPeriod) -> Plan:
    db, zone, start, end = hub.db, hub.settings.zone, period.start, period.end
    meetings, apps = (spans.spans_between(db, track, start, end) for track in (Track.MEETING, Track.APP))
    quotes = [meeting_quote(meeting.name, meeting.start, meeting.end, zone) for meeting in meetings]
    if apps:
        first, last = whole_days(apps[0].start, apps[-1].end, zone)
        # A review names the apps of a whole day, so it tells nothing of the period if they were used outside it too.
        same_days = spans.spans_between(db, Track.APP, first, start) + spans.spans_between(db, Track.APP, end, last)
        for name in {app.name for app in apps} - {app.name for app in same_days}:
            quotes.append(Quote(name, apps[0].start, if_shared=(apps[0].start, last)))

    def erase() -> None:
        with db.transaction():
            for track in Track:
                spans.forget_spans(db, track, start, end)

    is_recorded = any(spans.has_spans(db, track, start, end) for track in Track)
    part = "the timeline" if period.is_everything else "that part of the timeline"
    yield Erasure(part if is_recorded else "", erase, [] if period.is_everything else quotes)
    yield Kept("", spans.names_outside(db, Track.APP, start, end) | spans.names_outside(db, Track.MEETING, start, end))


def of_app(db: Database, app: ForgottenApp) -> Plan:
    if stays := spans.stays_in(db, app.name):
        titles = [title for stay in stays for title in spans.spans_between(db, Track.TITLE, stay.start, stay.end)]

        def erase() -> None:
            with db.transaction():
                for stay in stays:
                    spans.forget_spans(db, Track.APP, stay.start, stay.end)
                    spans.forget_spans(db, Track.TITLE, stay.start, stay.end)

        rest = "to it on the timeline" + (", with their window titles" if titles else "")
        yield Erasure(counted(len(stays), "visit", rest), erase, [*app_quotes(app), *map(_title_quote, titles)])
        yield Kept("your own notes and chat, and other senders' messages, that name it")


def of_titles(db: Database) -> Plan:
    titles = spans.spans_between(db, Track.TITLE, 0, spans.LAST_INSTANT)
    description = counted(len({title.name for title in titles}), "window title", "on the timeline")
    yield Erasure(description, spans.rows_of(db, Track.TITLE).delete, [*map(_title_quote, titles)])


def of_quotes(db: Database, what: ForgottenQuotes) -> Iterator[Erasure]:
    redactor, period = what.redactor, what.period
    going = {id for (id,) in _messages_in(db, period).select("id")} if period else set()
    # A held briefing is rewritten, and reasons are added, up to a message's last change.
    last_change = "iif(status = 'held', 9e99, json_extract(history, '$[#-1][0]') + 1)"
    alive = Rows(db, "messages", f"created_at < ? AND {last_change} >= ?", (redactor.until, redactor.since))

    own = alive.only(f"sender IN ('{LULL}', '{STRATEGIST}')")
    columns = ("title", "content", "reasoning", "url")
    texts = [
        (*redacted, row["id"])
        for row in own.select(f"id, scheduled, created_at, {', '.join(columns)}")
        if row["id"] not in going and (redacted := _redact_message(row, what))
    ]
    description = quoted_in(len(texts), "message", "from Lull, such as a report")
    yield Erasure(description, partial(own.update, columns, "id", texts))

    histories = []
    for id, stored in alive.select("id, history"):
        history = json.loads(stored)
        redacted_history = [[at, status, redactor.redact(reason, at)] for at, status, reason in history]
        if id not in going and redacted_history != history:
            histories.append((json.dumps(redacted_history), id))
    description = quoted_in(len(histories), "record", "of why a message waited")
    yield Erasure(description, partial(alive.update, ["history"], "id", histories))


def _messages_in(db: Database, period: ForgottenPeriod) -> Rows:
    arrived = Rows.between(db, "messages", "created_at", period.start, period.end)
    return arrived if period.is_everything else arrived.only(f"NOT ({_PENDING_REMINDER})")


def _message_quotes(row: Row) -> list[Quote]:
    """As a report lists one that is unseen (without Markdown's marks), an open question, or an agent's result."""
    source = "" if row["sender"] == LULL else f"{row['title'] or row['sender']}: "
    texts = {row["content"], *(plain(row["content"], keep_asterisks) for keep_asterisks in (False, True))}
    said = {source + text for text in texts}
    if row["sender"] == DEFAULT_SENDER and not row["title"]:  # The review names no sender for it.
        said |= texts
    return [Quote(text, row["created_at"]) for text in said]


def _sender_quotes(db: Database, rows: list[Row], period: ForgottenPeriod) -> Iterator[Quote]:
    """As reports count a sender's messages. One with others too keeps its name, or all later reports would lose it."""
    others = "SELECT 1 FROM messages WHERE sender = ? AND NOT (created_at >= ? AND created_at < ?) LIMIT 1"
    for sender in {row["sender"] for row in rows}:
        if db.one(others, (sender, period.start, period.end)) is None:
            name = shorten(sender.removeprefix(APP_SENDER), 40)
            yield from (Quote(f"{words} {name}", period.start) for words in _BEFORE_A_SENDER)


def _title_quote(title: Span) -> Quote:
    """Only a model is told a title, while the window is in front."""
    return Quote(title.name, title.start, title.end + MINUTE, only_to_model=True)


def _redact_message(row: Row, what: ForgottenQuotes) -> tuple[str | None, ...] | None:
    """None if it quotes nothing."""
    texts = row["title"], row["content"], row["reasoning"]
    title, content, reasoning = (text and what.redactor.redact(text, row["created_at"]) for text in texts)
    if row["scheduled"]:
        title = row["title"]  # It is only the kind of report.
    if (title, content, reasoning) == texts:
        return None
    return title, content, reasoning, None  # The link of advice on a meeting leads to its call, or names it.
