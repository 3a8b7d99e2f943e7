"""What the user can ask Lull to forget."""

import re
from dataclasses import dataclass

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
