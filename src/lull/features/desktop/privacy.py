"""What Lull may know of a window. Every live report passes here before the core or the store sees it."""

import re
import unicodedata
from dataclasses import dataclass, replace

from lull import limits
from lull.core.context.apps import is_work_app
from lull.core.events import Observed
from lull.errors import TooLarge
from lull.features.desktop.app_names import is_one_of, names_of
from lull.features.desktop.private_marks import FIREFOX_MARKS
from lull.settings.desktop import PrivacySettings
from lull.text import printable

_PASSWORD_MANAGERS = (
    *("1Password", "onepassword", "Bitwarden", "KeePass", "KeePassX", "KeePassXC", "MacPass", "Strongbox"),
    *("LastPass", "Dashlane", "Enpass", "NordPass", "Proton Pass", "me.proton.pass", "RoboForm", "Buttercup"),
    *("Keeper Password Manager", "keepersecurity", "KeeWeb", "QtPass", "pwsafe", "Password Safe", "Passwords"),
    *("Keychain Access", "Seahorse", "World.Secrets", "kwalletmanager", "pinentry", "gcr-prompter", "Authy"),
)
_PASSWORD_PAGES = re.compile(
    r"1password|bitwarden|vaultwarden|keepass|lastpass|dashlane|nordpass|proton pass\b|password manager|about:logins"
)
_PRIVATE_BROWSERS = ("Tor Browser", "Mullvad Browser")
_PRIVATE_MARKS = re.compile(
    r"in[ck][oó]gnit|inprivate|private (browsing|window|tab)|[(\[]private( mode)?[)\]]|tor browser"
    r"|privates (fenster|surfen)|navegaci[oó]n? privada|navegação priva"
    r"|приватный|инкогнито|приватний|プライベートブラウ|シークレット|无痕|隱私瀏覽|無痕|사생활 보호|시크릿"
)


def is_private(settings: PrivacySettings, app: str, title: str) -> bool:
    """Whether the window is to be left out altogether."""
    text = _fold(f"{app} — {title}")
    if _is_listed(app, settings.exclude_apps) or any(_matches(text, rule) for rule in settings.exclude_titles):
        return True
    # In an editor, `incognito.py` is only a file.
    marks = "" if is_work_app(app) else text
    if settings.exclude_password_managers and (is_one_of(app, _PASSWORD_MANAGERS) or _PASSWORD_PAGES.search(marks)):
        return True
    return settings.exclude_private_windows and (is_one_of(app, _PRIVATE_BROWSERS) or _has_private_mark(marks))


def may_read(settings: PrivacySettings, app: str, title: str) -> bool:
    """Whether the window's title and text may be known, and not just its app."""
    return not is_private(settings, app, title) and not _is_listed(app, settings.hide_titles_of)


def _has_private_mark(text: str) -> bool:
    return _PRIVATE_MARKS.search(text) is not None or any(mark in text for mark in _FOLDED_FIREFOX_MARKS)


def _is_listed(app: str, rules: tuple[str, ...]) -> bool:
    """Matches in both directions, so that "Google Chrome" finds `chrome.exe`. Hiding too much is the safer error."""
    names = names_of(app)
    return any(is_one_of(name, rules) for name in names) or any(is_one_of(rule, names) for rule in rules)


def _fold(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


_FOLDED_FIREFOX_MARKS = tuple(map(_fold, FIREFOX_MARKS))


def _matches(text: str, rule: str) -> bool:
    """Whether the text contains the rule, in which `*` stands for anything."""
    at = 0
    for piece in _fold(rule).split("*"):
        if (at := text.find(piece, at)) < 0:
            return False
        at += len(piece)
    return bool(rule.strip())


@dataclass(slots=True)
class _Window:
    app: str = ""
    title: str = ""
    text: str | None = None
    hidden: bool = False


class Privacy:
    """Applies the privacy rules to reports. It keeps each device's window in memory, as a report may be partial."""

    def __init__(self) -> None:
        self._windows: dict[str, _Window] = {}

    def filter(
        self, settings: PrivacySettings, report: Observed, text: str | None = None, *, paused: bool = False
    ) -> Observed:
        if report.device not in self._windows and len(self._windows) >= limits.DEVICES:
            raise TooLarge(f"device: past the limit of {limits.DEVICES} devices")
        window = self._windows.setdefault(report.device, _Window())
        if report.app is not None and report.app != window.app:
            window.app = report.app
            if window.hidden:  # A hidden title must not show under the next app's name.
                window.title = ""
        if report.title is not None:
            window.title = report.title
        private = is_private(settings, window.app, window.title)
        window.hidden = private or _is_listed(window.app, settings.hide_titles_of)
        if window.hidden or paused or report.locked:
            window.text = None
        elif text is not None:
            window.text = printable(text) or None

        if paused:
            if not window.hidden:  # A hidden one is kept so that it stays hidden.
                window.app = window.title = ""
            return replace(report, app="", title="", in_call=False, presenting=False, do_not_disturb=False)
        app = "" if private else _clean(window.app, limits.NAME_CHARS)
        return replace(report, app=app, title="" if window.hidden else _clean(window.title, limits.TITLE_CHARS))

    def screen_text(self, device: str) -> str | None:
        return window.text if (window := self._windows.get(device)) else None

    def forget_text(self, device: str) -> None:
        if window := self._windows.get(device):
            window.text = None


def _clean(text: str, most: int) -> str:
    return printable(text[:most]).strip()
