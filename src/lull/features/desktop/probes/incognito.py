"""Chromium browsers mark a private window's title only while it shows a new tab, so such windows are remembered."""

import re
from dataclasses import replace
from pathlib import Path

from lull.features.desktop.probes.reading import ProbeReading

_NEW_PRIVATE_TAB = re.compile(
    r"(new (incognito|inprivate|private) tab|neuer inkognito-?tab|nouvel onglet (de|en) navigation privée"
    r"|nueva pestaña de incógnito|nova guia anônima|nuova scheda (di navigazione )?in incognito"
    r"|nieuw incognitotabblad|nowa karta incognito|новая вкладка инкогнито|新しいシークレット ?タブ|새 시크릿 탭"
    r"|打开新的无痕式标签页) [-–] [^-–]+",
    re.IGNORECASE,
)
_REMEMBERED = 256


class IncognitoWindows:
    """The windows that have shown a private new tab."""

    def __init__(self) -> None:
        self._known: dict[tuple[str | None, str], None] = {}

    def mark(self, reading: ProbeReading) -> ProbeReading:
        if reading.window is None:
            return reading
        if _NEW_PRIVATE_TAB.fullmatch(reading.title or ""):
            self._known = dict.fromkeys([*self._known, (reading.app, reading.window)][-_REMEMBERED:])
        return marked_private(reading) if (reading.app, reading.window) in self._known else reading


def was_started_incognito(pid: int) -> bool:
    try:
        command = Path(f"/proc/{pid}/cmdline").read_bytes()
    except OSError:  # It has ended, or runs on another machine.
        return False
    return re.search(rb"[ \0]--(incognito|inprivate)\b", command) is not None


def marked_private(reading: ProbeReading) -> ProbeReading:
    """The reading, with a mark in its title that the privacy rules recognise."""
    return replace(reading, title=f"{reading.title} (Incognito)")
