"""What the user can ask Lull to forget, and the plan that each service answers with.

Forgetting has two rounds. In the first, each service plans to erase what it holds, and names the texts that go. In the
second, each is asked to forget the quotes of those texts. Nothing is erased until both plans are complete.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import tzinfo
from typing import NamedTuple

from lull.core.context.apps import bare_name
from lull.core.days import ONE_DAY, instant_on, local_date
from lull.runtime.quotes import Quote, Redactor
from lull.store.rows import Rows
from lull.text import count


class Erasure(NamedTuple):
    description: str
    """What goes, such as "3 notes". Empty for a step that takes nothing of the user's, such as refreshing a page."""
    erase: Callable[[], object]
    quotes: Sequence[Quote] = ()
    """The texts that go with it, if other parts of Lull may have quoted them."""


class Kept(NamedTuple):
    description: str
    """What stays, though the user might expect it to go. It may be empty."""
    names: Collection[str] = ()
    """Names of meetings and apps that stay. See `Quote.if_shared`."""


Plan = Iterable[Erasure | Kept]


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


@dataclass(frozen=True)
class ForgottenTitles:
    """Every stored window title."""


@dataclass(frozen=True)
class ForgottenNote:
    """The words of a note that is being deleted or edited."""

    id: int


@dataclass(frozen=True)
class ForgottenQuotes:
    """The second round."""

    redactor: Redactor
    log_redactor: Redactor
    """For the log of model calls: it has the quotes that are `only_to_model` too."""
    period: ForgottenPeriod | None = None
    """The one that the first round erases. What lies in it needs no redacting."""

    def is_erased(self, at: float) -> bool:
        return self.period is not None and at in self.period

    def in_rows(self, rows: Rows, columns: Sequence[str], noun: str, rest: str = "") -> Erasure:
        """Redact these columns of rows that have an `at`."""
        changed = []
        for id, at, *texts in rows.select(", ".join(["rowid", "at", *columns])):
            if not self.is_erased(at) and (redacted := [self.redactor.redact(text, at) for text in texts]) != texts:
                changed.append((*redacted, id))
        return Erasure(quoted_in(len(changed), noun, rest), lambda: rows.update(columns, "rowid", changed))


Forgotten = ForgottenPeriod | ForgottenApp | ForgottenTitles | ForgottenNote | ForgottenQuotes


def counted(number: int, noun: str, rest: str = "") -> str:
    """An erasure's description, which is empty if nothing goes."""
    return f"{count(number, noun)} {rest}".strip() if number else ""


def quoted_in(number: int, noun: str, rest: str = "") -> str:
    return f"what is quoted of it in {counted(number, noun, rest)}" if number else ""


def whole_days(start: float, end: float, zone: tzinfo) -> tuple[float, float]:
    """From the midnight before `start` to the one after `end`."""
    return instant_on(local_date(start, zone), zone), instant_on(local_date(end - 0.001, zone) + ONE_DAY, zone)


def meeting_quote(title: str, start: float, end: float, zone: tzinfo) -> Quote:
    """A title is quoted before the meeting too. One that other meetings have is redacted only on its own day."""
    return Quote(title, if_shared=whole_days(start, end, zone))


def app_quotes(app: ForgottenApp) -> list[Quote]:
    name = bare_name(app.name) or app.name
    return [Quote(text, any_case=True) for text in (name, f"{name}.exe")]
