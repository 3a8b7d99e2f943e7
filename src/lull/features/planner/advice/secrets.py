"""Which notes Lull may quote unasked. A pop-up is seen by passers-by, and a report may go to the phone."""

import re
from collections.abc import Iterable

from lull.features.assistant.memory.store import Memory

_NAMES_A_SECRET = re.compile(
    r"(?<![a-z])(pass[ -]?(word|phrase|code|key)|passwd|pwd?|pin([ -]?code)?|token|secret|credential|otp|cvv"
    r"|(api|access|ssh)?key(?! (point|takeaway|result|question|risk|decision)s?\b)"
    r"|(key)?code(?! (review|freeze|base)s?\b))s?(?![a-z])",
    re.I,
)


def quotable(notes: Iterable[Memory]) -> list[Memory]:
    """It errs towards silence, as a note that is left out can still be looked up."""
    return [note for note in notes if not _NAMES_A_SECRET.search(f"{note.about or ''}\n{note.text}")]
