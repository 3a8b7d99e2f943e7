"""What the user can ask Lull to forget, and the plan that each service answers with."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from lull.text import count

REDACTED = "[forgotten]"


@dataclass(frozen=True)
class ForgottenPeriod:
    start: float
    end: float
    is_everything: bool = False
    """What has no date goes too."""

    def __contains__(self, instant: float) -> bool:
        return self.start <= instant < self.end


@dataclass(frozen=True)
class ForgottenApp:
    name: str

    def redact(self, text: str) -> str:
        name = re.escape(re.sub(r"(?i)\.exe$", "", self.name) or self.name)
        return re.sub(rf"(?<!\w){name}(\.exe)?(?!\w)", REDACTED, text, flags=re.IGNORECASE)


Forgotten = ForgottenPeriod | ForgottenApp


class Erasure(NamedTuple):
    description: str
    """What goes, such as "3 notes". Empty for a step that takes nothing of the user's, such as refreshing a page."""
    erase: Callable[[], object]


Plan = Iterable[Erasure]


def counted(number: int, noun: str, rest: str = "") -> str:
    """An erasure's description, which is empty if nothing goes."""
    return f"{count(number, noun)} {rest}".strip() if number else ""
