"""Messages on a page: the inbox, and the cards and the held list in the conversation panel."""

import asyncio
import re
from collections import Counter
from dataclasses import replace
from itertools import groupby
from urllib.parse import urlencode

from lull.core.days import local_date
from lull.core.vocabulary import Status
from lull.runtime.popup import ITEMS_SENT
from lull.runtime.topics import Topic
from lull.store.messages import Message, find_message
from lull.store.search import (
    Filter,
    Found,
    bundle_of,
    index_some,
    known_senders,
    latest_id,
    past_messages,
    search_messages,
)
from lull.store.unread import count_unread
from lull.web.cockpit.inbox.groups import Groups, held_groups, unread_groups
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
    return {"unread": count_unread(visit.lull.hub.db)}


def _filter(visit: Visit) -> Filter:
    query = visit.query
    return Filter(
        query.get("q", "").strip(),
        next((status for status in Status if status == query.get("status")), None),
        query.get("sender") or None,
        _number(query.get("urgency")),
        query.get("bundle") or None,
        query.get("unread") == "true",
    )


def _number(text: str | None) -> int | None:
    return int(text) if text and re.fullmatch("[0-9]{1,18}", text) else None


def _filters(visit: Visit) -> Values:
    hub = visit.lull.hub
    senders = [] if hub.engine.situation.presenting else known_senders(hub.db, SENDERS_LISTED)
    return {
        "senders": [(s, s) for s in senders],
        "statuses": [(s.value, s.capitalize()) for s in Status],
        "only_unread": _filter(visit).unread,
    }


async def _messages(visit: Visit) -> Values:
    """The first page groups what is unread and what is held by sender. All else is listed by time."""
    hub = visit.lull.hub
    db, flood = hub.db, hub.settings.gate.flood
    wanted, before = _filter(visit), _number(visit.query.get("before"))
    while wanted.text and index_some(db):
        await asyncio.sleep(0)
    hub.commit()
    filtered = wanted != Filter()
    is_grouped = replace(wanted, unread=False) == Filter() and not before and visit.query.get("by") != "time"
    if is_grouped and wanted.unread:
        found = Found([], None)
    else:
        found = search_messages(db, wanted, PAGE, before) if filtered else past_messages(db, PAGE, before)
    entries = [(m, None if filtered else bundle_of(db, m.delivery_id, BUNDLE_SHOWN)) for m in found.messages]
    if is_grouped:
        entries = [(message, bundle) for message, bundle in entries if bundle or not message.unread]
    days = groupby(entries, lambda entry: local_date(entry[0].created_at, hub.settings.zone))
    return {
        "unread": unread_groups(db, flood, with_held=wanted.unread) if is_grouped else Groups(),
        "held": held_groups(db, hub.engine.held.values(), flood) if is_grouped and not filtered else Groups(),
        "days": [(day, list(entries)) for day, entries in days],
        "filtered": filtered,
        **_clearing(visit, wanted),
        **_paging(visit, found),
    }


def _bundle(visit: Visit) -> Values:
    return {"bundle": bundle_of(visit.lull.hub.db, visit.query.get("bundle"), BUNDLE_SHOWN)}


def _clearing(visit: Visit, wanted: Filter) -> Values:
    db = visit.lull.hub.db
    kept = {name: value for name, value in visit.query.items() if name not in ("before", "unread", "by")}
    return {
        "only_unread": wanted.unread,
        "unread_total": count_unread(db),
        "views": {"all": f"/cockpit/inbox?{urlencode(kept)}", "unread": f"?{urlencode({**kept, 'unread': 'true'})}"},
        # Under any other filter, the button would mark messages that the filter hides.
        "can_clear": replace(wanted, unread=False, sender=None) == Filter(),
        "latest": latest_id(db),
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
    where_you_were = visit.lull.scheduler.resume.said_in(visit.query.get("delivery"))
    return {
        "where_you_were": where_you_were,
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
    Panel("unread-count", "badge/inbox", "inbox/count.html", _count, (Topic.MESSAGES,)),
    Panel("inbox-filters", "inbox", "inbox/filters.html", _filters, (Topic.MESSAGES, Topic.STATE), order=10),
    Panel(
        "inbox",
        "inbox",
        "inbox/list.html",
        _messages,
        (Topic.MESSAGES, Topic.STATE, Topic.SETTINGS, Topic.MINUTE),
        order=20,
    ),
    Panel("bundle", "unfolded", "inbox/bundle.html", _bundle, (Topic.MESSAGES, Topic.STATE)),
    Panel("popup", "delivered", "inbox/popup.html", _popup, (Topic.MESSAGES, Topic.STATE)),
    Panel("insights", "conversation", "inbox/held.html", held, (Topic.MESSAGES, Topic.STATE), order=10),
]
