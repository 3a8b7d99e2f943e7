"""Allowing or denying an agent's request from outside its terminal.

The hook keeps its request open, and the answer goes down that one connection. So there is no id by which an answer
could reach a later request, and an answer that comes after the hook has gone has nowhere to go.
"""

import asyncio
import secrets
from dataclasses import dataclass, field
from typing import Literal

from lull.core.draft import Draft
from lull.core.step import Step
from lull.core.vocabulary import Situation, Status
from lull.features.agents.runs import Approval
from lull.store.messages import Message

ALLOW, DENY = "Allow", "Deny"
COMMAND_CHARS = 140
"""Notification services cut a longer text, each in its own way."""

Decision = Literal["allow", "deny"]
DECISIONS: dict[str | None, Decision] = {ALLOW: "allow", DENY: "deny"}


@dataclass(slots=True)
class OpenRequest:
    """A hook that is waiting."""

    agent: str
    message_id: str = ""
    decision: Decision | None = None
    has_ended: asyncio.Event = field(default_factory=asyncio.Event)


class OpenRequests:
    """The hooks that are waiting, and what ends their wait."""

    def __init__(self) -> None:
        self._open: list[OpenRequest] = []

    def add(self, request: OpenRequest) -> None:
        self._open.append(request)

    def remove(self, request: OpenRequest) -> None:
        self._open.remove(request)

    def find(self, message_id: str) -> OpenRequest | None:
        return next((request for request in self._open if request.message_id == message_id), None)

    def pass_on_answer(self, message: Message) -> None:
        if (request := self.find(message.id)) and not request.has_ended.is_set():
            request.decision = DECISIONS.get(message.answer)
            request.has_ended.set()

    def release(self, step: Step) -> None:
        """When the user is back at the desk, or the question can no longer be answered."""
        if not self._open:
            return
        dropped = {change.ticket.id for change in step.changes if change.status in (Status.DROPPED, Status.EXPIRED)}
        for request in self._open:
            if request.message_id in dropped or not may_wait(request.agent, step.situation):
                request.has_ended.set()


def may_wait(agent: str, situation: Situation) -> bool:
    """Only Claude Code shows its own prompt while a hook waits. Any other waits only for a user who is surely away."""
    return agent == "claude-code" or (situation.desk is None and not situation.blind)


def as_question(draft: Draft, approval: Approval) -> Draft:
    """With Allow only if the text is the whole command. It has a new id, so that it folds with no earlier one."""
    command = approval.command or ""
    if command.strip() and len(command) <= COMMAND_CHARS and command.isprintable():
        shown: dict[str, object] = {"content": f"It asks to use Bash: {command}", "choices": [ALLOW, DENY]}
    else:
        shown = {"choices": [DENY]}
    return draft.model_copy(update={**shown, "id": secrets.token_hex(6)})
