"""Agents, rules for senders, tokens, the phone, and who is told of the state."""

from urllib.parse import urlsplit

from lull.client.reports import AGENT_NAMES
from lull.core.days import say_time
from lull.features.on_state.service import hook_key
from lull.features.phone.service import MUST_BE_AWAKE
from lull.runtime.health import Part
from lull.settings.gate import SenderRule
from lull.store.credentials import list_tokens
from lull.store.messages import find_message, list_messages
from lull.web.cockpit.parts import Panel, Values, Visit

RUNS_SHOWN = 8
MESSAGES_SEARCHED_FOR_SENDERS = 50


def _agents(visit: Visit) -> Values:
    db, runs = visit.lull.hub.db, visit.lull.agents.runs()
    shown = [run for number, run in enumerate(runs) if number < RUNS_SHOWN or run.state == "blocked"]
    return {
        "runs": [(run, find_message(db, run.message_id) if run.message_id else None) for run in shown],
        "more": len(runs) - len(shown),
        "names": AGENT_NAMES,
    }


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
            "digest only": rule.digest_only,
            "passes focus blocks": rule.during_focus,
            "breaks through everything": sender in settings.break_through,
        }
        rules.append((sender, rule, muted_until > now, [effect for effect, holds in effects.items() if holds]))
    recent = {message.sender for message in list_messages(hub.db, MESSAGES_SEARCHED_FOR_SENDERS)}
    return {"rules": rules, "recent": sorted(recent - settings.senders.keys())}


def _address(visit: Visit) -> Values:
    return {"address": visit.lull.hub.home.address.read_text()}


def _tokens(visit: Visit) -> Values:
    return {"tokens": list_tokens(visit.lull.hub.db)}


def _phone(visit: Visit) -> Values:
    conditions = visit.lull.hub.health.of(Part.PHONE, Part.HEARTBEAT)
    problems = [detail for _, level, detail in conditions if level == "problem"]
    return {"phone": visit.lull.phone, "problems": problems, "must_be_awake": MUST_BE_AWAKE}


def _listeners(visit: Visit) -> Values:
    hub = visit.lull.hub
    return {
        "listeners": [
            (target, urlsplit(target.url).hostname, hub.health.get(hook_key(target, number)))
            for number, target in enumerate(hub.settings.on_state, 1)
        ]
    }


PARTS = [
    Panel("agents", "now", "agents/runs.html", _agents, ("agents", "minute"), "Agents", order=30),
    Panel("sender-controls", "message", "senders/controls.html"),
    Panel(
        "sender-rules",
        "settings/senders",
        "senders/rules.html",
        _rules,
        ("settings", "minute"),
        "Rules",
        "Raise, cap or mute a sender here, or from any of its messages in the inbox.",
        order=10,
    ),
    Panel("connect", "settings/senders", "senders/connect.html", _address, title="Point things at Lull", order=20),
    Panel(
        "tokens",
        "settings/senders",
        "senders/tokens.html",
        _tokens,
        ("tokens",),
        "Tokens",
        "Each speaks for one sender or device, and sees nothing else.",
        order=30,
    ),
    Panel(
        "phone",
        "settings/devices",
        "phone/phone.html",
        _phone,
        ("phone", "settings", "health"),
        "Phone",
        "Urgency 4 and 5 follow you there when you are at no desk.",
        order=20,
    ),
    Panel(
        "on-state",
        "settings/devices",
        "on_state/hooks.html",
        _listeners,
        ("settings", "health"),
        "Telling others",
        "Each change of state goes to these, with no app, window or meeting named.",
        order=30,
    ),
]
