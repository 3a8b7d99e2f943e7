"""What the tray shows. Others can see a panel, so it names no message, window or meeting."""

from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta
from typing import Any, Literal, NamedTuple

from lull.client.reports import say_counts
from lull.core.vocabulary import Mode, State
from lull.features.tray.icon import Face
from lull.runtime.topics import Topic
from lull.text import count

TOPICS = frozenset({Topic.STATE, Topic.MESSAGES, Topic.HEALTH, Topic.SETTINGS, Topic.AGENTS})
"""A view is stale once one of these is announced."""
FOCUS_MINUTES = (25, 50, 90)

_STATES = {
    State.IN_MEETING: "In a meeting",
    State.DEEP_WORK: "Deep work",
    State.AWAY: "Away",
    State.WINDING_DOWN: "Winding down",
    State.TRANSITIONING: "Between things",
    State.AVAILABLE: "Available",
}
_MODES = {
    Mode.FOCUS: "Focus: only the briefing and review, until you change mode",
    Mode.BALANCED: "Balanced: messages wait for a break in your work",
    Mode.ACTIVE: "Active: at once, outside deep work and meetings",
}


class MenuAction(NamedTuple):
    kind: Literal["focus", "end_focus", "mode", "deliver", "cockpit", "go"]
    value: str = ""
    """The minutes of a focus block, or the name of a mode."""


class MenuEntry(NamedTuple):
    """With neither an action nor children it is greyed out, and with no label it is a separator."""

    label: str = ""
    action: MenuAction | None = None
    checked: bool | None = None
    children: tuple["MenuEntry", ...] = ()

    @property
    def enabled(self) -> bool:
        return bool(self.action or self.children)


OPEN_COCKPIT = MenuAction("cockpit")
SEPARATOR = MenuEntry()


class TrayView(NamedTuple):
    face: Face
    lines: tuple[str, ...]
    """The tooltip, and the head of the menu."""
    controls: tuple[MenuEntry, ...] = ()

    @property
    def menu(self) -> tuple[MenuEntry, ...]:
        head = tuple(map(MenuEntry, self.lines))
        return (*head, SEPARATOR, *self.controls) if self.controls else head


UNREACHABLE = TrayView(Face("unreachable"), ("Lull does not answer",))


def view_of(state: Mapping[str, Any]) -> TrayView:
    """From the answer of GET /api/observer/state. An earlier release's has no `unread`."""
    is_free = state["user_state"] in (State.AVAILABLE, State.TRANSITIONING) and state["interruption_mode"] != Mode.FOCUS
    unread = state.get("unread", 0)
    return TrayView(Face(state["user_state"], is_free, unread), tuple(_lines(state, unread)), tuple(_controls(state)))


def _lines(state: Mapping[str, Any], unread: int) -> Iterator[str]:
    yield f"{_STATES[state['user_state']]}, in {state['interruption_mode'].capitalize()} mode"
    if state["focus_until"]:
        yield f"Focus block until {_say_end(state['focus_until'])}: all is held"
    elif state["interruption_mode"] == Mode.FOCUS:
        yield "Only the briefing and review, until you change mode"
    counts = [
        f"{number:,} {word}" for number, word in ((unread, "unread"), (state["held"], "held for later")) if number
    ]
    yield ", ".join(counts) or "Nothing unread"
    if agents := say_counts(state):
        yield f"Agents: {agents}"
    if problems := sum(source["level"] == "problem" for source in state["sources"]):
        yield f"{count(problems, 'problem')}: open Lull to see"


def _controls(state: Mapping[str, Any]) -> Iterator[MenuEntry]:
    if say_counts(state):
        yield MenuEntry("Go to the next agent", MenuAction("go"))
    yield MenuEntry("Deliver now", MenuAction("deliver") if state["held"] else None)
    if state["focus_until"]:
        yield MenuEntry("End the focus block", MenuAction("end_focus"))
    else:
        lengths = (MenuEntry(f"{minutes} minutes", MenuAction("focus", str(minutes))) for minutes in FOCUS_MINUTES)
        yield MenuEntry("Start a focus block", children=(MenuEntry("Holds everything, then ends by itself"), *lengths))
    modes = (MenuEntry(_MODES[mode], MenuAction("mode", mode), mode == state["interruption_mode"]) for mode in Mode)
    yield MenuEntry("Mode", children=tuple(modes))
    yield SEPARATOR
    yield MenuEntry("Open Lull in the browser", OPEN_COCKPIT)


def _say_end(instant: str) -> str:
    end = datetime.fromisoformat(instant)
    is_soon = end - datetime.now(end.tzinfo) < timedelta(days=1)
    return f"{end:%H:%M}" if is_soon else f"{end:%a} {end.day} {end:%b %H:%M}"
