"""Who may call what. The owner and the cockpit may call everything; a scoped token only what is listed here."""

import re

from lull.errors import Forbidden
from lull.store.credentials import Credential

NTFY_NAME = r"[-_A-Za-z0-9]{1,64}"
"""A topic, or a sequence id."""
ROUTE_NAMES = frozenset({"api", "cockpit", "health", "sign-in", "static", "system", "ws"})

_PUBLISHING = rf"(POST|PUT) /({NTFY_NAME}(/{NTFY_NAME})?)?|GET /{NTFY_NAME}/(publish|send|trigger)"
_CLEARING = rf"DELETE /{NTFY_NAME}/{NTFY_NAME}|PUT /{NTFY_NAME}/{NTFY_NAME}/(clear|read)"
_ACCOUNT = r"GET /v1/(account|version)|POST /v1/account/token"
_NTFY = re.compile(f"{_PUBLISHING}|{_CLEARING}|{_ACCOUNT}")
_NTFY_ALLOWED = {"send": re.compile(f"{_PUBLISHING}|{_ACCOUNT}"), "agent": _NTFY}

_SENDING = [r"(GET|POST) /api/messages", r"GET /api/messages/[^/]+"]
_SCOPES = {
    "send": _SENDING,
    "agent": [*_SENDING, r"DELETE /api/messages/[^/]+", r"POST /api/agents(/approval)?", r"GET /api/availability"],
    "device": [
        r"POST /api/observer/(context|telemetry)",
        r"POST /api/(messages|deliveries)/[^/]+/(open|read|snooze|answer|feedback)",
        r"GET /api/pause",
        r"GET /ws",
        r"GET /api/apps/link",
    ],
    "reply": [r"POST /api/phone/reply"],
}
_ALLOWED = {scope: re.compile("|".join(routes)) for scope, routes in _SCOPES.items()}
_PUBLIC = re.compile(r"(GET|HEAD) /(health|static/.*|sign-in/[^/]+)")


def is_public(route: str) -> bool:
    return _PUBLIC.fullmatch(route) is not None


def is_ntfy(route: str) -> bool:
    """No topic is named like a route, so the right to publish never opens a page."""
    return _NTFY.fullmatch(route) is not None and route.split("/")[1] not in ROUTE_NAMES


def is_owner(caller: Credential) -> bool:
    return caller.scope in ("owner", "session")


def may_call(caller: Credential, route: str, is_ntfy: bool) -> bool:
    allowed = (_NTFY_ALLOWED if is_ntfy else _ALLOWED).get(caller.scope)
    return is_owner(caller) or (allowed is not None and allowed.fullmatch(route) is not None)


def sender_for(caller: Credential, named: str) -> str:
    if not is_owner(caller) and named != caller.name:
        raise Forbidden(f"This token sends as {caller.name!r}, and as nobody else")
    return named
