"""Which terminal `lull go` and the Go there buttons lead to."""

from collections.abc import Sequence
from typing import NamedTuple

from lull.features.agents import store
from lull.features.agents.store import AgentRun, MessageSource
from lull.features.agents.terminals import CannotGo, TerminalFinder, TerminalGone
from lull.store.database import Database
from lull.store.messages import find_message
from lull.text import count


class Destination(NamedTuple):
    source: MessageSource
    message_id: str | None


def named_destination(db: Database, runs: Sequence[AgentRun], id: str) -> Destination:
    """By a message's id, a run's, or the beginning of a run's."""
    if source := store.find_source(db, id):
        return Destination(source, id)
    named = [run for run in runs if id in (run.run, run.message_id)] or [run for run in runs if run.run.startswith(id)]
    if len(named) > 1:
        raise CannotGo(f"{len(named)} runs have an id that begins with {id!r}. Give more of it")
    if not (named or find_message(db, id)):
        raise CannotGo(f"There is no message or run {id!r}. `lull inbox` and `lull agents` list them")
    return _destinations_of(named)[0]


def waiting_destinations(waiting: Sequence[AgentRun]) -> list[Destination]:
    """At least one."""
    if not waiting:
        raise CannotGo("No agent is blocked, and none has finished unseen")
    return _destinations_of(waiting)


async def go_to_first(
    finder: TerminalFinder, destinations: Sequence[Destination], from_tmux: str | None
) -> tuple[Destination, str]:
    """The first whose terminal is still there, and what was done."""
    gone: list[TerminalGone] = []
    for destination in destinations:
        try:
            done = await finder.go(destination.source, from_tmux)
        except TerminalGone as error:  # Its result stays unread, but must not stand in the others' way.
            gone.append(error)
        else:
            skipped = f" Skipped {count(len(gone), 'run')} with no terminal to go to." if gone else ""
            return destination, done + skipped
    raise TerminalGone(f"{gone[0]}. `lull inbox` has what the agent said")


def _destinations_of(runs: Sequence[AgentRun]) -> list[Destination]:
    if known := [Destination(MessageSource(run.origin, run.task), run.message_id) for run in runs if run.origin]:
        return known
    raise CannotGo("Lull knows the terminal only of its own machine's agents and `lull run`s, and only for a day")
