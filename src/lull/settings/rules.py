"""`[[rules]]`: what to do with a message, by its sender and its words. core/matching.py applies them."""

from functools import cached_property
from typing import Annotated, Self
from unicodedata import normalize

from pydantic import AfterValidator, BeforeValidator, StrictBool, model_validator

from lull import limits
from lull.settings.fields import Names, Section, Urgency
from lull.text import fold_case, one_line


def _phrase(text: str) -> str:
    if not text.strip():
        raise ValueError("cannot be blank")
    if len(text) > limits.NAME_CHARS:
        raise ValueError(f"is past the limit of {limits.NAME_CHARS} characters")
    if one_line(text) != text:
        raise ValueError("cannot hold a line break, a tab or a control character")
    return text


def _phrases(texts: tuple[str, ...]) -> tuple[str, ...]:
    if not texts:
        raise ValueError("is empty, so nothing would match: add a word, or leave it out to match any text")
    return tuple(map(_phrase, texts))


def _number(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("is a number from 1 to 5, not true or false")
    return value


class TextRule(Section):
    sender: Annotated[str, AfterValidator(_phrase)] | None = None
    """The sender to match, in any letter case. `*` stands for any text. Left out, every sender matches."""
    contains: Annotated[Names, AfterValidator(_phrases)] | None = None
    """Matches if any of these is in the title or the text, in any letter case. Left out, any text matches."""
    urgency: Annotated[Urgency, BeforeValidator(_number)] | None = None
    """Give the message this urgency. A rule has exactly one of `urgency`, `digest_only` and `drop`."""
    digest_only: StrictBool = False
    """Deliver it only with the briefing or the review."""
    drop: StrictBool = False
    """Never deliver it. It stays in the inbox, with the reason."""

    @model_validator(mode="after")
    def _has_one_effect(self) -> Self:
        effects = [name for name in ("urgency", "digest_only", "drop") if getattr(self, name)]
        if not effects:
            raise ValueError("the rule does nothing: give it an urgency, digest_only = true or drop = true")
        if len(effects) > 1:
            raise ValueError(f"the rule has {' and '.join(effects)}: keep one of them")
        return self

    @cached_property
    def sender_parts(self) -> list[str]:
        """What lies between the wildcards, case folded."""
        return fold_case((self.sender or "*").strip()).split("*")

    @cached_property
    def spellings(self) -> frozenset[str]:
        """Its words, case folded, with accents both composed and apart.

        Normalizing the message instead would take quadratic time on a long run of accents.
        """
        words = self.contains or ()
        return frozenset(fold_case(form) for w in words for form in (w, normalize("NFC", w), normalize("NFD", w)))

    @property
    def condition(self) -> str:
        words = " or ".join(f"“{word}”" for word in self.contains or ())
        parts = [self.sender and f"from {self.sender}", words and f"containing {words}"]
        return ", ".join(filter(None, parts)) or "every message"

    @property
    def effect(self) -> str:
        return f"urgency {self.urgency}" if self.urgency else "drop" if self.drop else "digest only"


def _listed(value: object) -> object:
    if isinstance(value, dict):
        raise ValueError("write each rule under [[rules]], with two pairs of brackets")
    if isinstance(value, list | tuple) and len(value) > limits.RULES:
        raise ValueError(f"there are {len(value):,}, which is past the limit of {limits.RULES}")
    return value


def _few_words(rules: tuple[TextRule, ...]) -> tuple[TextRule, ...]:
    if (words := sum(len(rule.contains or ()) for rule in rules)) > limits.RULE_WORDS:
        raise ValueError(f"they look for {words:,} words in all, which is past the limit of {limits.RULE_WORDS}")
    return rules


TextRules = Annotated[tuple[TextRule, ...], BeforeValidator(_listed), AfterValidator(_few_words)]
