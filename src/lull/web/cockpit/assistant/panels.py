"""Chat, memories, the soul, and the model with what it was sent."""

import json

from lull import limits
from lull.features.assistant import soul
from lull.features.assistant.chat import store as chat
from lull.features.assistant.llm.client import KEY_VARIABLE
from lull.features.assistant.memory.store import list_memories
from lull.runtime.topics import Topic
from lull.web.cockpit.parts import Page, Panel, Values, Visit

A_PAGE = 20
SHAREABLE = {
    "titles": "Window titles",
    "screen": "Screen text",
    "events": "Event titles",
    "commits": "Commits",
    "place": "Place",
    "energy": "Energy",
    "traits": "Traits",
}


def _before(visit: Visit) -> int | None:
    cursor = visit.query.get("before", "")
    return int(cursor) if cursor.isdecimal() and len(cursor) < 19 else None


def _chat(visit: Visit) -> Values:
    db = visit.lull.hub.db
    return {
        "has_model": visit.lull.assistant.has_model,
        "turns": [(message, chat.proposals_of(db, message.id)) for message in chat.latest_messages(db, 60)],
    }


async def _memories(visit: Visit) -> Values:
    if words := visit.query.get("q", "").strip()[: limits.TITLE_CHARS]:
        return {"memories": await visit.lull.assistant.recall.search(words, A_PAGE), "words": words, "more": False}
    found = list_memories(visit.lull.hub.db, A_PAGE + 1, _before(visit))
    return {"memories": found[:A_PAGE], "words": "", "more": len(found) > A_PAGE}


def _soul(visit: Visit) -> Values:
    text = soul.read_soul(visit.lull.hub.home)
    return {"text": text, "template": soul.TEMPLATE, "name": soul.name_in(text)}


def _setup(visit: Visit) -> Values:
    model = visit.lull.assistant.model
    return {
        "trouble": model.trouble(),
        "has_key": bool(model.key),
        "shareable": SHAREABLE,
        "key_variable": KEY_VARIABLE,
    }


def _usage(visit: Visit) -> Values:
    model = visit.lull.assistant.model
    return {
        "trouble": model.trouble(),
        "today": model.log.usage(days=1),
        "month": model.log.usage(days=30),
        "shareable": SHAREABLE,
    }


def _sent(visit: Visit) -> Values:
    found = visit.lull.assistant.model.log.latest(A_PAGE + 1, _before(visit))
    calls = [(call, json.loads(call.request or "{}")) for call in found[:A_PAGE]]
    return {"calls": calls, "more": len(found) > A_PAGE}


PARTS: list[Page | Panel] = [
    Page("memory", "Memory", "book", 60, "What Lull remembers for you, and what it tells a model.", tab="Memories"),
    Page("memory/model", "Model", order=10),
    Panel("chat", "conversation", "assistant/chat.html", _chat, (Topic.CHAT, Topic.SETTINGS)),
    Panel("note", "memory", "assistant/note.html", order=10),
    Panel("memories", "memory", "assistant/memories.html", _memories, (Topic.MEMORIES,), order=20),
    Panel(
        "model-usage", "memory/model", "assistant/usage.html", _usage, (Topic.MODEL, Topic.SETTINGS), "Usage", order=10
    ),
    Panel("model-sent", "memory/model", "assistant/sent.html", _sent, (Topic.MODEL,), "What was sent", order=20),
    Panel(
        "model",
        "settings/assistant",
        "assistant/setup.html",
        _setup,
        (Topic.MODEL, Topic.SETTINGS),
        "Language model",
        "Optional. It adds chat and free-form advice, and never decides when you are interrupted.",
        order=10,
    ),
    Panel(
        "soul",
        "settings/assistant",
        "assistant/soul.html",
        _soul,
        title="Soul",
        lead="Your name, what matters to you, and how Lull should talk. A model is shown this.",
        order=20,
    ),
]
