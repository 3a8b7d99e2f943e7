"""Stands before every route: checks Host, Origin, the token or cookie, its rate, and the body's size."""

import asyncio
import base64
import binascii
import hmac
from collections import Counter
from urllib.parse import urlsplit

from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from lull import limits
from lull.errors import Forbidden, LullError, TooLarge
from lull.runtime.hub import Hub
from lull.store.credentials import Credential, find_credential, is_revoked
from lull.web import access
from lull.web.failures import Unauthorized, refusal

OWNER = Credential("owner", "")
LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")

_SAFE_HEADERS = [
    (
        b"content-security-policy",
        b"default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    ),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
]


class TooFast(LullError):
    http_status = 429


def cookie_name(connection: HTTPConnection) -> str:
    """Cookies ignore ports, so two Lulls on one machine need a name each."""
    return f"lull_{connection.url.port or 0}"


class Guard:
    """ASGI middleware that refuses a request or names its caller, in `scope["caller"]`."""

    def __init__(self, app: ASGIApp, hub: Hub, token: str, host: str) -> None:
        self._app = app
        self._hub = hub
        self._token = token.encode()
        self._own_names = (*LOOPBACK_NAMES, *([] if host in ("0.0.0.0", "::") else [host]))
        self._minute = 0
        self._requests: Counter[str] = Counter()
        self._sockets: dict[asyncio.Timeout, str] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}
        try:
            scope["guard"], scope["caller"] = self, self._admit(scope, headers)
            if scope["type"] == "http":
                receive = await _read_body(headers, receive, _body_limit(scope))
        except LullError as error:
            if scope["type"] == "websocket":
                return await send({"type": "websocket.close", "code": 1008})
            return await refusal(error, HTTPConnection(scope))(scope, receive, send)
        if scope["type"] == "websocket":
            return await self._until_revoked(scope, receive, send)
        if scope["path"].startswith("/api/") and "json" not in headers.get("content-type", ""):
            # `curl -d` calls its JSON a form. The Origin check is what keeps other sites' forms out.
            others = [header for header in scope["headers"] if header[0] != b"content-type"]
            scope["headers"] = [*others, (b"content-type", b"application/json")]
        return await self._answer(scope, receive, send)

    async def _answer(self, scope: Scope, receive: Receive, send: Send) -> None:
        has_begun = False

        async def send_safely(message: Message) -> None:
            nonlocal has_begun
            if message["type"] == "http.response.start":
                has_begun = True
                message["headers"] = [*message.get("headers", ()), *_SAFE_HEADERS]
            await send(message)

        try:
            await self._app(scope, receive, send_safely)
        except asyncio.CancelledError:  # Only stopping cancels a request, and uvicorn would make that a 500.
            if not has_begun:
                await refusal(LullError("Lull is stopping"), HTTPConnection(scope))(scope, receive, send_safely)

    async def _until_revoked(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            async with asyncio.timeout(None) as lease:
                self._sockets[lease] = (scope["caller"] or OWNER).digest
                await self._app(scope, receive, send)
        except TimeoutError:
            if not lease.expired():
                raise
            await send({"type": "websocket.close", "code": 1008, "reason": "This token or session was revoked."})
        finally:
            del self._sockets[lease]

    def close_revoked_sockets(self) -> None:
        for lease, digest in self._sockets.items():
            if digest and not lease.expired() and is_revoked(self._hub.db, digest):
                lease.reschedule(0)

    def _admit(self, scope: Scope, headers: dict[str, str]) -> Credential | None:
        if sum(len(name) + len(value) for name, value in scope["headers"]) > limits.HEADER_BYTES:
            raise TooLarge(f"The headers are past the limit of {limits.HEADER_BYTES:,} bytes")
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        self._check_host(host)
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            raise Forbidden("Requests from other sites are refused: the Origin is not this server")
        route = f"{scope.get('method', 'GET')} {scope['path']}"
        if access.is_public(route):
            return None
        is_ntfy = access.is_ntfy(route)
        caller = self._identify(scope, headers, is_ntfy)
        if caller is None:
            raise Unauthorized("Send `Authorization: Bearer TOKEN` with a valid token, or sign in with `lull open`")
        only_reads = scope["type"] == "http" and scope["method"] in ("GET", "HEAD")
        if caller.scope == "session" and origin is None and not only_reads:
            raise Forbidden("A request with the cockpit's cookie needs the cockpit's Origin")
        if not access.may_call(caller, route, is_ntfy):
            raise Forbidden(f"A token with the scope `{caller.scope}` cannot do this")
        if not access.is_owner(caller):
            self._count_request(caller)
        return caller

    def _count_request(self, caller: Credential) -> None:
        if self._minute != (minute := int(self._hub.now() // 60)):
            self._minute = minute
            self._requests.clear()
        self._requests[caller.digest] += 1
        if self._requests[caller.digest] > limits.REQUESTS_PER_MINUTE:
            raise TooFast(f"This token is past the limit of {limits.REQUESTS_PER_MINUTE:,} requests a minute")

    def _check_host(self, host: str) -> None:
        try:
            address = urlsplit(f"//{host}")
            name, _ = address.hostname, address.port
        except ValueError:
            raise Forbidden("The Host header is malformed") from None
        allowed = (*self._own_names, *(name.lower() for name in self._hub.settings.allowed_hosts))
        if "@" in host or address.netloc != host or (name not in allowed and host not in allowed):
            raise Forbidden("This Host is not one that Lull answers to. Add it to allowed_hosts in config.toml")

    def _identify(self, scope: Scope, headers: dict[str, str], is_ntfy: bool) -> Credential | None:
        authorization = headers.get("authorization")
        if is_ntfy and not authorization:
            authorization = _from_base64(HTTPConnection(scope).query_params.get("auth", ""))
        if authorization or is_ntfy:
            token = token_of(authorization or "", basic_too=is_ntfy)
            if hmac.compare_digest(token.encode(), self._token):
                return OWNER
            found = find_credential(self._hub.db, token, self._hub.now())
            return found if found and found.scope != "session" else None
        connection = HTTPConnection(scope)
        found = find_credential(self._hub.db, connection.cookies.get(cookie_name(connection), ""), self._hub.now())
        return found if found and found.scope == "session" else None


def token_of(authorization: str, basic_too: bool) -> str:
    scheme, _, value = authorization.strip().partition(" ")
    if scheme.lower() == "basic" and basic_too:
        user, _, password = _from_base64(value).partition(":")
        return password or user
    return value.strip() if scheme.lower() == "bearer" else ""


def _from_base64(text: str) -> str:
    try:
        return base64.urlsafe_b64decode(text.strip() + "==").decode()
    except (binascii.Error, ValueError):
        return ""  # Which is no token, and is refused as such.


def _body_limit(scope: Scope) -> int:
    """A topic takes a log or a photo, of which only some text is kept."""
    is_topic = scope["path"] != "/" and access.is_ntfy(f"{scope['method']} {scope['path']}")
    return limits.NTFY_BYTES if is_topic else limits.REQUEST_BYTES


async def _read_body(headers: dict[str, str], receive: Receive, limit: int) -> Receive:
    """Refuse a body past the limit, reading no more of it than it takes to know."""
    too_large = TooLarge(f"The body is past the limit of {limit:,} bytes")
    if "transfer-encoding" not in headers:
        if int(headers.get("content-length", 0)) > limit:
            raise too_large
        return receive
    body = bytearray()
    while (message := await receive())["type"] == "http.request":
        body += message.get("body", b"")
        if len(body) > limit:
            raise too_large
        if not message.get("more_body"):
            message = {"type": "http.request", "body": bytes(body)}
            break
    unread = [message]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay
