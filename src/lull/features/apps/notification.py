"""Another app's notification: who it is from, and what it says as plain text."""

import html
import re
from functools import cached_property
from typing import Annotated, NamedTuple
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field

from lull import limits
from lull.core.context.apps import is_browser
from lull.core.draft import APP_KEY, APP_SENDER, Draft
from lull.text import one_line, printable

TEST_APP = "Lull test"
_NAME_CHARS = 120
_TAG = re.compile(r"</?(?:b|i|u|s|a|img|span|p|em|strong|small|big|tt|html|body)(?:\s[^<>]*)?/?>", re.IGNORECASE)
_LINE_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|#\d{1,7}|#x[\da-fA-F]{1,6});")
_SITE_LINE = re.compile(r'(?:<a href="(?P<link>https?://[^"\s]+)">[^<]*</a>|(?P<bare>[^\s<>]+))(?:\n\n|\Z)')
_HOST = re.compile(r"localhost|[\w-]+(\.[\w-]+)+|[\da-f]*:[\da-f:]+")
_ENTRY = re.compile(r"\w[\w.+-]*")
_LOCAL = re.compile(r"localhost|[\d.]+|.*:.*")


class Site(NamedTuple):
    host: str
    address: str


class Notification(BaseModel):
    """The arguments of a Notify call, with only those hints that are texts or numbers."""

    model_config = ConfigDict(defer_build=True)

    ref: Annotated[str, Field(pattern=r"^[\w-]{1,40}$")]
    app: str = ""
    icon: str = ""
    title: str = ""
    body: str = ""
    actions: list[str] = []
    hints: dict[str, str | bool | int | float] = {}
    has_markup: bool = True

    def hint(self, name: str) -> str:
        return str(self.hints.get(name, ""))

    @property
    def entry(self) -> str:
        """The name of the app's desktop entry."""
        entry = self.hint("desktop-entry").removesuffix(".desktop")
        return entry if len(entry) <= _NAME_CHARS and _ENTRY.fullmatch(entry) else ""

    @property
    def name(self) -> str:
        return _as_name(self.app) or _as_name(self.entry.rpartition(".")[2]) or "unknown"

    @property
    def is_from_browser(self) -> bool:
        """Then a web page may have chosen its text, its icon, its buttons and its urgency."""
        return self._names_its_site or is_browser(f"{self.app} {self.entry}")

    @cached_property
    def site(self) -> Site | None:
        if origin := self.hint("x-kde-origin-name"):
            return _site(origin) if self.is_from_browser else None
        line = _SITE_LINE.match(self.body) if self._names_its_site else None
        return _site(line["link"] or line["bare"]) if line else None

    @property
    def sender(self) -> str:
        return APP_SENDER + (self.site.host if self.site else self.name)

    @property
    def key(self) -> "AppKey":
        return AppKey(self.ref, self.site.address if self.site else self.entry)

    @cached_property
    def text(self) -> str:
        body = self.body[: limits.CONTENT_CHARS]
        if self.site and "x-kde-origin-name" not in self.hints:
            body = body.partition("\n\n")[2]
        if self.has_markup:
            body = _ENTITY.sub(lambda found: html.unescape(found[0]), _TAG.sub("", _LINE_BREAK.sub("\n", body)))
        return printable(body).strip()

    def to_draft(self) -> Draft:
        """Always at the usual urgency: only the user's rules can raise it."""
        title = one_line(self.title[: limits.TITLE_CHARS]).strip()
        content = self.text or title or "A notification with no text"
        return Draft(
            sender=self.sender, key=str(self.key), title=title if self.text and title else None, content=content
        )

    @property
    def _names_its_site(self) -> bool:
        """Chromium and its kin start the body with the site, and add this button. Firefox does neither."""
        return self.actions[-2:-1] == ["settings"] and "default" in self.actions[::2] and "desktop-entry" in self.hints


class AppKey(NamedTuple):
    """A message's key, which has all that a click needs even after a restart."""

    ref: str
    target: str
    """What to open when the app no longer listens: a site's address, or a desktop entry."""

    def __str__(self) -> str:
        return f"{APP_KEY}{self.ref}:{self.target}"

    @classmethod
    def parse(cls, key: str) -> "AppKey":
        ref, _, target = key.removeprefix(APP_KEY).partition(":")
        return cls(ref, target)


def _as_name(text: str) -> str:
    return " ".join(one_line(text[:_NAME_CHARS]).lower().split())[:_NAME_CHARS]


def _site(origin: str) -> Site | None:
    try:
        parts = urlsplit(origin if "://" in origin else f"//{origin}")
        host, port = parts.hostname or "", parts.port
    except ValueError:
        return None
    # A host with no dot could pass for an app.
    if len(host) > _NAME_CHARS or not _HOST.fullmatch(host) or parts.scheme not in ("", "http", "https"):
        return None
    scheme = parts.scheme or ("http" if _LOCAL.fullmatch(host) else "https")
    return Site(host, f"{scheme}://{f'[{host}]' if ':' in host else host}{f':{port}' if port else ''}/")
