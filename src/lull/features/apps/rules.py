"""Which notifications pass untouched. It is pure, and errs towards showing."""

import re
from enum import Enum, auto
from typing import NamedTuple

from lull.core.context.apps import bare_name, is_browser
from lull.core.draft import APP_SENDER
from lull.features.apps.notification import AppKey, Notification
from lull.features.desktop.privacy import may_read
from lull.settings.desktop import PrivacySettings
from lull.settings.schema import Settings


class Passes(Enum):
    PRIVATE = auto()
    LET_THROUGH = auto()
    IN_FRONT = auto()
    CALL = auto()
    ALARM = auto()
    DISPLAY = auto()
    """Volume, brightness or progress."""
    PROMPT = auto()
    CRITICAL = auto()


class FrontWindow(NamedTuple):
    app: str = ""
    title: str = ""


class _Signs(NamedTuple):
    """Patterns, any one of which tells a kind of notification. Each must match a whole value, in lower case."""

    category: str = ""
    app: str = ""
    """Its name or its desktop entry."""
    icon_or_sound: str = ""
    text: str = ""
    """The title, or the body."""
    buttons: tuple[str, str] | None = None
    """Both must be there."""


_SIGNS = {
    Passes.CALL: _Signs(
        category=r"(x-[\w-]+\.)?call(\.incoming|\.ongoing)?",
        icon_or_sound=r"phone-incoming-call|call-(incoming|start)(-symbolic)?",
        text=r"incoming (\w+ )?call( from .+)?[.…!]*|.+ is calling( you)?[.…!]*|.+ invit(ed|ing) you to a huddle.*",
        buttons=(r"answer.*|accept call|pick up", r"decline.*|reject.*|hang ?up|ignore"),
    ),
    Passes.ALARM: _Signs(
        category=r"(x-[\w-]+\.)?(alarm|timer)(\..+)?",
        app=r"(.*[ ._-])?(k?alarms?|k?clocks?d?|k?timers?|kteatime|pomodoro|solanum|reminders?)([ ._-].*)?",
        icon_or_sound=r"alarm(-.+)?",
        text=r"(alarm|timer)( (finished|done|expired|is up))?[.!]*|time('s| is) up[.!]*",
    ),
    Passes.DISPLAY: _Signs(
        category=r"transfer|progress",
        app=r"(change)?(volume|brightness|backlight)([ _-]?(control|ctl|icon))?|pasystray|pnmixer|xfce volume control",
        icon_or_sound=r"(notification-)?(audio-volume|(display|keyboard)-brightness|microphone-sensitivity).*",
        text=r"(volume|brightness):? ?(\d+ ?%?|muted)?",
    ),
    Passes.PROMPT: _Signs(
        app=r".*(polkit|policykit|pinentry|askpass|keyring|kwallet|yubikey|opensnitch|usbguard|desktop.portal).*",
        icon_or_sound=r"dialog-password(-symbolic)?",
        text=r"(authentication|authori[sz]ation|password|passphrase|permission) (is )?(required|needed|request)\.?",
        buttons=(r"(always )?(allow|accept|confirm|authori[sz]e|grant)( once)?", r"deny|reject|decline|block"),
    ),
    # Power managers send the first warning at normal urgency, and a block can outlast what charge is left.
    Passes.CRITICAL: _Signs(
        icon_or_sound=r"(notification-)?battery-(caution|low|empty)(-symbolic)?",
        text=r"(your )?battery (charge )?(level )?(is )?(very |critically )?(low|critical)[.!]*|low battery[.!]*",
    ),
}
_DISPLAY_HINTS = ("value", "synchronous", "x-canonical-private-synchronous")
_CHAT = _Signs(
    category=r"im(\..+)?",
    app=r".*\b(slack|discord|teams|telegram|signal|element|whatsapp|mattermost|zulip)\b.*",
)
_MAIL = _Signs(category=r"email(\..+)?", app=r".*\b(thunderbird|betterbird|geary|kmail|evolution|mailspring)\b.*|mail")
_CALLING_SITE = re.compile(
    r"(meet|chat|voice)\.google\.com|teams\.(microsoft\.com|live\.com|cloud\.microsoft)|app\.slack\.com|discord\.com"
    r"|web\.(whatsapp\.com|telegram\.org|webex\.com)|app\.(element\.io|zoom\.us)|www\.messenger\.com"
)
"""The browser names the site, and a page cannot. So these are believed about a call as far as their apps would be."""
_CRITICAL = "2"
_SIGN_CHARS = 120


