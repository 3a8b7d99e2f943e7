"""Signing in to Google as a desktop app, and refreshing the access token, with Google's own libraries.

They are imported on use, because the server imports this module only to check a client's file.
"""

import json
import os
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlsplit

from lull.errors import BadInput, LullError
from lull.system.http import Response, require_encryption
from lull.text import shorten

SCOPE = "https://www.googleapis.com/auth/calendar.events.readonly"
CONSENT_SECONDS = 300


class OAuthClient(NamedTuple):
    client_id: str
    client_secret: str
    auth_uri: str
    token_uri: str

    @classmethod
    def from_download(cls, text: str) -> "OAuthClient":
        """Parse the JSON file that Google's console offers for a client."""
        try:
            fields = json.loads(text)["installed"]
            client = cls(*(str(fields[name]) for name in cls._fields))
        except (ValueError, KeyError, TypeError, RecursionError):
            raise BadInput(
                'That is not the JSON file of an OAuth client of the type "Desktop app". '
                "Make one at https://console.cloud.google.com/auth/clients and download it"
            ) from None
        require_encryption(client.auth_uri)
        require_encryption(client.token_uri)
        return client


class Grant(NamedTuple):
    """The client and its refresh token. secrets.json stores these fields by position, so keep their order."""

    client: OAuthClient
    refresh_token: str

    @classmethod
    def from_secret(cls, secret: str) -> "Grant":
        client, refresh_token = json.loads(secret)
        return cls(OAuthClient(*client), refresh_token)

    def to_secret(self) -> str:
        return json.dumps(self)

    def access_token(self) -> str:
        from google.auth.transport.requests import Request
        from google.oauth2.credentials import Credentials
        from requests import Session

        from lull.system.requests_adapter import adapt

        client_id, client_secret, _, token_uri = self.client
        credentials = Credentials(  # type: ignore[no-untyped-call]
            None, self.refresh_token, token_uri=token_uri, client_id=client_id, client_secret=client_secret
        )
        credentials.refresh(Request(adapt(Session(), _check_tokens)))  # type: ignore[no-untyped-call]
        return str(credentials.token)


class Consent:
    """Send the user's browser to `url`, then `wait` for it to come back."""

    def __init__(self, client: OAuthClient) -> None:
        from google_auth_oauthlib.flow import Flow

        from lull.system.requests_adapter import adapt

        # Lull makes both checks itself: it allows http on loopback, and names the box that was left unticked.
        os.environ.update(OAUTHLIB_INSECURE_TRANSPORT="1", OAUTHLIB_RELAX_TOKEN_SCOPE="1")
        self._client = client
        self._listener = _Listener()
        redirect = f"http://127.0.0.1:{self._listener.server_port}/"
        self._flow = Flow.from_client_config({"installed": client._asdict()}, [SCOPE], redirect_uri=redirect)
        adapt(self._flow.oauth2session, _check_tokens)
        self.url, self._listener.state = self._flow.authorization_url(prompt="consent")

    def wait(self) -> Grant:
        deadline = time.monotonic() + CONSENT_SECONDS
        with self._listener as listener:
            while listener.answer is None:
                if time.monotonic() > deadline:
                    raise LullError("Google's page was not answered within five minutes. Start again")
                listener.handle_request()
        if "code" not in listener.answer:
            raise LullError(f"Google gave no access ({shorten(listener.answer.get('error', ''), 40)}). Start again")
        tokens = self._flow.fetch_token(code=listener.answer["code"], include_client_id=True)
        if "refresh_token" not in tokens or SCOPE not in tokens.get("scope", [SCOPE]):
            raise LullError("Google gave no lasting access to your events. Start again, and tick that box")
        return Grant(self._client, tokens["refresh_token"])


def _check_tokens(_: str, response: Response) -> None:
    if response.status >= 500 or response.status == 429:
        raise LullError(f"{response.summary}. Try again later")
    if "access_token" not in (answer := json_of(response)):
        raise LullError(
            f"Google refused the sign-in ({shorten(str(answer.get('error')), 40)}). Add the calendar again, "
            'replacing this one. If this happens weekly, take your OAuth app out of "Testing"'
        )


def json_of(response: Response) -> dict[str, Any]:
    try:
        return dict(json.loads(response.body))
    except (ValueError, TypeError):
        raise LullError(f"{response.summary}, but not in JSON. Does the network want a sign-in?") from None


class _Listener(HTTPServer):
    """Receives Google's redirect. The library's own listener gives up after one connection, even a stray one."""

    timeout = 0.5
    state = ""
    answer: dict[str, str] | None = None

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Redirect)


class _Redirect(BaseHTTPRequestHandler):
    server: _Listener
    timeout = 2  # Browsers open spare connections and send nothing on them.

    def do_GET(self) -> None:
        answer = dict(parse_qsl(urlsplit(self.path).query))
        if answer.get("state") != self.server.state:
            self.send_error(400)
            return
        self.server.answer = answer
        self.send_response(200)
        self.send_header("Content-Type", "text/plain; charset=utf-8")
        self.end_headers()
        self.wfile.write(b"Lull has Google's answer. You can close this tab and go back.")

    def log_message(self, format: str, *args: object) -> None:
        """Log nothing: the request line contains the authorization code."""
