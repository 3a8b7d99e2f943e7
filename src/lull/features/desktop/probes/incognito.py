"""Chrome and its kin mark a private window's title only while it shows a new tab, so such windows are remembered."""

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
    def __init__(self) -> None:
        self._known: dict[tuple[str | None, str], None] = {}

    def mark(self, sight: ProbeReading) -> ProbeReading:
        if sight.window is None:
            return sight
        if _NEW_PRIVATE_TAB.fullmatch(sight.title or ""):
            self._known = dict.fromkeys([*self._known, (sight.app, sight.window)][-_REMEMBERED:])
        return marked_private(sight) if (sight.app, sight.window) in self._known else sight


def was_started_incognito(pid: int) -> bool:
    try:
        command = Path(f"/proc/{pid}/cmdline").read_bytes()
    except OSError:  # It has ended, or runs on another machine.
        return False
    return re.search(rb"[ \0]--(incognito|inprivate)\b", command) is not None


def marked_private(sight: ProbeReading) -> ProbeReading:
    """With the mark that the privacy rules go by."""
    return replace(sight, title=f"{sight.title} (Incognito)")
