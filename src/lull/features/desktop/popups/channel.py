"""The desktop's notification service as a channel."""

import asyncio
import sys
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, suppress
from typing import NamedTuple

from lull.errors import LullError
from lull.features.desktop.popups.buttons import Press, presses_for
from lull.features.desktop.popups.notifier import Button, DesktopNotification, Notifier, OnPress
from lull.runtime.popup import OnSeen, Popup

_URGENT = 4
_TIMEOUT_SECONDS = 10.0
_STOP_WITHIN = 1.0
_FIRST_RETRY, _LONGEST_RETRY = 1.0, 30.0
_REMEMBERED = 100
_SILENT = "the notification service does not answer. Restart it, or log in again."


class _Shown(NamedTuple):
    popup: Popup
    presses: dict[str, Press]
    unsettled: set[str]
    """Its messages that have been neither read nor withdrawn."""


class DesktopChannel:
    """Shows pop-ups through the notification service, passes on presses, and reconnects when it is lost."""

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
        self._shown: dict[str, _Shown] = {}
        self._to_close: asyncio.Queue[str] = asyncio.Queue()
        self._to_update: asyncio.Queue[tuple[Popup, OnSeen]] = asyncio.Queue()
        self._showing = asyncio.Lock()
        """An update must wait for the pop-up that it changes."""

    @property
    def works(self) -> bool:
        return self._notifier is not None

    async def run(self) -> None:
        retry = _FIRST_RETRY
        while True:
            try:
                async with asyncio.timeout(_TIMEOUT_SECONDS) as limit, _open_notifier(self._press) as notifier:
                    limit.reschedule(None)
                    retry = _FIRST_RETRY
                    try:
                        await self._serve(notifier)
                    except asyncio.CancelledError:
                        await self._take_answers_away(notifier)
                        raise
            except* (LullError, TimeoutError) as errors:
                self._use(None, str(errors.exceptions[0]) or _SILENT)
            await asyncio.sleep(retry)
            retry = min(2 * retry, _LONGEST_RETRY)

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
        try:
            async with asyncio.timeout(_TIMEOUT_SECONDS), self._showing:
                await notifier.show(_notification(popup, presses))
        except (LullError, TimeoutError) as error:
            self._on_problem(problem := str(error) or _SILENT)
            raise LullError(f"The pop-up failed: {problem}") from error
        self._on_problem(None)
        if not shown.unsettled:  # It was withdrawn while it was being sent.
            self._to_close.put_nowait(id)

    async def remark(self, title: str, text: str) -> None:
        """A pop-up that answers a press, and is no message."""
        if self._notifier is None:
            raise LullError(text)
        async with asyncio.timeout(_TIMEOUT_SECONDS):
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
            self._on_press(press)

    def _forget(self, id: str) -> None:
        del self._shown[id]
        self._to_close.put_nowait(id)

    async def _serve(self, notifier: Notifier) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._keep_closing(notifier))
            tasks.create_task(self._keep_updating(notifier))
            while True:
                problem = await notifier.check()
                self._use(None if problem else notifier, problem)
                await notifier.wait()

    async def _take_answers_away(self, notifier: Notifier) -> None:
        """An urgent pop-up outlives Lull, and a press on its Allow would seem to have worked."""
        with suppress(LullError, TimeoutError):  # Lull is stopping, and has no way left to say so.
            async with asyncio.timeout(_STOP_WITHIN):
                for shown in list(self._shown.values()):
                    if shown.popup.total == 1 and shown.popup.question:
                        await notifier.update(_notification(shown.popup, {}))

    async def _keep_closing(self, notifier: Notifier) -> None:
        while True:
            await notifier.close(await self._to_close.get())

    async def _keep_updating(self, notifier: Notifier) -> None:
        while True:
            popup, on_seen = await self._to_update.get()
            async with self._showing, asyncio.timeout(_TIMEOUT_SECONDS):
                if shown := self._shown.get(popup.delivery_id):
                    presses = _presses_after_update(presses_for(popup, self._can_go_to), shown.presses)
                    if await notifier.update(_notification(popup, presses)):
                        shown.presses.clear()
                        shown.presses.update(presses)
                        on_seen(popup.quoted)

    def _use(self, notifier: Notifier | None, problem: str | None) -> None:
        self._notifier = notifier
        self._on_problem(problem)


async def examine() -> str | None:
    """What keeps pop-ups from working, with the fix. Shows nothing."""
    try:
        async with asyncio.timeout(_TIMEOUT_SECONDS), _open_notifier(lambda *_: None) as notifier:
            return await notifier.check()
    except (LullError, TimeoutError) as error:
        return str(error) or _SILENT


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
    else:
        from lull.features.desktop.popups.native import open_notifier
    return open_notifier(on_press)
