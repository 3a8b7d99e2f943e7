"""Chat with the model."""

import re
from collections.abc import Callable
from dataclasses import replace
from datetime import date

from lull import limits
from lull.core.days import ONE_DAY, instant_on, local_date
from lull.errors import BadInput, LullError, TooLarge
from lull.features.assistant.chat import store as chat
from lull.features.assistant.chat.goal_changes import GoalChanges
from lull.features.assistant.chat.store import ChatMessage
from lull.features.assistant.context import AssistantContext, Json
from lull.features.assistant.llm.client import NO_MODEL, ModelClient
from lull.features.assistant.llm.disclosure import DATA_RULE, WITHHELD, Disclosure, Private
from lull.features.assistant.llm.failures import EMPTY_REPLY, ModelError, NotCalled
from lull.features.assistant.llm.replies import Reply
from lull.features.assistant.llm.requests import Request
from lull.features.assistant.llm.tools import Tool, complete_with_tools
from lull.features.assistant.lookups import GOALS_IN_PROMPT, lookups, pressing_goals
from lull.features.assistant.memory.recall import Recall, remembered
from lull.features.assistant.prompt_data import describe_event, describe_present, describe_soul
from lull.features.calendars.reading import known_days
from lull.text import printable

HISTORY_CHARS = 2500
MEMORIES_IN_PROMPT = 4
EVENTS_IN_TOOL = 40

INSTRUCTIONS = f"""\
You are Lull, which guards one person's attention and helps them think about their goals and their day. Answer \
briefly, in plain text and in the voice that their soul file asks for. Rely on the data and the tools, and say so \
when you do not know. You cannot change anything yourself: a change to a goal that you propose is made only once \
the user confirms it. {DATA_RULE}"""

_STOPPED = "The reply was stopped"
_YES = frozenset({"yes", "y", "yep", "yeah", "ok", "okay", "sure", "confirm", "do it", "yes do it", "go ahead"})
_NO = frozenset({"no", "n", "nope", "cancel", "decline"})


