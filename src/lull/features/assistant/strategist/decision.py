"""The strategist's answer. Anything short of a well-formed decision to speak is silence."""

import re
from typing import Annotated, get_args

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from lull.core.draft import InterventionType
from lull.features.assistant.llm.disclosure import WITHHELD
from lull.features.assistant.llm.replies import Reply
from lull.features.assistant.llm.requests import object_schema
from lull.text import printable, shorten

HIGHEST_URGENCY = 4

SCHEMA = object_schema(
    {
        "reasoning": {"type": "string"},
        "should_intervene": {"type": "boolean"},
        "topic": {"type": "string"},
        "content": {"type": "string"},
        "intervention_type": {"type": "string", "enum": get_args(InterventionType)},
        "urgency": {"type": "integer", "enum": [1, 2, 3, 4, 5]},
    }
)

_TALK_OF_SILENCE = re.compile(
    r"\b(?:stay|keep|remain)(?:ing)? (?:quiet|silent)\b(?! (?:about|on|in|hours|time))"
    r"|\bno (?:\w+ )?(?:need|reason) to (?:interrupt|intervene|disturb|nudge|speak|say)"
    r"|\bno (?:\w+ )?(?:intervention|interruption|action|nudge|advice|message)s? (?:is |are )?"
    r"(?:needed|required|necessary|warranted)"
    r"|\bnothing (?:\w+ )?(?:to (?:say|report|add|flag|suggest)|(?:needs|requires) (?:your )?attention)"
    r"|(?:\bnot|n['’]t|\bnot to) (?:interrupt|intervene|disturb)(?:\W*$| (?:you|the user|them|now|right now))"
    r"|\bthe user (?:is|has|seems|appears)\b|should_intervene"
    r"|^\W*(?:none|null|nothing|n/?a|false|true|ok|silence|silent|no intervention)\W*$",
    re.IGNORECASE,
)

Line = Annotated[str, AfterValidator(lambda text: shorten(printable(text), 600))]


class Decision(BaseModel):
    """The model's JSON when it has advice to give."""

    model_config = ConfigDict(strict=True, frozen=True, defer_build=True)

    should_intervene: bool
    content: Line
    intervention_type: InterventionType
    urgency: int = Field(ge=1, le=5)
    reasoning: Line = ""
    topic: Line = ""


class Silence(str):
    """Why nothing is said."""


def read_decision(reply: Reply) -> Decision | Silence:
    fields = reply.json_object() or {}
    if fields.get("should_intervene") is False:
        return Silence("Nothing worth saying")
    try:
        decision = Decision.model_validate({key: value for key, value in fields.items() if value is not None})
    except ValidationError:
        return Silence("Silent: the model's reply was not a valid decision")
    content = decision.content
    if not any(map(str.isalpha, content)) or WITHHELD in content or _TALK_OF_SILENCE.search(content):
        return Silence("Silent: the model's reply held no advice")
    return decision.model_copy(update={"urgency": min(decision.urgency, HIGHEST_URGENCY)})
