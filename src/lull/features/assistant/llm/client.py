"""The client through which every call to a language model goes."""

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
from lull.features.assistant.llm.backoff import Backoff, after_failure, read_backoff, write_backoff
from lull.features.assistant.llm.disclosure import Disclosure
from lull.features.assistant.llm.failures import ModelError, ModelRefused, ModelUnreachable, NotCalled, ReplyCutOff
from lull.features.assistant.llm.log import CallLog
from lull.features.assistant.llm.replies import Reply, parse_object
from lull.features.assistant.llm.requests import Request, is_permanent, unsupported_key
from lull.features.assistant.llm.transport import Transport
from lull.settings.secrets import read_secret, secret_names, write_secret
from lull.text import count, say_duration

KEY_VARIABLE = "LULL_LLM_API_KEY"
_KEY_PREFIX = "model at "

NO_MODEL = "No model is set up. Add one in the cockpit's settings, or under [llm] in config.toml"

Listener = Callable[[Reply], None]


class ModelClient:
    """Checks each call against the limits and the privacy settings, logs it, and only then sends it."""

    def __init__(self, context: AssistantContext, after_call: Callable[[], None]) -> None:
        self._context = context
        self._after_call = after_call
        self.log = CallLog(context)
        self._lacking: defaultdict[tuple[str, str], frozenset[str]] = defaultdict(frozenset)
        """The features that each server and model have refused."""

    @property
    def is_set_up(self) -> bool:
        return bool(self._context.settings.llm.base_url)

    @property
    def server(self) -> str:
        """The scheme, host and port of the address. A stored key belongs to one server, and goes to no other."""
        address = urlsplit(self._context.settings.llm.base_url)
        return f"{address.scheme}://{address.netloc}"

    @property
    def key(self) -> str | None:
        return os.environ.get(KEY_VARIABLE, "").strip() or read_secret(self._context.home, _KEY_PREFIX + self.server)

    def store_key(self, server: str, key: str | None) -> None:
        """None erases it."""
        write_secret(self._context.home, _KEY_PREFIX + server, key)

    def servers_with_keys(self) -> list[str]:
        names = secret_names(self._context.home)
        return [name.removeprefix(_KEY_PREFIX) for name in names if name.startswith(_KEY_PREFIX)]

    def disclosure(self) -> Disclosure:
        return Disclosure(self._context.settings.llm.shared)

    def trouble(self) -> str | None:
        """Why calls are failing or held back, if they are."""
        if not self.is_set_up:
            return None
        backoff = read_backoff(self._context.db, self._setup())
        return self._cap_reached() or (self._explain(backoff) if backoff else None)

    @property
    def can_use_tools(self) -> bool:
        """False once the main model has refused them."""
        llm = self._context.settings.llm
        return "tools" not in self._lacking[llm.base_url, llm.main]

    def reset(self) -> None:
        """End any back-off, and try every feature again."""
        write_backoff(self._context.db, None)
        self._lacking.clear()

    async def complete(self, request: Request, listener: Listener | None = None) -> Reply:
        """Asks again without each feature that the server refuses. With a listener, the reply is streamed to it."""
        llm = self._context.settings.llm
        model = request.model(self._context.settings)
        lacking = left_out = self._lacking[llm.base_url, model]
        while True:
            body = request.body(model, llm.reply_tokens, listener is not None, left_out)
            try:
                reply = await self._call(body, request, listener)
            except ModelRefused as refusal:
                if (key := unsupported_key(refusal, body)) is None:
                    raise
                left_out |= {key}
                if is_permanent(refusal):
                    lacking |= {key}
            else:
                self._lacking[llm.base_url, model] = lacking
                return reply

    async def embed(self, texts: Sequence[str], disclosure: Disclosure, timeout: float) -> list[list[float]]:
        body = {"model": self._context.settings.llm.embedding_model, "input": texts}
        request = Request("embedding", (), disclosure, timeout=timeout)
        return (await self._call(body, request, None)).vectors

    async def _call(self, body: dict[str, Any], request: Request, listener: Listener | None) -> Reply:
        db, llm, setup = self._context.db, self._context.settings.llm, self._setup()
        self._check_allowed(request)
        path = "/embeddings" if request.purpose == "embedding" else "/chat/completions"
        call_id = self.log.begin(llm.base_url + path, body, request)
        reply, outcome = Reply(), "cancelled"
        try:
            await self._send(body, request, reply, listener)
            _check_usable(reply, request)
        except ModelError as error:
            outcome = str(error)
            if isinstance(error, ModelRefused) and not reply.answered:
                reply.tokens = (0, 0)
            if _should_back_off(error, body, request):
                write_backoff(db, after_failure(error, setup, read_backoff(db, setup), self._context.now()))
            raise
        else:
            outcome = _outcome(reply)
            if request.purpose != "embedding":
                write_backoff(db, None)
            return reply
        finally:
            self.log.end(call_id, outcome, reply)
            self._after_call()

    async def _send(self, body: dict[str, Any], request: Request, reply: Reply, listener: Listener | None) -> None:
        llm = self._context.settings.llm
        transport, timeout = Transport(llm.base_url, self.key), min(request.timeout or llm.timeout, llm.timeout)
        try:
            async with asyncio.timeout(timeout):
                if request.purpose == "embedding":
                    reply.absorb(await transport.embed(body["model"], body["input"]))
                    return
                async with aclosing(transport.chat(body)) as chunks:
                    async for chunk in chunks:
                        reply.absorb(chunk)
                        if listener:
                            listener(reply)
        except TimeoutError:
            raise ModelUnreachable(f"The model did not answer within {say_duration(timeout)}") from None

    def _check_allowed(self, request: Request) -> None:
        if not self.is_set_up:
            raise NotCalled(NO_MODEL)
        if not self.disclosure().allows(request.disclosure.used):
            raise NotCalled("What the model may see has just changed. Try again")
        if not (self.key or "").isascii() or not (self.key or "").isprintable():
            raise NotCalled("The model's key holds a character that keys cannot have. Copy it again")
        backoff = read_backoff(self._context.db, self._setup())
        if backoff and backoff.holds(self._context.now(), request.background):
            raise NotCalled(self._explain(backoff))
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

    def _explain(self, backoff: Backoff) -> str:
        cause = backoff.cause if backoff.cause.endswith((".", "?")) else f"{backoff.cause}."
        if backoff.until is None:
            return f"{cause} Lull has stopped calling it. Check the key and the account, then run `lull model test`"
        if backoff.until <= self._context.now():
            return f"{cause} Lull will try again; `lull model test` tries now"
        until = say_time(backoff.until, self._context.now(), self._context.settings.zone)
        return f"{cause} Lull will not call it until {until}; `lull model test` tries now"

    def _setup(self) -> str:
        """A digest of the address, the models and the key."""
        llm = self._context.settings.llm
        return hashlib.sha256(repr((llm.base_url, llm.main, llm.cheap, self.key)).encode()).hexdigest()


def _check_usable(reply: Reply, request: Request) -> None:
    """A reply that was cut off still serves if it holds some prose, a whole tool call or the JSON that was wanted."""
    if not reply.answered:
        raise ModelError("The model server's answer holds no reply")
    if reply.cut_off:
        has_call = any(parse_object(call.arguments) is not None for call in reply.calls.values())
        if not (has_call or (reply.json_object() if request.schema else reply.text)):
            raise ReplyCutOff(reply.cut_off)


def _outcome(reply: Reply) -> str:
    if reply.cut_off:
        return "cut off"
    return "ok" if reply.text or reply.calls or reply.vectors else "empty"


def _should_back_off(error: ModelError, body: dict[str, Any], request: Request) -> bool:
    if request.purpose == "embedding":  # A server that cannot embed may still chat.
        return isinstance(error, ModelRefused) and error.status in (401, 402, 429)
    return not (isinstance(error, ModelRefused) and unsupported_key(error, body))
