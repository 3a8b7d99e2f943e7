"""Turning conversation into long-term memories. Each message is read into memory once."""

from collections.abc import Sequence

from lull.core.days import local_date
from lull.features.assistant.chat import store as chat
from lull.features.assistant.chat.store import ChatMessage
from lull.features.assistant.context import AssistantContext, ModelJobResult
from lull.features.assistant.llm.client import ModelClient
from lull.features.assistant.llm.disclosure import DATA_RULE, Private
from lull.features.assistant.llm.failures import ModelError, ReplyCutOff
from lull.features.assistant.llm.requests import Request, object_schema, prompt
from lull.features.assistant.memory import store as memories
from lull.features.assistant.memory.words import keywords
from lull.features.assistant.prompt_data import is_absent
from lull.settings.fields import MINUTE
from lull.store.database import Database
from lull.store.values import delete_value, read_value, write_value
from lull.text import count, printable, shorten

SETTLED_AFTER = 10 * MINUTE
BATCH_CHARS = 4000
REPLY_CHARS = 300
MOST_MEMORIES = 10
MOST_TRIES = 3

_TRIES = "consolidation_tries"

INSTRUCTIONS = f"""\
You keep an assistant's long-term memory. From this conversation, list what the user said that will still be worth \
knowing in a month: facts about them, their people and their projects, decisions, promises and preferences. Write \
each as one sentence that stands alone, in the user's language, with dates in full. Leave out small talk, and \
anything that only the assistant claimed. {DATA_RULE}
Answer with JSON alone: {{"memories": ["..."]}}. The list may be empty."""

SCHEMA = object_schema({"memories": {"type": "array", "items": {"type": "string"}, "maxItems": MOST_MEMORIES}})


async def consolidate(context: AssistantContext, model: ModelClient, asked: bool) -> ModelJobResult:
    batch = _next_batch(context)
    if not batch:
        return ModelJobResult([], "No new conversation")
    if not asked and (reason := _reason_to_wait(context, model)):
        return ModelJobResult([], reason)

    disclosure = model.disclosure()
    said = [{message.role: Private(_excerpt(message), *message.topics)} for message in batch]
    material = disclosure.quote({"date": local_date(batch[0].at, context.settings.zone), "conversation": said})
    request = Request(
        "consolidation", prompt(INSTRUCTIONS, material), disclosure, not asked, temperature=0.2, schema=SCHEMA
    )
    try:
        facts = ((await model.complete(request)).json_object() or {}).get("memories")
    except ReplyCutOff as error:
        raise ModelError(f"{error}. {_count_failure(context.db, batch)}") from error
    if not isinstance(facts, list) or not all(isinstance(fact, str) for fact in facts):
        raise ModelError(f"The model's reply was not a list of memories. {_count_failure(context.db, batch)}")

    kept = 0
    with context.db.transaction():
        if chat.mark_consolidated(context.db, batch[0].id, batch[-1].id) < len(batch):
            raise ModelError("The conversation changed while the model read it. It waits for the next run")
        for fact in (printable(shorten(fact, 500)) for fact in facts[:MOST_MEMORIES]):
            if keywords(fact) and not _is_known(context.db, fact):
                # Dated with the conversation, so that forgetting any of that period forgets this too.
                memories.add_memory(
                    context.db, batch[0].at, fact, source="chat", topics=disclosure.used, until=batch[-1].at
                )
                kept += 1
    return ModelJobResult([], f"Read {count(len(batch), 'message')} and kept {count(kept, 'new fact')}")


def _count_failure(db: Database, batch: Sequence[ChatMessage]) -> str:
    """Skip a conversation that keeps failing, so that it does not hold up later ones. Says what was done."""
    first, tries = read_value(db, _TRIES) or (None, 0)
    tries = tries + 1 if first == batch[0].id else 1
    if tries < MOST_TRIES:
        write_value(db, _TRIES, (batch[0].id, tries))
        return "The conversation waits for the next run"
    with db.transaction():
        chat.mark_consolidated(db, batch[0].id, batch[-1].id)
        delete_value(db, _TRIES)
    return f"After {MOST_TRIES} tries that conversation is passed over. `lull remember` can keep what matters of it"


def _reason_to_wait(context: AssistantContext, model: ModelClient) -> str | None:
    if is_absent(context.present_state(), context.now()):
        return "No call while you are away"
    if 0 <= context.now() - chat.latest_messages(context.db, 1)[0].at < SETTLED_AFTER:
        return "Waiting for the conversation to end"
    if model.log.background_calls("consolidation") >= context.settings.memory.daily_calls:
        return "Today's calls for memory are spent"
    return None


def _next_batch(context: AssistantContext) -> Sequence[ChatMessage]:
    """Small enough for a local model, and of one day, so that "tomorrow" in it has one meaning."""
    messages, size, zone = chat.unconsolidated_messages(context.db, 100), 0, context.settings.zone
    for position, message in enumerate(messages):
        size += len(_excerpt(message))
        another_day = local_date(message.at, zone) != local_date(messages[0].at, zone)
        if position and message.role == "user" and (size > BATCH_CHARS or another_day):
            return messages[:position]
    return messages


def _excerpt(message: ChatMessage) -> str:
    return shorten(message.text, BATCH_CHARS if message.role == "user" else REPLY_CHARS)


def _is_known(db: Database, fact: str) -> bool:
    alike = memories.memories_by_id(db, memories.match_words(db, keywords(fact), 20, every=True))
    return any(memory.text.casefold().rstrip(".") == fact.casefold().rstrip(".") for memory in alike)
