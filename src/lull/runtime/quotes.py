"""Finds where Lull has quoted a text, so that forgetting the text can redact the quote.

Quotes are found by their words, which also works on reports that an older Lull stored. Spacing, quotation marks and
JSON escapes are ignored, and a quote that was cut short still counts.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from lull.core.vocabulary import LONG_AGO, NEVER
from lull.text import printable

REDACTED = "[forgotten]"
ENOUGH_BEFORE_ELLIPSIS = 20
ENOUGH_ALONE = 200
"""So many characters of a text's beginning identify it."""

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_TOKEN = re.compile(rf"""\\+[nrt]|{re.escape(REDACTED)}|([^\W{_UNSPACED}]+|[^\s\\"])""")
_SEPARATOR = "\0"


class Quote(NamedTuple):
    """A text that is being forgotten, and the time in which Lull may have quoted it."""

    text: str
    since: float = LONG_AGO
    until: float = NEVER
    any_case: bool = False
    """Otherwise a single word must match exactly, so that a meeting called Review spares "review"."""
    if_shared: tuple[float, float] | None = None
    """For a name: the shorter time to use if something that stays has the same name, as in a series of meetings."""
    only_to_model: bool = False
    """Lull repeats it to a model and never to the user, so reports are left alone."""


class Redactor:
    def __init__(self, quotes: Iterable[Quote]) -> None:
        self._quotes: dict[str, list[Quote]] = defaultdict(list)
        for quote in set(quotes):
            words = [token[1].casefold() for token in _tokens(printable(quote.text).rstrip(". \n"))]
            if words and quote.since < quote.until:
                self._quotes[_SEPARATOR.join(words)].append(quote)
        self._keys = sorted(self._quotes)
        self.since = min((q.since for same in self._quotes.values() for q in same), default=NEVER)
        self.until = max((q.until for same in self._quotes.values() for q in same), default=LONG_AGO)

    def redact(self, text: str, written_at: float) -> str:
        if not self.since <= written_at < self.until:
            return text
        tokens, pieces, copied = _tokens(text), [], 0
        for first, token in enumerate(tokens):
            if token.start() >= copied and (end := self._end_of_quote(tokens, first, written_at)):
                pieces += [text[copied : token.start()], REDACTED]
                copied = end
        return "".join([*pieces, text[copied:]])

    def _end_of_quote(self, tokens: Sequence[re.Match[str]], first: int, at: float) -> int | None:
        """Where the longest quote that starts at this token ends."""
        beginning, end = "", None
        for index in range(first, len(tokens)):
            token = tokens[index]
            beginning += token[1].casefold()
            if not next(self._keys_from(beginning), None):
                break
            ellipsis = index + 1 < len(tokens) and tokens[index + 1][1] == "…"
            if len(beginning) >= (ENOUGH_BEFORE_ELLIPSIS if ellipsis else ENOUGH_ALONE):
                longer = (quote for key in self._keys_from(beginning) for quote in self._quotes[key])
                if any(quote.since <= at < quote.until for quote in longer):
                    end = tokens[index + ellipsis].end()
            for quote in self._quotes.get(beginning, ()):
                case_fits = index > first or quote.any_case or token[1] in quote.text
                if case_fits and quote.since <= at < quote.until:
                    end = max(end or 0, token.end())
            beginning += _SEPARATOR
        return end

    def _keys_from(self, beginning: str) -> Iterator[str]:
        for index in count(bisect_left(self._keys, beginning)):
            if index == len(self._keys) or not self._keys[index].startswith(beginning):
                return
            yield self._keys[index]


def _tokens(text: str) -> list[re.Match[str]]:
    """Words, punctuation, and each character of a script that is written without spaces."""
    return [match for match in _TOKEN.finditer(text) if match[1]]
