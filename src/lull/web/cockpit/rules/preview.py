"""What a rule that is not yet saved would have done to last week's messages."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field

from lull.core.gate.senders import within_senders_range
from lull.core.matching import Wording, first_match
from lull.runtime.hub import Hub
from lull.settings.fields import DAY
from lull.settings.rules import TextRule
from lull.store.messages import Message, find_message, ids_since, wordings

WEEK = 7 * DAY
MESSAGES_LOOKED_AT = 5000
CHARS_LOOKED_AT = 5_000_000
CHARS_BETWEEN_PAUSES = 20_000
SHOWN = 8


@dataclass
class Preview:
    looked_at: int = 0
    is_whole_week: bool = True
    matched: int = 0
    still_held: int = 0
    taken_earlier: int = 0
    """Those that it matches, but so does a rule above it."""
    newest: list[tuple[Message, str]] = field(default_factory=list)
    """Some of those that it would have applied to, and with what result."""


async def preview(hub: Hub, rule: TextRule, earlier: Sequence[TextRule]) -> Preview:
    hub.commit()
    ids = ids_since(hub.db, hub.now() - WEEK, MESSAGES_LOOKED_AT + 1)
    found, chars, paused_at = Preview(), 0, 0
    for id, wording in wordings(hub.db, ids):
        if found.looked_at == MESSAGES_LOOKED_AT or chars > CHARS_LOOKED_AT:
            found.is_whole_week = False
            break
        found.looked_at += 1
        if first_match([rule], wording):
            if first_match(earlier, wording):
                found.taken_earlier += 1
            else:
                found.matched += 1
                found.still_held += id in hub.engine.held
                if len(found.newest) < SHOWN and (message := find_message(hub.db, id)):
                    found.newest.append((message, _result(hub, rule, wording)))
        chars += len(wording.content) + len(wording.title or "")
        if chars - paused_at > CHARS_BETWEEN_PAUSES:
            paused_at = chars
            await asyncio.sleep(0)
    return found


def _result(hub: Hub, rule: TextRule, wording: Wording) -> str:
    if rule.drop:
        return "Dropped"
    if wording.sender in hub.settings.break_through:
        return "Still breaks through"
    if rule.urgency is None:
        return "Briefing or review"
    urgency = within_senders_range(rule.urgency, wording.sender, hub.settings)
    return f"Urgency {urgency}" + ("" if urgency == rule.urgency else ", by its sender's rule")
