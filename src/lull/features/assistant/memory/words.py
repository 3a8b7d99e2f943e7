"""Splitting text into keywords, stems and phrases."""

import re
from itertools import pairwise
from unicodedata import normalize

from lull.features.assistant.memory.store import UNSPACED

_COMMON_ENGLISH = """
a about after again all also am an and any are as at be because been before being but by can could d did do does
doing for from get got had has have he her here him his how i if in into is it its just ll m may me might more
most much my no not now of on one only or our out over re s she should so some still such t than that the their
them then there these they this those to too up us ve very was we were what when where which while who whom why
will with would you your
"""
_COMMON = frozenset(_COMMON_ENGLISH.split())
_WORD = re.compile(r"[^\s\x00-/:-@\[-`{-\xbf\u2000-\u2bff\u3000-\u303f]+")  # Unlike \w, it keeps vowel marks.


def keywords(text: str) -> list[str]:
    """Its distinct words in order, without the common ones unless there are no others.

    A script without spaces is cut into overlapping pairs of characters.
    """
    words: list[str] = []
    for word in _WORD.findall(normalize("NFKC", text).casefold()):
        for run in re.findall(rf"{UNSPACED.pattern}+|(?:(?!{UNSPACED.pattern}).)+", word):
            unspaced = len(run) > 2 and UNSPACED.match(run)
            words += [run[start : start + 2] for start in range(len(run) - 1)] if unspaced else [run]
    words = [word for word in dict.fromkeys(words) if any(map(str.isalnum, word))]
    return [word for word in words if word not in _COMMON] or words


def stems(text: str) -> set[str]:
    return set(map(_stem, keywords(text)))


def phrases(text: str) -> set[tuple[str, str]]:
    """The stems of each two keywords that stand side by side."""
    clauses = re.split(r"[.,:;!?]", normalize("NFKC", text).casefold())
    pairs = (pair for clause in clauses for pair in pairwise(_WORD.findall(clause)))
    return {(_stem(one), _stem(other)) for one, other in pairs if _COMMON.isdisjoint((one, other))}


def _stem(word: str) -> str:
    """Crude, but enough to see that "running" and "runs" are one thing."""
    return re.sub(r"(?<=\w{2})(?:(\w)\1?(?:ing|ed)|(\w)(?:es|s|e))$", r"\1\2", word)
