"""A test pop-up, which only the user can confirm."""

from collections.abc import Mapping
from typing import Any, Protocol

from lull.core.days import say_time
from lull.core.vocabulary import Status
from lull.features.setup.steps.base import Answers, Finding, Host, SetupStep
from lull.runtime.delivery import DeliveryService
from lull.runtime.inbox import Inbox
from lull.store.messages import Message

DELAY = 1
"""Time for the tab that asked to stand back, so that the test goes where messages usually do."""
_MISSED = (
    "Turn off do-not-disturb, and allow notifications in your system's settings. "
    "`lull doctor` finds what else is in the way."
)


class PopupTest(Protocol):
    @property
    def stored(self) -> Mapping[str, Any]: ...

    def test_message(self) -> Message | None: ...

    async def send_test(self) -> None: ...


class PopupStep(SetupStep):
    name = "popup"
    title = "A test pop-up"
    about = "Lull speaks through your desktop's notifications. Only you can tell whether they show."
    action = "Send a test message"

    def __init__(self, host: Host, inbox: Inbox, delivery: DeliveryService, test: PopupTest) -> None:
        super().__init__(host)
        self._inbox, self._delivery, self._test = inbox, delivery, test

    async def find(self) -> Finding:
        answer, message, now = self._test.stored.get("answer"), self._test.test_message(), self._host.now()
        if answer == "seen" and self._delivery.needs_test:
            return Finding("to_do", "Pop-ups now come by a way that you have not confirmed, so test them again.")
        if answer:
            return Finding("done", "You saw the test message.") if answer == "seen" else Finding("failed", _MISSED)
        if message is None:
            return Finding("to_do", "It pops up as any message would.")
        if message.delivered_at or message.tried:
            at = message.delivered_at or message.created_at
            shown = f"The test message was sent at {say_time(at, now, self._host.settings.zone)}."
            return Finding("to_do", shown, question="Did you see it?")
        if message.status == Status.HELD and now < message.created_at + DELAY:
            return Finding("to_do", "The test message is on its way.")
        return Finding("to_do", f"The test message is {message.status}. {self._inbox.reason(message)}")

    async def run(self, answers: Answers) -> None:
        await self._test.send_test()
