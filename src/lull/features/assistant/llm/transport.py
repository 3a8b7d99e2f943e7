"""JSON to and from an OpenAI-compatible server. The only module that loads the SDK, and only on use."""

import asyncio
import json
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Any

from lull.features.assistant.llm.failures import ModelError, ModelRefused, ModelUnreachable
from lull.settings.llm import is_loopback
from lull.text import printable, shorten

if TYPE_CHECKING:
    from openai import APIStatusError, AsyncOpenAI

_NOT_COMPATIBLE = "The model server's answer is not in OpenAI's format. Its address usually ends in /v1"


class Transport:
    """Sends a body exactly as given, once, to the named server alone. The caller sets the time limit."""

    def __init__(self, base_url: str, key: str | None) -> None:
        self._base_url = base_url
        self._key = key

    async def post(self, path: str, body: dict[str, Any]) -> object:
        async with self._session() as client:
            return await client.post(path, body=body, cast_to=object)

    async def stream(self, path: str, body: dict[str, Any]) -> AsyncGenerator[object]:
        async with self._session() as client:
            from openai import AsyncStream

            chunks = await client.post(path, body=body, cast_to=object, stream=True, stream_cls=AsyncStream[object])
            async with chunks:
                if "json" in chunks.response.headers.get("content-type", ""):  # It cannot stream.
                    yield json.loads(await chunks.response.aread())
                    return
                async for chunk in chunks:
                    yield chunk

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
            raise self._refusal(error) from error
        except openai.APIConnectionError as error:
            raise ModelUnreachable(
                f"The model server at {self._base_url} is down or broke off. Is it running?"
            ) from error
        except openai.APIError as error:
            raise ModelUnreachable(f"The model server broke off: {self._quotable(error.message)}") from error
        except (ValueError, RecursionError) as error:
            raise ModelError(_NOT_COMPATIBLE) from error

    def _connect(self) -> "AsyncOpenAI":
        import openai

        # Given no key, the SDK would send OPENAI_API_KEY to whichever server this is.
        key = self._key or "none"
        headers: dict[str, Any] = dict.fromkeys(("OpenAI-Organization", "OpenAI-Project"), openai.Omit())
        return openai.AsyncOpenAI(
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

    def _refusal(self, error: "APIStatusError") -> ModelRefused:
        match error.body:
            case {"message": message, "metadata": {"raw": cause}}:  # OpenRouter, passing on a provider's words.
                detail: object = f"{message}: {cause}"
            case {"message": detail} | detail:
                pass
        wait = error.response.headers.get("retry-after", "")
        return ModelRefused(error.status_code, self._quotable(detail or ""), float(wait) if wait.isdecimal() else 0)

    def _quotable(self, said: object) -> str:
        text = str(said).replace(self._key, "[key]") if self._key else str(said)
        return printable(shorten(text, 300))
