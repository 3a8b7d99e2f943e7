"""The few sentences that a model adds to a briefing or a review, whose facts are written by code."""

import re
from collections.abc import Mapping
from typing import Literal

from lull.features.assistant.context import AssistantContext
from lull.features.assistant.llm.client import ModelClient
from lull.features.assistant.llm.disclosure import DATA_RULE
from lull.features.assistant.llm.requests import Request, prompt
from lull.features.assistant.prompt_data import describe_soul
from lull.text import shorten

NarrativeKind = Literal["briefing", "review", "goals"]

MOST_SENTENCES = 4
MOST_CHARS = 700

_TASKS = {
    "briefing": "In two or three sentences, say what kind of day lies ahead of the user and what matters most in it.",
    "review": "In two or three sentences, say what went well today, then ask one question worth sleeping on.",
    "goals": "In one sentence, suggest a small next step on this goal, which has fallen behind.",
}
_STYLE = (
    "Write plain text to the user, in the voice that their soul file asks for. The facts are "
    "printed beside your words, so give no greeting, list or time of day, and add no fact of your own."
)
_RETELLS_THE_CALENDAR = re.compile(
    r"\d[:.h]\d\d\b|\d ?[ap]\.?m\b|o.clock|\b(?:at|until|by) (?:\d\d?\b(?! ?[%/]| of )|noon|midnight)"
    r"|cancel|reschedul|postpon|called off"
    r"|\b(?:moved|pushed|shifted) (?:to|up|back)|\b(?:was|been|is|got) (?:moved|pushed|dropped)"
    r"|\bno (?:\w+ )?meetings|(?:calendar|schedule|day) is (?:\w+ )?(?:clear|empty|free)|\[withheld]",
    re.IGNORECASE,
)


async def narrate(
    context: AssistantContext, model: ModelClient, report: NarrativeKind, facts: Mapping[str, object], asked: bool
) -> str | None:
    disclosure = model.disclosure()
    material = disclosure.quote({"soul": describe_soul(context), "facts": facts})
    messages = prompt(f"{_TASKS[report]} {_STYLE} {DATA_RULE}", material)
    wait = context.settings.llm.narrative_wait
    reply = await model.complete(Request(report, messages, disclosure, not asked, temperature=0.7, timeout=wait))
    return harmless_part(_whole_sentences(reply.text) if reply.cut_off else reply.text)


def _whole_sentences(text: str) -> str:
    return text[: max(map(text.rfind, ".!?。")) + 1]


def harmless_part(text: str) -> str | None:
    """Drops each sentence that could contradict the schedule, and a reply that is not prose."""
    if re.search(r'^[\[{]|```|</?data>|"\w+":', text):
        return None
    sentences = [part.strip(" #*-") for part in re.split(r"(?<=[.!?。])\s+|\n", text)]
    kept = [sentence for sentence in sentences if sentence and not _RETELLS_THE_CALENDAR.search(sentence)]
    return shorten(" ".join(kept[:MOST_SENTENCES]), MOST_CHARS) or None
