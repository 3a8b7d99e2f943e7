"""Detecting that advice has been given before, however it is worded."""

from collections.abc import Iterable, Set

from lull.features.assistant.memory.words import phrases, stems

_GENERIC_WORDS = stems(
    "behind complete consider day due finish goal good great help hour keep let make maybe minute need next pace "
    "progress since start take time today tomorrow track try want week work"
)
_SCHEDULING_WORDS = stems(
    "afternoon block evening focus free morning slot tonight monday tuesday wednesday thursday friday saturday sunday"
)


def is_repeat(advice: str, earlier: Iterable[str], subjects: Iterable[str]) -> bool:
    """Two texts are on one topic if they name the same goal or event, or share a phrase or half of their words."""
    words = _distinctive_stems(advice)
    named = [subject for subject in map(_distinctive_stems, subjects) if _mentions(words, subject)]
    own_phrases = {phrase for phrase in phrases(advice) if (words - _SCHEDULING_WORDS).issuperset(phrase)}
    for text in earlier:
        before = _distinctive_stems(text)
        if own_phrases & phrases(text) or any(_mentions(before, subject) for subject in named):
            return True
        shared, fewest = len(words & before), min(len(words), len(before))
        if shared >= max(2, fewest / 2) or shared == fewest == 1:
            return True
    return False


def _distinctive_stems(text: str) -> set[str]:
    return {stem for stem in stems(text) - _GENERIC_WORDS if not stem.isdigit()} or stems(text)


def _mentions(words: Set[str], subject: Set[str]) -> bool:
    return 2 * len(words & subject) >= len(subject) > 0