class Conversation:
    """Stores each question, streams the reply, and keeps whatever arrived of a reply that failed."""

    def __init__(self, context: AssistantContext, model: ModelClient, recall: Recall, changes: GoalChanges) -> None:
        self._context = context
        self._model = model
        self._recall = recall
        self._changes = changes
        self._answering: set[int] = set()
        """The ids of the questions whose reply is on its way."""

    def messages(self, limit: int, before: int | None = None) -> list[ChatMessage]:
        """The latest, oldest first."""
        messages = chat.latest_messages(self._context.db, limit, before)
        if messages and before is None and not self._answering:
            last = messages[-1]
            if last.role == "user" and not last.failure:  # Lull was killed, and could not record why.
                messages[-1] = replace(last, failure=_STOPPED)
        return messages

    def failed_question(self) -> ChatMessage | None:
        """The last question, if its reply failed or was cut off."""
        failed = not self._answering and any(message.failure for message in self.messages(1))
        return chat.last_question(self._context.db) if failed else None

    def add_question(self, text: str) -> ChatMessage:
        if len(text) > limits.NOTE_CHARS:
            raise TooLarge(f"The message is past the limit of {limits.NOTE_CHARS:,} characters")
        if not (said := printable(text).strip()):
            raise BadInput("The message is empty")
        if not self._model.is_set_up:
            raise NotCalled(NO_MODEL)
        return chat.add_message(self._context.db, self._context.now(), "user", said)

    async def answer(self, question: ChatMessage, show: Callable[[str], None]) -> ChatMessage:
        """`show` is given the whole of the reply so far, each time that it changes."""
        db = self._context.db
        chat.set_failure(db, question.id, None)
        self._answering.add(question.id)
        try:
            if settled := self._answer_proposals(question):
                show(settled)
                return chat.add_message(db, self._context.now(), "assistant", settled)
            return await self._ask_model(question, show)
        except BaseException as error:
            if not any(message.role == "assistant" and message.id > question.id for message in self.messages(1)):
                chat.set_failure(db, question.id, _cause(error))
            raise
        finally:
            self._answering.discard(question.id)

    async def _ask_model(self, question: ChatMessage, show: Callable[[str], None]) -> ChatMessage:
        disclosure, shown = self._model.disclosure(), ""
        proposed: dict[str, Json] = {}

        def listen(reply: Reply) -> None:
            nonlocal shown
            if reply.text_so_far not in ("", shown):
                shown = reply.text_so_far
                show(shown)

        request = Request("chat", await self._prompt(question, disclosure), disclosure, temperature=0.7)
        tools = [*lookups(self._context), *self._tools(disclosure), self._changes.tool(proposed)]
        try:
            reply = await complete_with_tools(self._model, request, tools, listener=listen)
        except BaseException as error:
            if shown or proposed:
                self._store_reply(shown, disclosure, proposed, _cause(error))
            raise
        if not (reply.text or shown or proposed):
            raise ModelError(EMPTY_REPLY)
        text = reply.text or shown or "Shall I make this change?"
        return self._store_reply(text, disclosure, proposed, reply.cut_off)

    def _store_reply(
        self, text: str, disclosure: Disclosure, proposed: dict[str, Json], failure: str | None
    ) -> ChatMessage:
        db = self._context.db
        text = f"{text} […]".lstrip() if failure else text
        with db.transaction():
            message = chat.add_message(db, self._context.now(), "assistant", text, disclosure.used)
            chat.set_failure(db, message.id, failure)
            for summary, change in proposed.items():
                chat.add_proposal(db, message.id, summary, change)
        return replace(message, failure=failure)

    def _answer_proposals(self, question: ChatMessage) -> str | None:
        """A bare yes or no straight after a proposal confirms or declines it, without asking the model."""
        db = self._context.db
        said = " ".join(re.sub(r"please|thanks|[,.!]", " ", question.text.casefold()).split())
        confirmed = said in _YES
        if not confirmed and said not in _NO:
            return None
        waiting = [
            proposal
            for last in chat.latest_messages(db, 1, before=question.id)
            for proposal in chat.proposals_of(db, last.id)
            if proposal.status == "open" and question.at - last.at <= chat.CONVERSATION_GAP_SECONDS
        ]
        if not waiting:
            return None
        with db.transaction():
            for proposal in waiting:
                self._changes.settle(proposal.id, confirmed)
        return "Done." if confirmed else "Left as it was."

    async def _prompt(self, question: ChatMessage, disclosure: Disclosure) -> list[Json]:
        material = {
            "memories": await self._memories(question.text, disclosure),
            "soul": describe_soul(self._context),
            "context": describe_present(self._context),
            "goals": pressing_goals(self._context, GOALS_IN_PROMPT),
        }
        messages: list[Json] = [{"role": "system", "content": f"{INSTRUCTIONS}\n{disclosure.quote(material)}"}]
        zone = self._context.settings.zone
        for message in [*self._history(question), question]:
            text = self._with_proposals(message) if disclosure.admit(message.topics) else WITHHELD
            if message.role == "user" and (day := local_date(message.at, zone)) != local_date(question.at, zone):
                text = f"(Said on {day}) {text}"
            # Many chat templates insist that turns alternate, beginning with the user's.
            if message.role == messages[-1]["role"]:
                messages[-1]["content"] += f"\n\n{text}"
            elif message.role == "user" or len(messages) > 1:
                messages.append({"role": message.role, "content": text})
        return messages

    def _history(self, question: ChatMessage) -> list[ChatMessage]:
        messages = chat.latest_messages(self._context.db, 20, before=question.id)
        while sum(len(message.text) for message in messages) > HISTORY_CHARS and len(messages) > 2:
            del messages[0]
        return messages

    def _with_proposals(self, message: ChatMessage) -> str:
        proposals = chat.proposals_of(self._context.db, message.id)
        return "\n".join([message.text, *(f"(Proposal, {p.status}: {p.summary})" for p in proposals)])

    async def _memories(self, query: str, disclosure: Disclosure) -> list[Private]:
        found = await self._recall.search(query, 5 * MEMORIES_IN_PROMPT)
        allowed = [memory for memory in found if disclosure.allows(memory.topics)]
        return [remembered(memory, self._context.settings.zone) for memory in allowed[:MEMORIES_IN_PROMPT]]

    def _tools(self, disclosure: Disclosure) -> list[Tool]:
        day = {"type": "string", "description": "YYYY-MM-DD"}
        return [
            Tool("get_calendar", "The events of some days near today.", self._calendar, {"first": day, "last": day}),
            Tool(
                "search_memory",
                "The user's notes, and what they have said before.",
                lambda arguments: self._memories(str(arguments.get("query", "")), disclosure),
                {"query": {"type": "string"}},
            ),
        ]

    def _calendar(self, arguments: Json) -> list[Json]:
        zone = self._context.settings.zone
        today = local_date(self._context.now(), zone)
        try:
            first = date.fromisoformat(arguments.get("first") or today.isoformat())
            last = date.fromisoformat(arguments.get("last") or first.isoformat())
            events = self._context.events(instant_on(first, zone), instant_on(last + ONE_DAY, zone))
        except (TypeError, ValueError, OverflowError):
            raise BadInput("Write first and last as YYYY-MM-DD") from None
        found = [describe_event(self._context, event) for event in events[:EVENTS_IN_TOOL]]
        # Otherwise the model would take the days that Lull has not read for free time.
        known_from, known_until = known_days(today)
        if first < known_from or last > known_until:
            found.append({"warning": f"Lull knows only the days from {known_from} to {known_until}"})
        if len(events) > EVENTS_IN_TOOL:
            found.append({"warning": f"{len(events) - EVENTS_IN_TOOL} later events are left out. Ask for fewer days"})
        return found


def _cause(error: BaseException) -> str:
    return str(error) if isinstance(error, LullError) else _STOPPED
