"""Running blocking calls that may never return, such as to a frozen display or a lost network drive."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")


def in_thread(call: Callable[..., T], *arguments: object) -> asyncio.Future[T]:
    """Like `asyncio.to_thread`, but a call that hangs holds up neither other work nor the exit."""
    outcome = Future[T]()

    def work() -> None:
        try:
            outcome.set_result(call(*arguments))
        except Exception as error:  # noqa: BLE001 - raised again where it is awaited
            outcome.set_exception(error)

    outcome.set_running_or_notify_cancel()
    threading.Thread(target=work, daemon=True).start()
    return asyncio.wrap_future(outcome)
