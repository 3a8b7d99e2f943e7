"""Messages on a page: the inbox, and the cards and the held list in the conversation panel."""

import asyncio
import re
from collections import Counter
from itertools import groupby
from urllib.parse import urlencode

from lull.core.days import local_date
from lull.core.vocabulary import Status
from lull.runtime.popup import ITEMS_SENT
from lull.runtime.topics import Topic
from lull.store.messages import Message, find_message
from lull.store.search import Filter, Found, bundle_of, index_some, known_senders, past_messages, search_messages
from lull.web.cockpit.parts import Page, Panel, Values, Visit

PAGE = 20
HELD_SHOWN = 12
HELD_LOOKED_AT = 300
BUNDLE_SHOWN = 6
SENDERS_LISTED = 100


def held(visit: Visit, limit: int = HELD_SHOWN) -> Values:
    """The most urgent, and then the newest. A sender that floods gets one row, and more only if there is room."""
    hub = visit.lull.hub
    hub.commit()
    tickets = sorted(hub.engine.sample_held(HELD_LOOKED_AT), key=lambda t: (-t.urgency, -t.created_at))
    sent = Counter(ticket.sender for ticket in tickets)
    leaders = {ticket.sender: ticket for ticket in reversed(tickets)}
    tickets.sort(key=lambda t: sent[t.sender] > hub.settings.gate.flood and t is not leaders[t.sender])
    shown = filter(None, (find_message(hub.db, ticket.id) for ticket in tickets[:limit]))
    return {"held": sorted(shown, key=lambda message: (-message.urgency, -message.seq)), "total": len(hub.engine.held)}


def _count(visit: Visit) -> Values:
    return {"held": len(visit.lull.hub.engine.held)}


def _filter(visit: Visit) -> Filter:
    query = visit.query
    return Filter(
        query.get("q", "").strip(),
        next((status for status in Status if status == query.get("status")), None),
        query.get("sender") or None,
        _number(query.get("urgency")),
        query.get("bundle") or None,
    )


def _number(text: str | None) -> int | None:
    return int(text) if text and re.fullmatch("[0-9]{1,18}", text) else None


def _filters(visit: Visit) -> Values:
    hub = visit.lull.hub
    senders = [] if hub.engine.situation.presenting else known_senders(hub.db, SENDERS_LISTED)
    return {"senders": [(s, s) for s in senders], "statuses": [(s.value, s.capitalize()) for s in Status]}


async def _messages(visit: Visit) -> Values:
    db, zone = visit.lull.hub.db, visit.lull.hub.settings.zone
    wanted, before = _filter(visit), _number(visit.query.get("before"))
    while wanted.text and index_some(db):
        await asyncio.sleep(0)
    filtered = wanted != Filter()
    found = search_messages(db, wanted, PAGE, before) if filtered else past_messages(db, PAGE, before)
    entries = [(message, None if filtered else bundle_of(db, message, BUNDLE_SHOWN)) for message in found.messages]
    days = groupby(entries, lambda entry: local_date(entry[0].created_at, zone))
    return {
        **({"held": [], "total": 0} if filtered or before else held(visit)),
        "days": [(day, list(entries)) for day, entries in days],
        "filtered": filtered,
        **_paging(visit, found),
    }


def _paging(visit: Visit, found: Found) -> Values:
    kept = {name: value for name, value in visit.query.items() if name != "before"}
    return {
        "newest": f"/cockpit/inbox?{urlencode(kept)}" if "before" in visit.query else None,
        "older": found.older and f"?{urlencode({**kept, 'before': found.older})}",
    }


def _popup(visit: Visit) -> Values:
    db = visit.lull.hub.db
    messages = [message for id in visit.query.getlist("m")[:ITEMS_SENT] if (message := find_message(db, id))]
    kinds = {message.intervention_type for message in messages}
    return {
        "messages": messages,
        "kind": next((kind for kind in ("alert", "advisory") if kind in kinds), "nudge"),
        "turns": {message.id: _turn(visit, message) for message in messages},
    }


def _turn(visit: Visit, message: Message) -> str:
    """Lets a browser skip what it has shown: a retried delivery keeps this value, and a snooze changes it."""
    ticket = visit.lull.hub.engine.held.get(message.id)
    if ticket is None:
        return ""  # It was read or withdrawn on the way.
    deliveries = sum(entry.status == Status.DELIVERED for entry in message.history)
    return f"{message.seq}/{message.created_at}/{deliveries}/{ticket.not_before}/{ticket.after_meeting}"


PARTS: list[Page | Panel] = [
    Page("inbox", "Inbox", "inbox", 20),
    Panel("held-count", "badge/inbox", "inbox/count.html", _count, (Topic.MESSAGES,)),
    Panel("inbox-filters", "inbox", "inbox/filters.html", _filters, (Topic.MESSAGES, Topic.STATE), order=10),
    Panel(
        "inbox",
        "inbox",
        "inbox/list.html",
        _messages,
        (Topic.MESSAGES, Topic.STATE, Topic.SETTINGS, Topic.MINUTE),
        order=20,
    ),
    Panel("popup", "delivered", "inbox/popup.html", _popup, (Topic.MESSAGES, Topic.STATE)),
    Panel("insights", "conversation", "inbox/held.html", held, (Topic.MESSAGES, Topic.STATE), order=10),
]
