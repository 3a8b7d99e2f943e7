"""Calls to an OpenAI-compatible server. This is the only module that loads the SDK, and it does so on first use."""

import asyncio
import json
import re
import time
from collections.abc import AsyncGenerator, AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from email.utils import mktime_tz, parsedate_tz
from typing import TYPE_CHECKING, Any

from lull.features.assistant.llm.failures import ModelError, ModelRefused, ModelUnreachable
from lull.settings.llm import is_loopback
from lull.text import printable, shorten

if TYPE_CHECKING:
    from openai import AsyncOpenAI

_NOT_COMPATIBLE = "The model server's answer is not in OpenAI's format. Its address usually ends in /v1"


class Transport:
    """Makes one call, with no retry, to the named server alone, and turns each failure into a ModelError.

    It adds nothing to a request, so the log holds what was sent. The caller sets the time limit.
    """

    def __init__(self, base_url: str, key: str | None) -> None:
        self._base_url = base_url
        self._key = key

    async def chat(self, body: Mapping[str, Any]) -> AsyncGenerator[dict[str, Any]]:
        """Yields the whole completion or, if `body` asks for a stream, each chunk of it."""
        async with self._session() as client:
            answer = await client.chat.completions.create(**body)
            if not body.get("stream"):
                yield self._fields(answer)
                return
            async with answer as chunks:
                if "json" in chunks.response.headers.get("content-type", ""):  # This server cannot stream.
                    yield self._fields(json.loads(await chunks.response.aread()))
                    return
                async for chunk in chunks:
                    yield self._fields(chunk)

    async def embed(self, model: str, texts: Sequence[str]) -> dict[str, Any]:
        async with self._session() as client:
            from openai import Omit

            # The SDK would ask for base64, and some servers refuse `encoding_format` whatever its value.
            answer = await client.embeddings.create(
                model=model, input=list(texts), encoding_format="float", extra_body={"encoding_format": Omit()}
            )
            return self._fields(answer)

    @asynccontextmanager
    async def _session(self) -> AsyncIterator["AsyncOpenAI"]:
        try:
            client = await asyncio.to_thread(self._connect)  # The first import takes half a second.
        except Exception as error:  # Each version's HTTP library has its own for a bad address, proxy or certificate.
            raise ModelError(f"Cannot connect to {self._base_url}: {self._quotable(error)}") from error
        import openai

        try:
            async with client:
                yield client
        except openai.APIStatusError as error:
            retry_after = _seconds(error.response.headers.get("retry-after", ""))
            raise ModelRefused(error.status_code, self._detail(error.body), retry_after) from error
        except openai.APIConnectionError as error:
            raise ModelUnreachable(
                f"The model server at {self._base_url} is down or broke off. Is it running?"
            ) from error
        except openai.APIError as error:
            raise self._late_error(error.body or error.message) from error
        except (ValueError, OverflowError, RecursionError) as error:
            raise ModelError(_NOT_COMPATIBLE) from error

    def _connect(self) -> "AsyncOpenAI":
        import openai

        # Given no key, the SDK would send OPENAI_API_KEY to whichever server this is.
        key = self._key or "none"
        headers: dict[str, Any] = dict.fromkeys(("OpenAI-Organization", "OpenAI-Project"), openai.Omit())
        client = openai.AsyncOpenAI(
            base_url=self._base_url,
            api_key=key,
            default_headers={**headers, "Authorization": f"Bearer {key}"},
            max_retries=0,
            timeout=None,
            # A redirect or a proxy would carry a prompt to a host that the user did not name.
            http_client=openai.DefaultAsyncHttpxClient(
                follow_redirects=False, trust_env=not is_loopback(self._base_url)
            ),
        )
        _ = client.chat.completions, client.embeddings  # These import more of the SDK: keep that off the event loop.
        return client

    def _fields(self, answer: object) -> dict[str, Any]:
        """The SDK does not validate an answer, and servers stray from its types, so Reply reads plain fields."""
        from openai import BaseModel

        match answer.to_dict(warnings=False) if isinstance(answer, BaseModel) else answer:
            case {"error": error} if error:
                raise self._late_error(error)
            case {"choices": [{"error": error}, *_]} if error:
                raise self._late_error(error)
            case dict(fields):
                return fields
        raise ModelError(_NOT_COMPATIBLE)

    def _late_error(self, error: object) -> ModelError:
        """An error in the body of a 200. OpenRouter reports a provider's failure so, with its status as `code`."""
        match error:
            case {"code": code} if re.fullmatch("[45][0-9][0-9]", str(code)):
                return ModelRefused(int(code), self._detail(error))
        return ModelUnreachable(f"The model server broke off: {self._detail(error)}")

    def _detail(self, error: object) -> str:
        match error:
            case {"message": message, "metadata": {"raw": cause}}:  # OpenRouter quotes the provider's own error.
                return self._quotable(f"{message}: {cause}")
            case {"message": message}:
                return self._quotable(message or "")
        return self._quotable(error or "")

    def _quotable(self, said: object) -> str:
        text = str(said).replace(self._key, "[key]") if self._key else str(said)
        return printable(shorten(text, 300))


def _seconds(retry_after: str) -> float | None:
    """The header holds a number of seconds or a date."""
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", retry_after):
        return float(retry_after)
    date = parsedate_tz(retry_after)
    return max(0, mktime_tz(date) - time.time()) if date and 1970 <= date[0] <= 9999 else None
