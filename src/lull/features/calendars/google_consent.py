"""OAuth for a desktop client of Google's: a loopback redirect with PKCE (RFC 8252), and fresh tokens."""

import base64
import hashlib
import json
import secrets
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlencode, urlsplit

from lull.errors import BadInput, LullError
from lull.system.http import Response, request, require_encryption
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
        """From the JSON file that Google's console offers for a client."""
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

    def ask_for_tokens(self, **grant: str) -> dict[str, Any]:
        form = urlencode({"client_id": self.client_id, "client_secret": self.client_secret} | grant)
        headers = {"Content-Type": "application/x-www-form-urlencoded"}
        response = request(self.token_uri, "POST", headers=headers, body=form.encode())
        if response.status >= 500 or response.status == 429:
            raise LullError(f"{response.summary}. Try again later")
        answer = json_of(response)
        if "access_token" not in answer:
            raise LullError(
                f"Google refused the sign-in ({shorten(str(answer.get('error')), 40)}). "
                'Add the calendar again. If this happens weekly, take your OAuth app out of "Testing"'
            )
        return answer


class Grant(NamedTuple):
    """The user's lasting consent. It is kept as a secret."""

    client: OAuthClient
    refresh_token: str

    @classmethod
    def from_secret(cls, secret: str) -> "Grant":
        client, refresh_token = json.loads(secret)
        return cls(OAuthClient(*client), refresh_token)

    def to_secret(self) -> str:
        return json.dumps(self)

    def access_token(self) -> str:
        tokens = self.client.ask_for_tokens(grant_type="refresh_token", refresh_token=self.refresh_token)
        return str(tokens["access_token"])


class Consent:
    """Send the user's browser to `url`, then `wait` for it to come back."""

    def __init__(self, client: OAuthClient) -> None:
        self._client = client
        self._verifier = secrets.token_urlsafe(64)
        self._listener = _Listener()
        self._redirect = f"http://127.0.0.1:{self._listener.server_port}/"
        challenge = base64.urlsafe_b64encode(hashlib.sha256(self._verifier.encode()).digest()).rstrip(b"=")
        parameters = {
            "client_id": client.client_id,
            "redirect_uri": self._redirect,
            "response_type": "code",
            "scope": SCOPE,
            "state": self._listener.state,
            "code_challenge": challenge,
            "code_challenge_method": "S256",
            "access_type": "offline",
            "prompt": "consent",
        }
        self.url = f"{client.auth_uri}?{urlencode(parameters)}"

    def wait(self) -> Grant:
        deadline = time.monotonic() + CONSENT_SECONDS
        with self._listener as listener:
            while listener.answer is None:
                if time.monotonic() > deadline:
                    raise LullError("Google's page was not answered within five minutes. Start again")
                listener.handle_request()
        if "code" not in listener.answer:
            raise LullError(f"Google gave no access ({shorten(listener.answer.get('error', ''), 40)}). Start again")
        tokens = self._client.ask_for_tokens(
            grant_type="authorization_code",
            code=listener.answer["code"],
            code_verifier=self._verifier,
            redirect_uri=self._redirect,
        )
        if "refresh_token" not in tokens or SCOPE not in tokens.get("scope", SCOPE):
            raise LullError("Google gave no lasting access to your events. Start again, and tick that box")
        return Grant(self._client, tokens["refresh_token"])

    def give_up(self) -> None:
        """Ends a `wait` in another thread."""
        self._listener.answer = {"error": "given up"}


def json_of(response: Response) -> dict[str, Any]:
    try:
        return dict(json.loads(response.body))
    except (ValueError, TypeError):
        raise LullError(f"{response.summary}, but not in JSON. Does the network want a sign-in?") from None


class _Listener(HTTPServer):
    timeout = 0.5

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Redirect)
        self.state = secrets.token_urlsafe()
        self.answer: dict[str, str] | None = None


class _Redirect(BaseHTTPRequestHandler):
    server: _Listener
    timeout = 2  # Browsers open spare connections and say nothing on them.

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
        """The request's line holds the code."""
