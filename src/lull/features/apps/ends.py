"""The two ends of a desktop's link to Lull, which are in one process or joined by `lull sensor`'s socket."""

from typing import Protocol

from lull.features.apps.notification import AppKey, Notification


class GateEnd(Protocol):
    """Lull, as a desktop sees it."""

    async def can_deliver(self) -> bool: ...

    async def offer(self, notification: Notification) -> bool:
        """True once it is on disk. Otherwise the desktop shows it."""

    async def closed(self, ref: str) -> None: ...


class DesktopEnd(Protocol):
    """A desktop, as Lull sees it. It ignores a `ref` that it does not know."""

    async def click(self, ref: str) -> bool:
        """False if the app no longer listens."""

    async def launch(self, key: AppKey, name: str) -> bool:
        """Open the site or the app. False if this desktop has no such app."""

    def settle(self, ref: str) -> None: ...

    def close(self, ref: str) -> None: ...
