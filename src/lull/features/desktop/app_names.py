"""Matching the name that a person gives an app with the name that a platform reports."""

import re
from functools import lru_cache

from lull.core.context.apps import bare_name

_WORD = re.compile(r"[^\W\d_]+|\d+")
_KNOWN_AS = {
    "com.apple.ical": "Calendar",
    "com.apple.addressbook": "Contacts",
    "com.apple.mobilesms": "Messages",
    "com.apple.systempreferences": "System Settings",
    "com.microsoft.edgemac": "Microsoft Edge",
    "com.microsoft.vscode": "Visual Studio Code",
    "com.tinyspeck.slackmacgap": "Slack",
    "com.todesktop.230313mzl4w4u92": "Cursor",
    "company.thebrowser.browser": "Arc",
    "msedge": "Microsoft Edge",
    "olk": "Outlook",
    "powerpnt": "PowerPoint",
    "winword": "Word",
}
"""Common apps whose bundle id or program does not hold the name that people know them by."""


def names_of(app: str) -> tuple[str, ...]:
    known_as = _KNOWN_AS.get(bare_name(app))
    return (app, known_as) if known_as else (app,)


@lru_cache(maxsize=512)
def is_one_of(app: str, names: tuple[str, ...]) -> bool:
    """By whole words, in any case and spacing: "KeePass XC" is `org.keepassxc.KeePassXC`; "Word" is not `Wordle`."""
    words = _words(app[:200])
    runs = {"".join(words[start:end]) for end in range(len(words) + 1) for start in range(end)}
    return any("".join(_words(name)) in runs for name in names)


def _words(name: str) -> list[str]:
    return _WORD.findall(bare_name(name).removesuffix(".app"))
