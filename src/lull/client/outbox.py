"""Messages that wait in the home for a server that is down."""

import json
import os
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from lull import limits
from lull.client.api import Client, Unreachable
from lull.errors import BadInput, Forbidden, LullError
from lull.settings.home import Home, write_private
from lull.text import has_lone_surrogate, one_line

_LONGEST = {
    "content": limits.CONTENT_CHARS,
    "title": limits.TITLE_CHARS,
    "url": limits.URL_CHARS,
    "sender": limits.NAME_CHARS,
    "key": limits.NAME_CHARS,
}


def send(message: dict[str, Any], timeout: float = 10.0, origin: dict[str, Any] | None = None) -> Any:
    """Post a message. It gets an id first, so that a retry after a lost answer is not a duplicate."""
    message.setdefault("id", os.urandom(6).hex())
    client = Client.find(timeout)
    refused = _send_kept(client, Home.find()) if os.environ.get("LULL_URL") else {}
    if origin:
        answer = client.request("POST", "/api/terminal-messages", {"message": message, "origin": origin})
    else:
        answer = client.request("POST", "/api/messages", message)
    for path, cause in refused.items():  # The token works, so these were refused for their content.
        with suppress(FileNotFoundError):
            aside = path.replace(path.with_suffix(".refused"))
            print(one_line(f"lull: A message kept earlier was refused ({cause}). It is in {aside}"), file=sys.stderr)
    return answer


def check(message: dict[str, Any]) -> None:
    """Refuse now what the server would refuse later. Its own model, Draft, takes longer to load than `notify` has."""
    for name, longest in _LONGEST.items():
        text = message.get(name) or ""
        if len(text) > longest:
            raise BadInput(f"{name}: it is past the limit of {longest:,} characters")
        if has_lone_surrogate(text):
            raise BadInput(f"{name}: has a lone surrogate, which is not valid Unicode")
    given = {**message, "content": message["content"].strip()}
    if empty := [name for name in ("content", "sender", "key") if given.get(name) == ""]:
        raise BadInput(f"{empty[0]}: is empty")
    if not 1 <= message.get("urgency", 3) <= 5:
        raise BadInput("urgency: is a number from 1 to 5")
    if message.get("expires_in") == 0:
        raise BadInput("expires_in: it must be longer than zero")


def keep(message: dict[str, Any], cause: Unreachable) -> None:
    home = Home.find()
    try:
        home.create()
        home.outbox.mkdir(mode=0o700, exist_ok=True)
        kept = json.dumps({"sent_at": time.time(), "token": _token_digest(), "message": message})
        write_private(home.outbox / f"{time.time_ns()}-{os.getpid()}.json", kept.encode())
    except OSError as error:
        raise LullError(f"{cause}. Nor can the message be kept in {home.outbox}: {error.strerror}") from error


def kept_files(home: Home) -> list[Path]:
    return sorted(home.outbox.glob("*.json")) if home.outbox.is_dir() else []


def _token_digest() -> str | None:
    """Identifies the token for a remote Lull. A kept message is sent only with the token that it was meant for."""
    if not os.environ.get("LULL_URL"):
        return None
    from hashlib import sha256

    return sha256(os.fsencode(os.environ.get("LULL_TOKEN", "").strip())).hexdigest()[:16]


def _send_kept(client: Client, home: Home) -> dict[Path, Exception]:
    """A server on another machine cannot empty this outbox itself. Returns what it refused."""
    refused: dict[Path, Exception] = {}
    token = _token_digest()
    for path in kept_files(home):
        try:
            kept = json.loads(path.read_bytes())
            if kept["token"] == token:
                age = max(0.0, time.time() - kept["sent_at"])
                client.request("POST", f"/api/messages?age={age:.3f}", kept["message"])
                path.unlink()
        except FileNotFoundError:
            continue  # Another sender, or a local server, has just taken it.
        except (BadInput, Forbidden, ValueError, KeyError, TypeError) as error:
            refused[path] = error
    return refused
