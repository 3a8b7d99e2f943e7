"""Puts libraries that are built on requests (caldav, google-auth) under the limits of `http.request`."""

from collections.abc import Callable
from io import BytesIO
from typing import Any

import requests
from requests.adapters import BaseAdapter

from lull.system import http


class _Adapter(BaseAdapter):
    def __init__(self, check: Callable[[str, http.Response], object]) -> None:
        self._check = check

    def send(self, request: requests.PreparedRequest, *_: Any, **__: Any) -> requests.Response:
        sent: Any = request
        headers = {name: value for name, value in sent.headers.items() if name != "Accept-Encoding"}
        body = sent.body.encode() if isinstance(sent.body, str) else sent.body
        answer = http.request(sent.url, sent.method, headers=headers, body=body)
        self._check(sent.url, answer)
        response = requests.Response()
        response.request, response.url, response.status_code = request, answer.url, answer.status
        response.raw = BytesIO(answer.body)
        return response

    def close(self) -> None:
        """No connection is kept open."""


def adapt(session: requests.Session, check: Callable[[str, http.Response], object]) -> requests.Session:
    """`check` gets each requested URL and its answer before the library does, and may raise a clearer error."""
    session.trust_env = False  # Otherwise a password in ~/.netrc would be sent.
    for scheme in ("http://", "https://"):
        session.mount(scheme, _Adapter(check))
    return session
