"""The one door to a language model. Each call is allowed, recorded, and only then sent."""

import asyncio
import hashlib
import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import aclosing
from typing import Any
from urllib.parse import urlsplit

from lull.core.days import say_time
from lull.features.assistant.context import AssistantContext
from lull.features.assistant.llm.disclosure import Disclosure
from lull.features.assistant.llm.failures import ModelError, ModelRefused, ModelUnreachable, NotCalled
from lull.features.assistant.llm.log import CallLog
from lull.features.assistant.llm.pause import Backoff, after_failure, read_pause, write_pause
from lull.features.assistant.llm.replies import Reply
from lull.features.assistant.llm.requests import Request, unsupported_key
from lull.features.assistant.llm.transport import Transport
from lull.settings.secrets import read_secret, write_secret
from lull.text import count, say_duration

KEY_VARIABLE = "LULL_LLM_API_KEY"

NO_MODEL = "No model is set up. Add one in the cockpit's settings, or under [llm] in config.toml"

Listener = Callable[[Reply], None]


class ModelClient:
    def __init__(self, context: AssistantContext, after_call: Callable[[], None]) -> None:
        self._context = context
        self._after_call = after_call
        self.log = CallLog(context)
        self._lacking: defaultdict[tuple[str, str], frozenset[str]] = defaultdict(frozenset)

    @property
    def is_set_up(self) -> bool:
        return bool(self._context.settings.llm.base_url)

    @property
    def key(self) -> str | None:
        return os.environ.get(KEY_VARIABLE, "").strip() or read_secret(self._context.home, self._key_name)

    def keep_key(self, key: str | None) -> None:
        write_secret(self._context.home, self._key_name, key)

    def disclosure(self) -> Disclosure:
        return Disclosure(self._context.settings.llm.shared)

    def trouble(self) -> str | None:
        """What the user should know of the model's state, if anything."""
        if not self.is_set_up:
            return None
        pause = read_pause(self._context.db, self._setup())
        return self._cap_reached() or (self._explain(pause) if pause else None)

    def resume(self) -> None:
        write_pause(self._context.db, None)

    async def complete(self, request: Request, listener: Listener | None = None) -> Reply:
        """With a listener the reply is streamed, and the listener sees it grow."""
        llm = self._context.settings.llm
        model = request.model(self._context.settings)
        lacking = self._lacking[llm.base_url, model]
        while True:
            body = request.body(model, llm.reply_tokens, listener is not None, lacking)
            try:
                reply = await self._call("/chat/completions", body, request, listener)
            except ModelRefused as refusal:
                if (key := unsupported_key(refusal, body)) is None:
                    raise
                lacking |= {key}
            else:
                self._lacking[llm.base_url, model] = lacking
                return reply

    async def embed(self, texts: Sequence[str], disclosure: Disclosure, timeout: float) -> list[list[float]]:
        body = {"model": self._context.settings.llm.embedding_model, "input": texts}
        request = Request("embedding", (), disclosure, timeout=timeout)
        return (await self._call("/embeddings", body, request, None)).vectors

    async def _call(self, path: str, body: dict[str, Any], request: Request, listener: Listener | None) -> Reply:
        db, llm, setup = self._context.db, self._context.settings.llm, self._setup()
        self._allow(request)
        call_id = self.log.begin(llm.base_url + path, body, request)
        reply, outcome = Reply(), "cancelled"
        try:
            await self._send(path, body, reply, listener, min(request.timeout or llm.timeout, llm.timeout))
        except ModelError as error:
            outcome = str(error)
            if isinstance(error, ModelRefused):
                reply.tokens = (0, 0)
            if _reason_to_pause(error, body, request):
                write_pause(db, after_failure(error, setup, read_pause(db, setup), self._context.now()))
            raise
        else:
            outcome = "ok"
            if request.purpose != "embedding":
                self.resume()
            return reply
        finally:
            self.log.end(call_id, outcome, reply)
            self._after_call()

    async def _send(
        self, path: str, body: dict[str, Any], reply: Reply, listener: Listener | None, timeout: float
    ) -> None:
        transport = Transport(self._context.settings.llm.base_url, self.key)
        try:
            async with asyncio.timeout(timeout):
                if listener is None:
                    reply.absorb(await transport.post(path, body))
                else:
                    async with aclosing(transport.stream(path, body)) as chunks:
                        async for chunk in chunks:
                            reply.absorb(chunk)
                            listener(reply)
        except TimeoutError:
            raise ModelUnreachable(f"The model did not answer within {say_duration(timeout)}") from None
        if not reply.answered:
            raise ModelError("The model server's answer holds no reply")

    def _allow(self, request: Request) -> None:
        if not self.is_set_up:
            raise NotCalled(NO_MODEL)
        if not self.disclosure().allows(request.disclosure.used):
            raise NotCalled("What the model may see has just changed. Try again")
        if not (self.key or "").isascii() or not (self.key or "").isprintable():
            raise NotCalled("The model's key holds a character that no key has. Copy it again")
        pause = read_pause(self._context.db, self._setup())
        if pause and pause.holds(self._context.now(), request.background):
            raise NotCalled(self._explain(pause))
        if reached := self._cap_reached():
            raise NotCalled(reached)
        kept_for_reports = 0 if request.purpose in ("briefing", "review") else 2
        allowance = self._context.settings.llm.background_calls - kept_for_reports
        if request.background and self.log.background_calls() >= allowance:
            raise NotCalled("No call, as today's background calls are spent")

    def _cap_reached(self) -> str | None:
        cap = self._context.settings.llm.daily_calls
        if self.log.calls_today() < cap:
            return None
        return f"Today's limit of {count(cap, 'model call')} is reached. Wait for midnight, or raise llm.daily_calls"

    def _explain(self, pause: Backoff) -> str:
        cause = pause.cause if pause.cause.endswith((".", "?")) else f"{pause.cause}."
        if pause.until is None:
            return f"{cause} Lull has stopped calling it. Check the key and the account, then run `lull model test`"
        if pause.until <= self._context.now():
            return f"{cause} Lull will try again; `lull model test` tries now"
        until = say_time(pause.until, self._context.now(), self._context.settings.zone)
        return f"{cause} Lull leaves it alone until {until}; `lull model test` tries now"

    @property
    def _key_name(self) -> str:
        """A stored key belongs to one server, and is never sent to the next."""
        address = urlsplit(self._context.settings.llm.base_url)
        return f"model at {address.scheme}://{address.netloc}"

    def _setup(self) -> str:
        llm = self._context.settings.llm
        return hashlib.sha256(repr((llm.base_url, llm.main, llm.cheap, self.key)).encode()).hexdigest()


def _reason_to_pause(error: ModelError, body: dict[str, Any], request: Request) -> bool:
    if request.purpose == "embedding":  # A server that cannot embed may still chat.
        return isinstance(error, ModelRefused) and error.status in (401, 402, 429)
    return not (isinstance(error, ModelRefused) and unsupported_key(error, body))