def why_it_passes(notification: Notification, settings: Settings, front: FrontWindow | None = None) -> Passes | None:
    """None for one that goes through the gate."""
    if _is_private(notification, settings.privacy):
        return Passes.PRIVATE
    let_through = {as_sender(name) for name in settings.apps.let_through}
    if not let_through.isdisjoint((notification.sender, as_sender(notification.name))):
        return Passes.LET_THROUGH
    if front and is_in_front(notification.sender, notification.key, front):
        return Passes.IN_FRONT
    if notification.is_from_browser:
        may_call = notification.site and _CALLING_SITE.fullmatch(notification.site.host)
        return Passes.CALL if may_call and _shows(_SIGNS[Passes.CALL], notification) else None
    is_mail = _shows(_MAIL, notification)
    is_chat = is_mail or _shows(_CHAT, notification)
    for kind, signs in _SIGNS.items():
        # In a chat, anyone can write "Time is up". And mail takes no calls, whatever "Summer is calling!" says.
        is_text_believed = not (is_mail if kind is Passes.CALL else is_chat)
        if _shows(signs if is_text_believed else signs._replace(text=""), notification):
            return kind
    if any(hint in notification.hints for hint in _DISPLAY_HINTS):
        return Passes.DISPLAY
    return Passes.CRITICAL if notification.hint("urgency") == _CRITICAL and not is_chat else None


def as_sender(name: str) -> str:
    """`Slack` and `app:slack` are the same."""
    return APP_SENDER + " ".join(name.lower().split()).removeprefix(APP_SENDER)


def is_in_front(sender: str, key: AppKey, front: FrontWindow) -> bool:
    """A browser in front says nothing of which site the user is on, unless its window is named after that site."""
    name = sender.removeprefix(APP_SENDER)
    if "://" in key.target:
        named = re.compile(rf"(chrome-)?{re.escape(name)}(?![a-z\d.-])", re.IGNORECASE)
        return bool(named.match(front.app) or (is_browser(front.app) and named.match(front.title)))
    if is_browser(f"{name} {key.target}"):
        return False
    return is_named(sender, key, front.app)


def is_named(sender: str, key: AppKey, app: str) -> bool:
    if "://" in key.target:
        return sender == as_sender(app)
    names = _spellings(sender.removeprefix(APP_SENDER)) | _spellings(key.target)
    return not names.isdisjoint(_spellings(app.removeprefix(APP_SENDER)))


def _spellings(app: str) -> set[str]:
    """`org.telegram.desktop`, `telegram-desktop` and "Telegram Desktop" share one."""
    name = re.sub(r"[ ._-]?desktop$", "", bare_name(app))
    last = name.rpartition(".")[2] if name.count(".") > 1 or name.startswith(("org.", "com.")) else name
    return {re.sub(r"[\W_]", "", each) for each in (name, last)} - {"", "app", "client"}


def _is_private(notification: Notification, privacy: PrivacySettings) -> bool:
    if not all(may_read(privacy, app, "") for app in (notification.app, notification.entry) if app):
        return True
    # Only the user's own lists apply to what a sender writes, or "incognito" in a title would get it through.
    lists = privacy.model_copy(update={"exclude_password_managers": False, "exclude_private_windows": False})
    name = notification.sender.removeprefix(APP_SENDER)
    return not may_read(lists, name, f"{notification.title[:1000]} {notification.text[:1000]}")


def _shows(signs: _Signs, notification: Notification) -> bool:
    def any_fits(pattern: str, *values: str) -> bool:
        short = (value.strip().lower() for value in values if 0 < len(value) <= _SIGN_CHARS)
        return bool(pattern) and any(re.fullmatch(pattern, value) for value in short)

    hint = notification.hint
    return (
        any_fits(signs.category, hint("category"))
        or any_fits(signs.app, notification.app, notification.entry)
        or any_fits(signs.icon_or_sound, notification.icon, hint("image-path"), hint("sound-name"))
        or any_fits(signs.text, notification.title, notification.text)
        or (signs.buttons is not None and all(any_fits(button, *notification.actions) for button in signs.buttons))
    )
