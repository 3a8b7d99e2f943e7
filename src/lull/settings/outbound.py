"""Settings for what Lull sends elsewhere: the phone, and news of the user's state."""

from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, model_validator

from lull import limits
from lull.settings.fields import MINUTE, Advanced, Interval, Section

StateName = Literal["in_meeting", "deep_work", "away", "winding_down", "transitioning", "available"]


def _web_address(text: str) -> str:
    """The error does not repeat the address, which may be a secret."""
    try:
        address = urlsplit(text := text.strip())
        valid = address.scheme in ("http", "https") and address.hostname and address.port != 0
    except ValueError:
        valid = False
    if text and not (valid and text.isprintable()):
        raise ValueError("is not an address that starts with http:// or https://")
    return text


WebAddress = Annotated[str, Field(max_length=limits.URL_CHARS), AfterValidator(_web_address)]
"""Or "" for none."""


class PhoneSettings(Section):
    without_text: bool = False
    """Tell the phone's service only that something waits, not what it says or who sent it."""
    briefing: bool = False
    """Also send the morning briefing to the phone when you are at no desk."""
    repeat_every: Advanced[Interval] = 5 * MINUTE
    """How often a message from a sender that you always let through repeats, until you acknowledge it."""
    lull_url: WebAddress = ""
    """Where your phone reaches Lull, for the buttons and the link on a notification."""
    heartbeat_every: Advanced[Interval] = 5 * MINUTE
    """How often Lull calls the heartbeat address, if `lull phone heartbeat` has set one."""


class OnStateSettings(Section):
    command: str | tuple[str, ...] = ""
    """What to run on each change of state: a line for the shell, or a program and its arguments."""
    url: WebAddress = ""
    """Or else, where to POST the state as JSON."""
    headers: dict[str, str] = Field(default_factory=dict)
    """Headers for that request."""
    states: tuple[StateName, ...] = ()
    """Tell only of entering or leaving these states. Empty means all."""

    @model_validator(mode="after")
    def _has_one_destination(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("give either a command or a url")
        return self
