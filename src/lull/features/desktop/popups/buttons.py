"""The buttons of a desktop pop-up, and what a press on each one means."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from lull.core.draft import APP_SENDER
from lull.features.desktop.popups.notifier import OPEN
from lull.runtime.popup import Popup
from lull.text import printable, shorten

_RATINGS = {"helpful": "Helpful", "not_now": "Not now", "not_useful": "Not useful"}


class Press(NamedTuple):
    label: str
    kind: Literal["open", "open_app", "snooze", "answer", "rate", "go"]
    delivery_id: str
    message_ids: tuple[str, ...] = ()
    value: str = ""
    """The address to open (empty for the cockpit), the choice, or the rating."""


def presses_for(popup: Popup, can_go_to: Callable[[str], bool] = lambda _: False) -> dict[str, Press]:
    """By action, and in order of importance, as some services show only the first few."""
    id, shown, alone = popup.delivery_id, popup.shown, popup.total == 1
    ids, presses = tuple(item.id for item in shown), {}
    if question := popup.question:
        for number, choice in enumerate(question.choices):
            label = choice if alone else f"{shorten(question.title or question.sender, 16)}: {choice}"
            presses[f"answer-{number}"] = Press(printable(shorten(label, 48)), "answer", id, (question.id,), choice)
    url = (shown[0].url or "").strip()
    followed = alone and url.lower().startswith(("http://", "https://")) and url.isprintable()
    presses[OPEN] = Press("Open", "open", id, ids, url) if followed else Press("Open", "open", id)
    if there := next(filter(can_go_to, ids[:1]), None):
        # A click on a bundle opens the cockpit, and the button leads to its first line's terminal.
        presses[OPEN if alone else "go"] = Press("Go there" if alone else "Go to the first", "go", id, (there,))
    for item in shown:
        if item.sender.startswith(APP_SENDER) and not followed:
            # No service tells which line was clicked, so in a bundle each app's line has a button.
            is_its_only_line = sum(other.sender == item.sender for other in shown) == 1
            name = item.sender.removeprefix(APP_SENDER) if is_its_only_line else item.title or item.content
            label = printable(shorten(name, 24))
            action, label = (OPEN, "Open") if alone else (f"{OPEN}-{item.id}", f"Open {label}")
            presses[action] = Press(label, "open_app", id, (item.id,))
    presses["snooze"] = Press("Snooze", "snooze", id)
    return presses | {rating: Press(label, "rate", id, ids, rating) for rating, label in _RATINGS.items()}
