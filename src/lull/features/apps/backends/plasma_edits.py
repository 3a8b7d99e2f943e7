"""The two changes that Lull makes to Plasma's notification settings. Each can be taken back to the byte."""

import re

from dbus_fast import Message

from lull.features.desktop.probes.plasma_settings import read_group, settings_file
from lull.system.dbus import Bus

EXEMPT_ENTRY = "lull-apps"
_EXEMPT_GROUP = f"Applications][{EXEMPT_ENTRY}"
_HIDES_CRITICAL = "CriticalInDndMode=false\nCriticalHiddenByLull=true\n"


def is_exempt() -> bool:
    return read_group(_EXEMPT_GROUP).get("ShowPopupsInDndMode") == "true"


def has_edits() -> bool:
    return bool(read_group(_EXEMPT_GROUP)) or "CriticalHiddenByLull" in _read()


def set_exempt(is_on: bool) -> None:
    """Whether notifications under Lull's desktop entry show through an inhibition."""
    text = re.sub(rf"(?m)\n?^\[{re.escape(_EXEMPT_GROUP)}\]\n(?:\w.*\n?)*", "", _read())
    _write(_with_group(text, _EXEMPT_GROUP, "ShowPopupsInDndMode=true\n") if is_on else text)


def user_hides_critical() -> bool:
    group = read_group("Notifications")
    return group.get("CriticalInDndMode") == "false" and "CriticalHiddenByLull" not in group


def set_critical_hidden(is_on: bool) -> None:
    """Any web page can call its notification critical, and by default those show through an inhibition."""
    text = _read()
    if user_hides_critical() or not (is_on or "CriticalHiddenByLull" in text):
        return
    text = re.sub(r"(?m)^(CriticalInDndMode|CriticalHiddenByLull)=.*\n?", "", text)
    text = re.sub(r"(?m)\n?^\[Notifications\]\n(?!\w)", "", text)
    _write(_with_group(text, "Notifications", _HIDES_CRITICAL) if is_on else text)


def tell_plasma(bus: Bus) -> None:
    changed = {"Notifications": [b"CriticalInDndMode"], f"Applications\x1d{EXEMPT_ENTRY}": [b"ShowPopupsInDndMode"]}
    bus.post(Message.new_signal("/plasmanotifyrc", "org.kde.kconfig.notify", "ConfigChanged", "a{saay}", [changed]))


def _with_group(text: str, group: str, lines: str) -> str:
    header = f"[{group}]\n"
    return text.replace(header, header + lines, 1) if header in text else text + "\n" * bool(text) + header + lines


def _read() -> str:
    path = settings_file()
    return path.read_text(errors="surrogateescape") if path.exists() else ""


def _write(text: str) -> None:
    if text != _read():
        (path := settings_file()).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, errors="surrogateescape") if text else path.unlink()
