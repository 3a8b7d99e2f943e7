"""The desktop's notification service as a channel."""

import asyncio
import logging
import sys
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, contextmanager, suppress
from typing import NamedTuple

from lull.errors import LullError
from lull.features.desktop.popups.buttons import Press, presses_for
from lull.features.desktop.popups.notifier import Button, DesktopNotification, Notifier, OnPress
from lull.runtime.confirmations import PopupMethod
from lull.runtime.popup import OnSeen, Popup
from lull.runtime.retry import keep_trying, say_failure

log = logging.getLogger("lull")

_URGENT = 4
_TIMEOUT_SECONDS = 10.0
_STOP_WITHIN = 1.0
_OPENS_WITHIN = 20.0
_LONGEST_RETRY = 30.0
_REMEMBERED = 100
_SILENT = "the notification service does not answer. Restart it, or log in again."


class _Shown(NamedTuple):
    popup: Popup
    presses: dict[str, Press]
    unsettled: set[str]
    """Its messages that have been neither read nor withdrawn."""


class DesktopChannel:
    """Shows pop-ups through the notification service, passes on presses, and reconnects when it is lost.

    Whatever a notifier raises goes to `on_problem`. Only `show` and `remark` raise too, and only LullError.
    """

    def __init__(
        self,
        on_press: Callable[[Press], object],
        on_problem: Callable[[str | None], object],
        can_go_to: Callable[[str], bool] = lambda _: False,
    ) -> None:
        self._can_go_to = can_go_to
        self._on_press = on_press
        self._on_problem = on_problem
        self._notifier: Notifier | None = None
        self._failure: str | None = None
        """It stands until a pop-up works, as a service that shows nothing may well pass its check."""
        self._shown: dict[str, _Shown] = {}
        self._to_close: asyncio.Queue[str] = asyncio.Queue()
        self._to_update: asyncio.Queue[tuple[Popup, OnSeen]] = asyncio.Queue()
        self._showing = asyncio.Lock()
        """An update must wait for the pop-up that it changes."""

    @property
    def works(self) -> bool:
        return self._notifier is not None

    @property
    def method(self) -> PopupMethod | None:
        return self._notifier.method if self._notifier else None

    async def run(self) -> None:
        await keep_trying(self._connect, lambda error: self._use(None, _explain(error)), _LONGEST_RETRY)

    async def _connect(self) -> None:
        async with asyncio.timeout(_OPENS_WITHIN) as limit, _open_notifier(self._press) as notifier:
            limit.reschedule(None)
            try:
                await self._serve(notifier)
            except asyncio.CancelledError:
                await self._take_answers_away(notifier)
                raise

    async def show(self, popup: Popup) -> None:
        await self._show(popup, presses_for(popup, self._can_go_to))
        for question in popup.questions_without_buttons():
            presses = presses_for(question, self._can_go_to).items()
            await self._show(question, {action: press for action, press in presses if press.kind in ("answer", "go")})

    async def _show(self, popup: Popup, presses: dict[str, Press]) -> None:
        if (notifier := self._notifier) is None:
            raise LullError("The desktop has no notification service")
        id = popup.delivery_id
        self._shown = dict(list(self._shown.items())[1 - _REMEMBERED :])
        self._shown[id] = shown = _Shown(popup, presses, {item.id for item in popup.items})
        async with self._showing_one(), self._showing:
            await notifier.show(_notification(popup, presses))
        if not shown.unsettled:  # It was withdrawn while it was being sent.
            self._to_close.put_nowait(id)

    async def remark(self, title: str, text: str) -> None:
        """A pop-up that answers a press, and is no message."""
        if self._notifier is None:
            raise LullError(text)
        async with self._showing_one():
            await self._notifier.show(DesktopNotification("remark", title, text, False, ()))

    def update(self, popup: Popup, on_seen: OnSeen) -> None:
        if shown := self._shown.get(popup.delivery_id):
            shown.unsettled.update(item.id for item in popup.items)
            self._to_update.put_nowait((popup, on_seen))

    def retract(self, message_id: str) -> None:
        for id, shown in list(self._shown.items()):
            shown.unsettled.discard(message_id)
            if not shown.unsettled:
                self._forget(id)

    def _press(self, id: str, action: str) -> None:
        if (shown := self._shown.get(id)) and (press := shown.presses.get(action)):
            self._forget(id)
            with suppress(LullError), self._reporting_failure():
                self._on_press(press)

    def _forget(self, id: str) -> None:
        del self._shown[id]
        self._to_close.put_nowait(id)

    async def _serve(self, notifier: Notifier) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._keep_closing(notifier))
            tasks.create_task(self._keep_updating(notifier))
            while True:
                async with asyncio.timeout(_TIMEOUT_SECONDS):
                    problem = await notifier.check()
                self._use(None if problem else notifier, problem or self._failure)
                await notifier.wait()

    async def _take_answers_away(self, notifier: Notifier) -> None:
        """An urgent pop-up outlives Lull, and a press on its Allow would seem to have worked."""
        with suppress(Exception):  # Lull is stopping, and has no way left to say so.
            async with asyncio.timeout(_STOP_WITHIN):
                for shown in list(self._shown.values()):
                    if shown.popup.total == 1 and shown.popup.question:
                        await notifier.update(_notification(shown.popup, {}))

    async def _keep_closing(self, notifier: Notifier) -> None:
        while True:
            id = await self._to_close.get()
            with suppress(LullError), self._reporting_failure():
                await asyncio.wait_for(notifier.close(id), _TIMEOUT_SECONDS)

    async def _keep_updating(self, notifier: Notifier) -> None:
        while True:
            popup, on_seen = await self._to_update.get()
            with suppress(LullError), self._reporting_failure():
                await self._update(notifier, popup, on_seen)

    async def _update(self, notifier: Notifier, popup: Popup, on_seen: OnSeen) -> None:
        async with self._showing, asyncio.timeout(_TIMEOUT_SECONDS):
            if shown := self._shown.get(popup.delivery_id):
                presses = _presses_after_update(presses_for(popup, self._can_go_to), shown.presses)
                if await notifier.update(_notification(popup, presses)):
                    shown.presses.clear()
                    shown.presses.update(presses)
                    on_seen(popup.quoted)

    @asynccontextmanager
    async def _showing_one(self) -> AsyncIterator[None]:
        with self._reporting_failure():
            async with asyncio.timeout(_TIMEOUT_SECONDS):
                yield
        self._failure = None
        self._on_problem(None)

    @contextmanager
    def _reporting_failure(self) -> Iterator[None]:
        """Gives notice of any exception, and raises it as a LullError."""
        try:
            yield
        except Exception as error:
            problem = _explain(error)
            if problem != self._failure and not isinstance(error, LullError | TimeoutError):
                log.exception("A pop-up failed")
            self._failure = problem
            self._on_problem(problem)
            raise LullError(f"The pop-up failed: {problem}") from error

    def _use(self, notifier: Notifier | None, problem: str | None) -> None:
        self._notifier = notifier
        if notifier is None:
            self._failure = None
        self._on_problem(problem)


