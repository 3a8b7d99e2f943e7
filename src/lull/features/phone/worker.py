"""Sends one notification through Apprise. It runs as a short-lived process, as Apprise weighs 30 MB.

A job comes on standard input, since its address is a secret and arguments are public.
"""

import json
import logging
import re
import sys
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urlsplit

if TYPE_CHECKING:
    from apprise import NotifyBase

MOST_BUTTONS = 3
"""ntfy's limit."""

_NOT_AN_ADDRESS = (
    "This is not an address that Apprise knows. Write one like ntfys://ntfy.sh/TOPIC or pover://USER@TOKEN"
)


@dataclass
class PhoneNote:
    """One notification for the phone."""

    title: str
    body: str
    urgency: int
    link: str | None = None
    buttons: list[dict[str, Any]] = field(default_factory=list)
    """ntfy's actions. Other services get the link in the text instead."""


def _open(url: str, note: PhoneNote | None) -> "NotifyBase":
    from apprise import Apprise
    from apprise.plugins import url_to_dict

    options = url_to_dict(url)  # type: ignore[no-untyped-call]
    if options and _is_ntfy(options):
        _refuse_fallback_to_ntfy_sh(url, options)
        options["include_image"] = False  # The phone would fetch it from a third party.
        if note:
            options.setdefault("priority", str(note.urgency))
            if note.link and quote(note.link, safe=":/?@&=#") == note.link:  # Apprise would encode any other twice.
                options.setdefault("click", note.link)
                note.link = None
            options.setdefault("actions", json.dumps(note.buttons[:MOST_BUTTONS]) if note.buttons else None)
    if note and note.link:
        note.body += f"\n\n{note.link}"
    service = Apprise.instantiate(options) if options else None
    if service is None or not service.enabled or getattr(service, "topics", None) == []:
        sys.exit(_NOT_AN_ADDRESS)
    return service


def _is_ntfy(options: dict[str, Any]) -> bool:
    return options["schema"] in ("ntfy", "ntfys")


def _refuse_fallback_to_ntfy_sh(url: str, options: dict[str, Any]) -> None:
    """Where Apprise cannot make sense of a host, it takes it for a topic on the public service."""
    address = urlsplit(url)
    meant_a_server = re.search(r"[.:]", address.netloc) or address.path.strip("/")
    if options["mode"] == "cloud" and meant_a_server and address.hostname != "ntfy.sh" and "mode" not in options["qsd"]:
        sys.exit("Apprise would send this to ntfy.sh. For your own server, write ntfys://HOST/TOPIC?mode=private")


def _main() -> None:
    from apprise import Apprise, NotifyFormat, NotifyType

    job = json.load(sys.stdin)
    note = PhoneNote(**job["note"]) if job["note"] else None
    failure = _FailureCause()
    logging.getLogger("apprise").addHandler(failure)
    service = _open(job["url"], note)
    if note:
        kind = {4: NotifyType.WARNING, 5: NotifyType.FAILURE}.get(note.urgency, NotifyType.INFO)
        if not Apprise(service).notify(note.body, note.title, kind, body_format=NotifyFormat.TEXT):
            sys.exit(f"{service.service_name} {failure.cause}")
    print(service.service_name)


class _FailureCause(logging.Handler):
    """Apprise's warnings hold parts of the address, so only the kind of failure is passed on."""

    cause = "did not take it. Check the address with `lull phone test`"

    def emit(self, record: logging.LogRecord) -> None:
        if status := re.search(r"error=(\d{3})", record.getMessage()):
            self.cause = f"answered with status {status[1]}. Check the address with `lull phone test`"
        elif "connection error" in record.getMessage().lower():
            self.cause = "cannot be reached. Check the network and the address"


if __name__ == "__main__":
    _main()
