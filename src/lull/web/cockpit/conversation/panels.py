"""The panel at the side: what was delivered to this tab, and what is held."""

from lull.core.vocabulary import Status
from lull.runtime.popup import ITEMS_SENT
from lull.runtime.topics import Topic
from lull.store.messages import Message, find_message
from lull.web.cockpit.inbox.panels import held
from lull.web.cockpit.parts import Panel, Values, Visit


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
    """Stays the same when a delivery is tried again, and changes when the user has asked to see the message again."""
    ticket = visit.lull.hub.engine.held.get(message.id)
    if ticket is None:
        return ""  # It was read or withdrawn on the way.
    deliveries = sum(entry.status == Status.DELIVERED for entry in message.history)
    return f"{message.seq}/{message.created_at}/{deliveries}/{ticket.not_before}/{ticket.after_meeting}"


PARTS = [
    Panel("popup", "delivered", "conversation/popup.html", _popup, (Topic.MESSAGES, Topic.STATE)),
    Panel("insights", "conversation", "conversation/held.html", held, (Topic.MESSAGES, Topic.STATE), order=10),
]
