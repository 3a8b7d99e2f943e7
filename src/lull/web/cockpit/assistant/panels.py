"""Chat, memories, the soul, and the model with what it was sent."""

import json

from lull import limits
from lull.features.assistant import soul
from lull.features.assistant.chat import store as chat
from lull.features.assistant.llm.client import KEY_VARIABLE
from lull.features.assistant.memory.recall import UNDO_SECONDS
from lull.features.assistant.memory.store import list_memories
from lull.runtime.topics import Topic
from lull.web.cockpit.parts import Page, Panel, Values, Visit

PAGE_SIZE = 20
SHAREABLE = {
    "titles": "Window titles",
    "screen": "Screen text",
    "events": "Event titles",
    "commits": "Commits",
    "place": "Place",
    "energy": "Energy",
    "traits": "Language and region",
    "tasks": "Tasks",
}


def _before(visit: Visit) -> int | None:
    cursor = visit.query.get("before", "")
    return int(cursor) if cursor.isdecimal() and len(cursor) < 19 else None


def _chat(visit: Visit) -> Values:
    db, assistant = visit.lull.hub.db, visit.lull.assistant
    messages = assistant.conversation.messages(60)
    return {
        "has_model": assistant.has_model,
        "turns": [(message, chat.proposals_of(db, message.id)) for message in messages],
        "can_retry": assistant.has_model and assistant.conversation.failed_question() is not None,
    }


async def _memories(visit: Visit) -> Values:
    assistant = visit.lull.assistant
    if words := visit.query.get("q", "").strip()[: limits.TITLE_CHARS]:
        found = await assistant.recall.search(words, PAGE_SIZE, prefixes=True)
    else:
        found = list_memories(visit.lull.hub.db, PAGE_SIZE + 1, _before(visit))
    return {"memories": found[:PAGE_SIZE], "words": words, "more": len(found) > PAGE_SIZE, "undo": UNDO_SECONDS}


def _deleted_memories(visit: Visit) -> Values:
    return {"memories": visit.lull.assistant.trash.contents()}


def _soul(visit: Visit) -> Values:
    text = soul.read_soul(visit.lull.hub.home)
    return {"text": text, "template": soul.TEMPLATE, "name": soul.name_in(text)}


def _setup(visit: Visit) -> Values:
    model = visit.lull.assistant.model
    servers = model.servers_with_keys()
    return {
        "trouble": model.trouble(),
        "has_key": bool(model.key),
        "key_is_stored_for": model.server if model.server in servers else None,
        "unused_keys": [server for server in servers if server != model.server],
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
    found = visit.lull.assistant.model.log.latest(PAGE_SIZE + 1, _before(visit))
    calls = [(call, json.loads(call.request or "{}")) for call in found[:PAGE_SIZE]]
    return {"calls": calls, "more": len(found) > PAGE_SIZE}


PARTS: list[Page | Panel] = [
    Page(
        "memory",
        "Memory",
        "book",
        60,
        "What Lull remembers for you, and what it tells a language model.",
        tab="Memories",
    ),
    Page("memory/model", "Model", order=10),
    Panel("chat", "conversation", "assistant/chat.html", _chat, (Topic.CHAT, Topic.SETTINGS)),
    Panel("note", "memory", "assistant/note.html", order=10),
    # Apart from the list, whose refresh each minute would repeat a search and so might cost a call.
    Panel(
        "deleted-memories",
        "memory",
        "assistant/deleted.html",
        _deleted_memories,
        (Topic.MEMORIES, Topic.MINUTE),
        order=15,
    ),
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
        title="About you",
        lead="Your name, what matters to you, and how Lull should talk. The language model is shown this.",
        order=20,
    ),
]
