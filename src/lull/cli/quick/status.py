"""`lull status --format`: one line, or one menu, for a bar or a prompt. None of them names a window or a meeting."""

import json
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

from lull.client.api import Client, Unreachable
from lull.client.reports import say_counts
from lull.errors import BadInput
from lull.text import count

TIMEOUT_SECONDS = 1.0


class Look(NamedTuple):
    label: str
    sign: str
    colour: str
    symbol: str
    """Its name among Apple's SF Symbols."""


_LOOKS = {
    "in_meeting": Look("meeting", "●", "red", "person.2.fill"),
    "deep_work": Look("deep work", "◆", "magenta", "moon.fill"),
    "away": Look("away", "○", "default", "figure.walk"),
    "winding_down": Look("winding down", "☾", "blue", "moon.zzz"),
    "transitioning": Look("break", "◐", "yellow", "cup.and.saucer"),
    "available": Look("available", "◇", "green", "circle"),
    "off": Look("off", "×", "default", "xmark.circle"),
}


class Glance(NamedTuple):
    state: str
    mode: str = ""
    held: int = 0
    problems: int = 0
    unread: int = 0
    agents: str = ""

    @property
    def look(self) -> Look:
        return _LOOKS[self.state]

    @property
    def line(self) -> str:
        held = f" ({self.held})" if self.held else ""
        return f"{self.look.sign} {self.look.label}{held}{self.marks}"

    @property
    def shows_unread(self) -> bool:
        """Held messages are unread too, and a bar has no room to give one number twice."""
        return self.unread not in (0, self.held)

    @property
    def marks(self) -> str:
        unread = f" ✉{self.unread}" if self.shows_unread else ""
        return unread + (f" · {self.agents}" if self.agents else "") + (" !" if self.problems else "")

    @property
    def details(self) -> list[str]:
        if self.state == "off":
            return ["Lull is not running."]
        lines = [f"{self.look.label.capitalize()}, in {self.mode} mode", f"Holding {count(self.held, 'message')}"]
        lines += [f"{self.unread:,} unread"] if self.unread else []
        lines += [f"Agents: {self.agents}"] if self.agents else []
        return lines + ([f"{count(self.problems, 'problem')}: run lull status"] if self.problems else [])


def _waybar(glance: Glance) -> str:
    counts = {"holding": glance.held, "unread": glance.shows_unread, "problem": glance.problems}
    counts |= {word: word in glance.agents for word in ("blocked", "done")}
    classes = [glance.state, *(name for name, number in counts.items() if number)]
    shown = {"text": glance.line, "alt": glance.state, "tooltip": "\n".join(glance.details), "class": classes}
    return json.dumps({**shown, "unread": glance.unread})


def _swiftbar(glance: Glance) -> str:
    def item(label: str, *arguments: str) -> str:
        parameters = " ".join(f"param{n}={word}" for n, word in enumerate(("-P", "-m", "lull", *arguments), 1))
        return f'{label} | bash="{sys.executable}" {parameters} terminal=false refresh=true'

    title = f"{glance.held or ''}{glance.marks} | sfimage={glance.look.symbol}"
    actions = [
        *([item("Go to the next agent", "go")] if glance.agents else []),
        item("Show everything now", "inbox", "--now"),
        item("Focus for 50 minutes", "focus", "50m"),
        item("End the focus block", "focus", "off"),
        "Mode",
        *(
            item(f"--{mode.capitalize()}", "mode", mode) + (" checked=true" if mode == glance.mode else "")
            for mode in ("focus", "balanced", "active")
        ),
        item("Open the cockpit", "open"),
    ]
    return "\n".join([title, "---", *glance.details, *([] if glance.state == "off" else ["---", *actions])])


FORMATS: dict[str, Callable[[Glance], str]] = {
    "prompt": lambda glance: glance.line,
    "tmux": lambda glance: f"#[fg={glance.look.colour}]{glance.line}#[default]",
    "waybar": _waybar,
    "swiftbar": _swiftbar,
}


def main(arguments: list[str]) -> None:
    print_status(arguments[-1])


def print_status(format: str) -> None:
    """A Lull that is down is a state to show, not a failure of the bar."""
    if format.lower() not in FORMATS:
        raise BadInput(f"--format: it is one of {', '.join(FORMATS)}")
    try:
        state: dict[str, Any] = Client.find(TIMEOUT_SECONDS).get("/api/observer/state")
    except Unreachable:
        glance = Glance("off")
    else:
        problems = sum(source["level"] == "problem" for source in state["sources"])
        counts = (state["held"], problems, state.get("unread", 0), say_counts(state))
        glance = Glance(state["user_state"], state["interruption_mode"], *counts)
    sys.stdout.buffer.write(f"{FORMATS[format.lower()](glance)}\n".encode())  # A bar may start it with no locale.
