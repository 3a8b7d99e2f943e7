"""Allowing or denying an agent's request from outside its terminal.

The hook keeps its request open, and the answer goes down that one connection. So there is no id by which an answer
could reach a later request, and an answer that comes after the hook has gone has nowhere to go.
"""

import asyncio
import secrets
from dataclasses import dataclass, field
from typing import Literal

from lull.core.draft import Draft
from lull.core.vocabulary import Situation
from lull.features.agents.runs import Approval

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
