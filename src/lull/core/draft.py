"""A message as a sender hands it in."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from lull import limits
from lull.settings.fields import Duration, Interval
from lull.text import has_lone_surrogate

DEFAULT_SENDER = "unknown"
LULL = "lull"
"""The sender of what Lull says itself."""
TEST_KEY = "test"
"""The key of Lull's test message."""
STRATEGIST = "strategist"
"""A sender of its own, so that a rule can quiet it alone."""
LULLS_IDS = f"{LULL}-"
"""How the ids begin that Lull looks its own messages up by. No other sender gets one."""
APP_SENDER = "app:"
APP_KEY = "notification:"
"""How the sender and the key begin of a message that was another app's notification."""

InterventionType = Literal["nudge", "advisory", "alert"]


def _whole(value: object) -> object:
    if isinstance(value, str) and has_lone_surrogate(value):
        raise ValueError("has a lone surrogate, which is not valid Unicode")
    return value


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("is empty")
    return text


def _path_safe(text: str) -> str:
    if re.search(r"[/\x00-\x1f\x7f]", text) or not text.strip(". "):
        raise ValueError("cannot hold a slash or a control character, or be only dots")
    return text


def _not_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("is a number, not true or false")
    return value


WholeText = BeforeValidator(_whole)
NotBlank = AfterValidator(_not_blank)
NotBoolean = BeforeValidator(_not_boolean)
Name = Annotated[str, Field(min_length=1, max_length=limits.NAME_CHARS), WholeText]
Title = Annotated[str, Field(max_length=limits.TITLE_CHARS), WholeText]
Text = Annotated[str, Field(max_length=limits.CONTENT_CHARS), WholeText]
Url = Annotated[str, Field(max_length=limits.URL_CHARS), WholeText]


class Draft(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    content: Annotated[Text, NotBlank]
    title: Title | None = None
    urgency: Annotated[int, Field(ge=1, le=5), NotBoolean] = 3
    sender: Name | None = None
    key: Name | None = Field(None, description="Replaces a held message with this key from this sender.")
    url: Url | None = Field(None, description="What Open opens. Only http and https addresses are followed.")
    expires_in: Interval | None = None
    max_wait: Duration | None = Field(None, description="The longest wait for a break, for urgency 2 to 4.")
    requested: bool = Field(False, description="A result that the user is waiting for.")
    intervention_type: InterventionType | None = None
    reasoning: Text | None = None
    choices: list[Name] = Field([], max_length=limits.CHOICES, description="Answers to offer as buttons.")
    id: Annotated[Name, AfterValidator(_path_safe)] | None = Field(None, description="Makes sending twice safe.")


def is_from_app(sender: str, key: str | None) -> bool:
    """The key tells it from a script that calls itself `app:something`."""
    return sender.startswith(APP_SENDER) and (key or "").startswith(APP_KEY)


def lulls_id(*parts: object) -> str:
    return LULLS_IDS + "-".join(map(str, parts))


def default_intervention(urgency: int) -> InterventionType:
    return "nudge" if urgency <= 2 else "advisory" if urgency <= 4 else "alert"
