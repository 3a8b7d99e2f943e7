"""Asking for a calendar and adding it, for `lull calendar add` and `lull setup`."""

import textwrap
from dataclasses import replace
from pathlib import Path
from time import time
from typing import Protocol

from lull.cli.output import say
from lull.errors import BadInput
from lull.features.calendars.guides import GUIDES, Guide
from lull.features.calendars.reading import CalendarReading, near
from lull.features.calendars.source import Source, read_source
from lull.settings.home import Home
from lull.text import decode


class Ask(Protocol):
    def __call__(self, question: str, *, secret: bool = False) -> str: ...


def add_calendar(
    typed: Source, ask: Ask, google: Path | None = None, *, overwrite: bool = False
) -> tuple[Source, CalendarReading]:
    """It is saved only once it has been read."""
    from lull.features.calendars import setup
    from lull.settings.file import load_settings

    settings = load_settings(home := Home.find())
    try:
        source = setup.prepare(home, typed, Path.cwd(), overwrite=overwrite)
    except setup.NameInUse as error:
        raise BadInput(f"{error} with --replace") from None
    if source.type == "google":
        source = replace(source, secret=_consent(google or Path(ask("The JSON file").strip("'\""))))
    reading = read_source(source, near(time(), settings.zone, settings.me))
    setup.save(home, source, overwrite=overwrite)
    return source, reading


def ask_for_calendar(ask: Ask) -> Source:
    guide = _choose(ask)
    say("", *textwrap.wrap(guide.steps, 100), "")
    if guide.type == "google":
        return Source("", guide.address, "google")
    if guide.type == "caldav":
        return Source("", guide.address or ask("Server"), "caldav", ask("User name"), ask("Password", secret=True))
    return Source("", ask("Address"))


def _choose(ask: Ask) -> Guide:
    choices = {str(number): guide for number, guide in enumerate(GUIDES, 1)}
    for number, guide in choices.items():
        say(f"{number}. {guide.title}")
    if (answer := ask("Which calendar")) not in choices:
        raise BadInput(f"Answer with a number from 1 to {len(choices)}")
    return choices[answer]


def _consent(client_file: Path) -> str:
    import webbrowser
    from threading import Thread

    from lull.features.calendars.google_consent import Consent, OAuthClient

    try:
        consent = Consent(OAuthClient.from_download(decode(client_file.expanduser().read_bytes())))
    except OSError as error:
        raise BadInput(f"Cannot read {client_file}: {error.strerror}") from error
    print(f"Allow Lull to read your events, in a browser on this machine:\n{consent.url}", flush=True)
    # Some browsers do not return until they are closed.
    Thread(target=webbrowser.open, args=[consent.url], daemon=True).start()
    return consent.wait().to_secret()
