"""Requests to a running Lull."""

import json
import os
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

from lull.client.claim import running_address
from lull.errors import BadInput, Forbidden, LullError, NotFound, TooLarge
from lull.settings.home import Home

_ERRORS = {400: BadInput, 403: Forbidden, 404: NotFound, 413: TooLarge, 422: BadInput}


class Unreachable(LullError):
    """Lull is not running, not answering, or cannot store anything just now."""


class Client:
    """Makes authenticated requests to one Lull, and raises its errors as those of `lull.errors`."""

    def __init__(self, url: str, token: str, timeout: float = 10.0) -> None:
        try:
            self._address = urlsplit(url)
            valid = self._address.scheme in ("http", "https") and self._address.hostname and self._address.port != 0
        except ValueError:
            valid = False
        if not valid:
            raise BadInput(f"{url!r} is not Lull's address: write one like http://127.0.0.1:5855")
        if not (token.isascii() and token.isprintable()):
            raise BadInput("The token holds characters that no token of Lull's does")
        self.url = url.rstrip("/")
        self.token = token
        self.timeout = timeout
        self._found_in: Home | None = None

    @classmethod
    def find(cls, timeout: float = 10.0) -> "Client":
        """By LULL_URL and LULL_TOKEN, and otherwise through the home."""
        home = Home.find()
        url, token = os.environ.get("LULL_URL") or running_address(home), os.environ.get("LULL_TOKEN")
        if url == "":
            raise Unreachable("Lull is still starting")
        if url is None:
            raise Unreachable("Lull is not running. Start it with `lull serve`")
        try:
            token = token or home.token.read_text()
        except OSError as error:
            raise LullError(f"Cannot read {home.token}: {error.strerror}. Set LULL_TOKEN") from error
        client = cls(url.strip(), token.strip(), timeout)
        client._found_in = None if os.environ.get("LULL_URL") else home
        return client

    def get(self, path: str, **query: object) -> Any:
        given = {name: value for name, value in query.items() if value is not None}
        return self.request("GET", f"{path}?{urlencode(given)}" if given else path)

    def request(self, method: str, path: str, body: object = None) -> Any:
        import http.client  # Imported late: it takes a third of a command's start-up, wasted if Lull is down.

        # A client can outlive its server, and the token must not go to the next program on that port.
        if self._found_in and running_address(self._found_in) != self.url:
            raise Unreachable(f"Lull is no longer running at {self.url}")
        address = self._address
        kind = http.client.HTTPSConnection if address.scheme == "https" else http.client.HTTPConnection
        connection = kind(address.hostname or "", address.port, timeout=self.timeout)
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        target = quote(address.path.rstrip("/") + path, safe="/?&=+%:", errors="replace")
        payload = None if body is None else json.dumps(body).encode()
        try:
            connection.request(method, target, payload, headers)
            response = connection.getresponse()
            status, data = response.status, response.read()
        except (OSError, UnicodeError, http.client.HTTPException) as error:
            raise Unreachable(f"Lull does not answer at {self.url} ({error})") from error
        finally:
            connection.close()
        return self._read_answer(status, data)

    def _read_answer(self, status: int, data: bytes) -> Any:
        try:
            answer = json.loads(data) if data else None
        except ValueError:
            raise Unreachable(f"What answers at {self.url} is not Lull (status {status})") from None
        if status < 300:
            return answer
        if status == 401:
            raise Forbidden(f"Lull at {self.url} needs a valid token, and refuses this one. Check LULL_TOKEN")
        detail = answer.get("detail") if isinstance(answer, dict) else None
        error = Unreachable if status >= 500 else _ERRORS.get(status, LullError)
        raise error(str(detail or f"Lull answered with status {status}"))


def message_path(id: str) -> str:
    return f"/api/messages/{quote(id, safe='', errors='replace')}"