async def examine() -> tuple[str | None, PopupMethod | None]:
    """What keeps pop-ups from working, with the fix, and the notifier's method. Shows nothing."""
    try:
        async with asyncio.timeout(_TIMEOUT_SECONDS), _open_notifier(lambda *_: None) as notifier:
            return await notifier.check(), notifier.method
    except Exception as error:  # noqa: BLE001
        return _explain(error), None


def _explain(error: Exception) -> str:
    return _SILENT if isinstance(error, TimeoutError) else say_failure(error)


def _notification(popup: Popup, presses: dict[str, Press]) -> DesktopNotification:
    buttons = tuple(Button(action, press.label) for action, press in presses.items())
    return DesktopNotification(popup.delivery_id, popup.title, popup.body, popup.urgency >= _URGENT, buttons)


def _presses_after_update(presses: dict[str, Press], before: dict[str, Press]) -> dict[str, Press]:
    """No new question gets buttons: a click that was meant for the old one would answer it."""
    asked = {press.message_ids for press in before.values() if press.kind == "answer"}
    return {action: press for action, press in presses.items() if press.kind != "answer" or press.message_ids in asked}


def _open_notifier(on_press: OnPress) -> AbstractAsyncContextManager[Notifier]:
    if sys.platform == "linux":
        from lull.features.desktop.popups.linux import open_notifier
    elif sys.platform == "darwin":
        from lull.features.desktop.popups.macos import open_notifier
    else:
        from lull.features.desktop.popups.native import open_notifier
    return open_notifier(on_press)
