"""Some desktops take a pop-up and cannot tell whether they show it. Each counts once the user has seen a test there."""

import json
from collections.abc import Callable
from contextlib import closing
from typing import Literal, NamedTuple

from lull.settings.home import Home
from lull.store.database import Database, connect_read_only, explained
from lull.store.values import read_value, write_value

PopupMethod = Literal["osascript", "lull-app", "toast"]
"""The ways of showing a pop-up that need a test. macOS has two, and allows each on its own."""

ASK_FOR_TEST = "Run “lull setup”, so that Lull knows you see its pop-ups."
"""The last line of each pop-up until then."""

_CONFIRMED, _LATEST_TEST = "confirmed_popups", "popup_test"
_WHERE_TO_ALLOW: dict[PopupMethod, str] = {
    "osascript": "allow Script Editor under System Settings > Notifications, or Lull if it is listed there",
    "lull-app": "give Lull banners or alerts under System Settings > Notifications",
    "toast": "allow Lull under Settings > System > Notifications",
}


class Route(NamedTuple):
    """What a confirmation holds for."""

    device: str
    method: PopupMethod

    @property
    def problem(self) -> str:
        return (
            "Lull cannot tell whether this desktop shows its pop-ups, so messages stay held. Run `lull setup` and "
            f"confirm the test pop-up. If none appears, {_WHERE_TO_ALLOW[self.method]}."
        )


class Confirmations:
    """The routes on which the user has seen a test, and the route that the latest test took."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._confirmed = {Route(*route) for route in read_value(db, _CONFIRMED) or ()}
        self.on_change: list[Callable[[], None]] = []

    def lacks(self, route: Route | None) -> bool:
        """None stands for a channel that knows what it shows."""
        return route is not None and route not in self._confirmed

    def note_test(self, message_id: str, route: Route | None) -> None:
        write_value(self._db, _LATEST_TEST, {"id": message_id, "route": route})

    def answer(self, message_id: str, seen: bool) -> None:
        """It says nothing of a route that this test did not take."""
        test = read_value(self._db, _LATEST_TEST)
        if not (test and test["id"] == message_id and test["route"]):
            return
        route = Route(*test["route"])
        confirmed = self._confirmed | {route} if seen else self._confirmed - {route}
        write_value(self._db, _CONFIRMED, sorted(confirmed))
        self._confirmed = confirmed
        for listener in self.on_change:
            listener()


def is_confirmed(home: Home, route: Route) -> bool:
    """For when no server runs. It changes nothing in the home."""
    if not home.database.exists():
        return False
    with explained(home.database), closing(connect_read_only(home.database)) as db:
        row = db.execute("SELECT json FROM named_values WHERE name = ?", (_CONFIRMED,)).fetchone()
    return row is not None and list(route) in json.loads(row[0])
