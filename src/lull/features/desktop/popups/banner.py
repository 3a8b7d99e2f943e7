"""A pop-up as a notification service takes it, and what such a service must do."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

MAC_APP_ID = "local.lull.guardian"
"""Of the Lull.app that `lull service install` makes."""
OPEN = "open"
"""The action of a click on the pop-up itself."""

OnPress = Callable[[str, str], object]
"""Takes a pop-up's id and the action of the button that was pressed."""


class Button(NamedTuple):
    action: str
    label: str


@dataclass(frozen=True, slots=True)
class Banner:
    """All of its text is plain. Of the buttons, a service shows as many as it has room for."""

    id: str
    title: str
    body: str
    urgent: bool = False
    buttons: tuple[Button, ...] = ()


class Notifier(Protocol):
    """Every method raises LullError when the service cannot be reached, or refuses."""

    async def check(self) -> str | None:
        """What keeps it from showing anything just now, with the fix."""

    async def show(self, banner: Banner) -> None:
        """Returns once the service has taken it."""

    async def close(self, banner_id: str) -> None: ...

    async def wait(self) -> None:
        """Pass on presses until `check` may have something new to say."""
