"""Rules for senders, and their tokens."""

from lull.core.days import say_time
from lull.runtime.topics import Topic
from lull.settings.gate import SenderRule
from lull.store.credentials import list_tokens
from lull.store.messages import list_messages
from lull.web.cockpit.parts import Panel, Values, Visit

MESSAGES_SEARCHED_FOR_SENDERS = 50


def _rules(visit: Visit) -> Values:
    hub = visit.lull.hub
    settings, now = hub.settings, hub.now()
    rules = []
    for sender in sorted({*settings.senders, *settings.break_through}):
        rule = settings.senders.get(sender, SenderRule())
        muted_until = rule.muted_until.timestamp() if rule.muted_until else now
        effects = {
            f"muted until {say_time(muted_until, now, settings.zone)}": muted_until > now,
            f"at least urgency {rule.min_urgency}": rule.min_urgency > 1,
            f"at most urgency {rule.max_urgency}": rule.max_urgency < 5,
            "kept for the briefing or review": rule.digest_only,
            "passes focus blocks": rule.during_focus,
            "always let through": sender in settings.break_through,
        }
        rules.append((sender, rule, muted_until > now, [effect for effect, holds in effects.items() if holds]))
    recent = {message.sender for message in list_messages(hub.db, MESSAGES_SEARCHED_FOR_SENDERS)}
    return {"rules": rules, "recent": sorted(recent - settings.senders.keys())}


def _address(visit: Visit) -> Values:
    return {"address": visit.lull.hub.home.address.read_text()}


def _tokens(visit: Visit) -> Values:
    return {"tokens": list_tokens(visit.lull.hub.db)}


PARTS = [
    Panel("sender-controls", "message", "senders/controls.html"),
    Panel(
        "sender-rules",
        "settings/senders",
        "senders/rules.html",
        _rules,
        (Topic.SETTINGS, Topic.MINUTE),
        "Rules for senders",
        "Mute a sender, or change its urgency: 1 never interrupts, 3 waits for a break, and 5 comes at once.",
        order=10,
    ),
    Panel("connect", "settings/senders", "senders/connect.html", _address, title="Connect your tools", order=20),
    Panel(
        "tokens",
        "settings/senders",
        "senders/tokens.html",
        _tokens,
        (Topic.TOKENS,),
        "Tokens",
        "A token is a password for one sender or device, which sees only what is meant for it.",
        order=30,
    ),
]
