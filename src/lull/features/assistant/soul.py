"""soul.md: who the user is, in their own words."""

import re

from lull import limits
from lull.errors import LullError, TooLarge
from lull.settings.home import Home, write_private
from lull.text import decode, printable

TEMPLATE = """\
# About me

Name:

## What matters to me

## How I work best

## How Lull should talk to me

Briefly and plainly.
"""

_LABEL = r"(?:(?:my|preferred|first|your|user(?:'s)?) )?name"
_NAME_FORMS = [
    re.compile(form, re.IGNORECASE | re.MULTILINE)
    for form in (
        rf"^[-+># \t]{{0,12}}{_LABEL} *[:=：] *(\S.*)",
        rf"^#+ *{_LABEL}:? *\n\s{{0,20}}(?:- )?([^#\s].*)",
        r"(?<!n['’]t )(?<!not )(?<!never )\b(?:call me|my name is) +"
        r"((?-i:[^\W\da-z])[\w'’-]*(?: (?-i:[^\W\da-z])[\w'’-]+)?)",
    )
]


def read_soul(home: Home) -> str:
    """Read afresh each time, so that an edit in any editor counts at once."""
    try:
        with home.soul.open("rb") as file:
            data = file.read(limits.SOUL_BYTES + 1)
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise LullError(f"Cannot read {home.soul}: {error.strerror}") from error
    _check_size(home, data)
    return _clean(decode(data))


def write_soul(home: Home, text: str) -> None:
    data = _clean(text).encode()
    _check_size(home, data)
    try:
        home.create()
        write_private(home.soul, data)
    except OSError as error:
        raise LullError(f"Cannot write {home.soul}: {error.strerror}") from error


def name_in(soul: str) -> str | None:
    plain = re.sub(r"[*_`]", "", soul).replace("\xa0", " ")
    for form in _NAME_FORMS:
        if match := form.search(plain):
            name = re.split(r"[(,;]|<!--", match[1])[0].strip(" \t.\"'“”")
            if 0 < len(name) <= 60:
                return name
    return None


def _clean(text: str) -> str:
    return printable(re.sub(r"\r+\n?", "\n", text)).replace("\ufeff", "")


def _check_size(home: Home, data: bytes) -> None:
    if len(data) > limits.SOUL_BYTES:
        raise TooLarge(f"{home.soul} is past the limit of {limits.SOUL_BYTES:,} bytes. Shorten it")
