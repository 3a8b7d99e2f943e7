"""The interface to a platform's notification service."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from lull.runtime.confirmations import PopupMethod

MAC_APP_ID = "local.lull.guardian"
"""The bundle id of the Lull.app that `lull service install` makes."""
LSREGISTER = "/System/Library/Frameworks/CoreServices.framework/Frameworks/LaunchServices.framework/Support/lsregister"
"""Makes a bundle known to Launch Services, without which macOS takes no pop-up from it."""
OPEN = "open"
"""The action of a click on the pop-up itself."""
OWN_HINT, OWN_MARK = "x-lull-mark", secrets.token_hex(8)
"""Tells this process's pop-ups from those of an app that only calls itself Lull."""

OnPress = Callable[[str, str], object]
"""Takes a pop-up's id and the action of the button that was pressed."""


class Button(NamedTuple):
    action: str
    label: str


@dataclass(frozen=True, slots=True)
class DesktopNotification:
    """A pop-up in plain text. A service shows as many of the buttons as it has room for."""

    id: str
    title: str
    body: str
    urgent: bool = False
    buttons: tuple[Button, ...] = ()


class Notifier(Protocol):
    """Every method raises LullError when the service cannot be reached, or refuses."""

    @property
    def method(self) -> PopupMethod | None:
        """None if the service can be trusted to show what it takes. Only `check` may change it."""

    async def check(self) -> str | None:
        """What keeps it from showing anything just now, with the fix."""

    async def show(self, notification: DesktopNotification) -> None:
        """Returns once the service has taken it."""

    async def update(self, notification: DesktopNotification) -> bool:
        """Changes it in place. False if it has closed, or if the service would alert the user again."""

    async def close(self, notification_id: str) -> None: ...

    async def wait(self) -> None:
        """Passes on presses, and returns when the result of `check` may have changed."""
