"""Asking the user something, and waiting for the answer."""

import os
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from lull.client.api import Client, Unreachable, message_path
from lull.errors import BadInput, LullError

POLL_EVERY = 0.5
LONGEST_WAIT_FOR_A_BREAK = 120.0


class Unanswered(LullError):
    pass


class Question:
    """Call `answer` every POLL_EVERY until it gives one, and `withdraw` on giving up."""

    def __init__(self, text: str, choices: Sequence[str], timeout: float, **fields: Any) -> None:
        if not choices or len(set(choices)) < len(choices) or not all(choice.strip() for choice in choices):
            raise BadInput("choices: give at least one, none empty and none twice")
        if timeout <= 0:
            raise BadInput("timeout: it must be longer than zero")
        self._give_up_at = time.time() + timeout
        self._message = {
            "id": os.urandom(6).hex(),
            "content": text,
            "choices": list(choices),
            "urgency": 4,
            "requested": True,
            "max_wait": LONGEST_WAIT_FOR_A_BREAK,
            "expires_in": timeout,
            **{name: value for name, value in fields.items() if value is not None},
        }
        self._path = message_path(self._message["id"])

    def ask(self) -> None:
        Client.find().request("POST", "/api/messages", self._message)

    def answer(self) -> str | None:
        try:
            message = Client.find().get(self._path)
        except Unreachable as error:
            # The question is on disk, so it outlasts a restart of Lull.
            if time.time() < self._give_up_at:
                return None
            raise Unanswered(f"No answer came in time. {error}") from error
        if message["answer"] is not None:
            return str(message["answer"])
        if message["status"] not in ("held", "delivered"):
            raise Unanswered(f"There is no answer. {message['reason']}")
        if time.time() >= self._give_up_at:
            seen = "shown" if message["status"] == "delivered" else "still held"
            raise Unanswered(f"No answer came in time. The question was {seen}")
        return None

    def withdraw(self) -> None:
        """Errors are ignored: the question expires anyway, and the caller is already reporting a failure."""
        with suppress(LullError):
            Client.find().request("DELETE", self._path)
