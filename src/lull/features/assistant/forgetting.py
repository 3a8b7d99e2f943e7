"""Plans for forgetting chat, notes, memories, the strategist's advice and what was sent to a model."""

from dataclasses import replace
from functools import partial

from lull.core.vocabulary import LONG_AGO, NEVER
from lull.features.assistant.llm.backoff import stored_backoff, write_backoff
from lull.features.assistant.llm.log import CallLog
from lull.features.assistant.memory import store as memories
from lull.runtime.forgotten import Erasure, ForgottenPeriod, ForgottenQuotes, Plan, counted, quoted_in
from lull.runtime.quotes import REDACTED, Quote, Redactor
from lull.store.database import Database
from lull.store.rows import Rows


def of_period(db: Database, log: CallLog, period: ForgottenPeriod) -> Plan:
    start, end = period.start, period.end
    chat = Rows.between(db, "chat_messages", "at", start, end)
    # Each later call sends the conversation so far.
    said = [Quote(text, at, only_to_model=True) for at, text in chat.select("at, text")]
    yield Erasure(counted(len(said), "chat message"), chat.delete, said)
    made_then = _made_in(db, period)
    yield _of_memories(made_then.only("source = 'note'"), "note")
    yield _of_memories(made_then.only("source = 'chat'"), "fact", "remembered from that chat")
    advice = Rows.between(db, "given_advice", "at", start, end)
    given = [Quote(content, at, only_to_model=True) for at, content in advice.select("at, content")]
    yield Erasure(counted(len(given), "record", "of the model's advice"), advice.delete, given)
    calls = Rows.between(db, "model_texts", "at", start, end).size()
    yield Erasure(counted(calls, "logged model call"), partial(log.forget_texts, start, end))


def of_note(db: Database, id: int) -> Plan:
    """The note itself is deleted or reworded by the request that asks for this."""
    yield Erasure("", lambda: None, _of_memories(Rows(db, "memories", "id = ?", (id,)), "note").quotes)


def of_quotes(db: Database, log: CallLog, what: ForgottenQuotes) -> Plan:
    """What the user typed is left as it is."""
    redactor = what.redactor
    written = partial(Rows.between, db, column="at", start=redactor.since, end=redactor.until)
    yield what.in_rows(written(table="chat_messages").only("role = 'assistant'"), ["text"], "answer", "in the chat")
    failed = written(table="chat_messages").only("failure IS NOT NULL")
    yield what.in_rows(failed, ["failure"], "error", "in the chat")
    yield what.in_rows(written(table="given_advice"), ["subject", "content"], "record", "of the model's advice")

    if what.period:
        yield _redact_memories(written(table="memories"), what, what.period)
    yield from _redact_log(db, log, what)
    yield from _redact_errors(db, what.log_redactor)


def _redact_log(db: Database, log: CallLog, what: ForgottenQuotes) -> Plan:
    redactor = what.log_redactor
    calls, changed = Rows.between(db, "model_texts", "at", redactor.since, redactor.until), []
    for id, at, request, reply in calls.select("call_id, at, request, reply"):
        if what.is_erased(at):
            continue
        if (sent := redactor.redact(request, at)) != request:
            changed.append((sent, reply and REDACTED, id))  # A reply may repeat it in other words.
        elif (answered := redactor.redact(reply, at)) != reply:
            changed.append((sent, answered, id))
    description = quoted_in(len(changed), "model call", "in the log, and the replies to it")
    yield Erasure(description, partial(calls.update, ["request", "reply"], "call_id", changed))
    yield Erasure("", partial(log.redact_unstored, redactor.redact))


def _redact_errors(db: Database, redactor: Redactor) -> Plan:
    """A server's error may quote the prompt. It is kept with the call's cost, so it outlasts a forgotten period."""
    calls = Rows.between(db, "model_calls", "at", redactor.since, redactor.until)
    changed = [
        (redacted, id)
        for id, at, outcome in calls.only("outcome NOT IN ('ok', 'unanswered')").select("id, at, outcome")
        if (redacted := redactor.redact(outcome, at)) != outcome
    ]
    description = quoted_in(len(changed), "error", "from the model server")
    yield Erasure(description, partial(calls.update, ["outcome"], "id", changed))
    if backoff := stored_backoff(db):
        cause = redactor.redact(backoff.cause, backoff.began)
        if cause != backoff.cause:
            yield Erasure("", partial(write_backoff, db, replace(backoff, cause=cause)))


def _redact_memories(rows: Rows, what: ForgottenQuotes, period: ForgottenPeriod) -> Erasure:
    """A note's heading is the title of a meeting, and the facts from chat were written by a model."""
    redact, going, reworded = what.redactor.redact, {id for (id,) in _made_in(rows.db, period).select("id")}, []
    for memory in memories.memories_by_id(rows.db, [id for (id,) in rows.select("id") if id not in going]):
        text = redact(memory.text, memory.at) if memory.source == "chat" else memory.text
        if (redacted := replace(memory, text=text, about=redact(memory.about, memory.at))) != memory:
            reworded.append(redacted)

    def erase() -> None:
        for memory in reworded:
            memories.update_memory(rows.db, memory)

    return Erasure(quoted_in(len(reworded), "note"), erase)


def _made_in(db: Database, period: ForgottenPeriod) -> Rows:
    return Rows(db, "memories", "until >= ? AND at < ?", (period.start, period.end))


def _of_memories(going: Rows, noun: str, rest: str = "") -> Erasure:
    rows, quotes = going.select("id, at, text, about"), []
    others = going._replace(where=f"NOT ({going.where})")
    headings_kept = {about for (about,) in others.select("DISTINCT about")}
    for _, at, text, about in rows:
        quotes.append(Quote(text, at))
        if about and about not in headings_kept:
            quotes.append(Quote(about, at, NEVER, if_shared=(LONG_AGO, LONG_AGO)))
    erase = partial(memories.delete_memories, going.db, [row["id"] for row in rows])
    return Erasure(counted(len(rows), noun, rest), erase, quotes)
